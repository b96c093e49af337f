import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { after, before, describe, it } from "node:test";
import { countOf, launchBrowser, overflow, textOf } from "./browser.js";
import { cluster } from "./overviewFixtures.js";
import { PHONE, press, rowOf, search, textsOf } from "./reader.js";
import { Service } from "./service.js";

const HOSTILE = `</script><img src=x onerror="alert(1)"> & <b>bold</b>`;
const WRONG_TOKEN = `qaas_${"0".repeat(64)}`;
const NOWHERE = { nodes: { labels: { rack: "none" } } };

const appears = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();
const storedBy = (page) =>
  page.evaluate(() => [sessionStorage.length, localStorage.length, document.cookie]);

async function paste(page, pasted) {
  await page.getByLabel("Paste the token").fill(pasted);
  await press(page, "form", "Sign in");
}

describe("the dashboard", () => {
  const service = new Service();
  let browser;
  let alices;
  before(async () => {
    await service.startController();
    service.startAgent("n1", { labels: { rack: "r7" } });
    await service.addUser("alice");
    alices = await service.submit("alice", { name: HOSTILE, ...NOWHERE });
    browser = await launchBrowser();
  });
  after(async () => {
    await browser?.close();
    await service.close();
  });

  /** Any error, dialog, breach of the policy, or token outside its header is a failure. */
  function shows(behaviour, check, options = {}) {
    it(behaviour, async () => {
      const page = await browser.newPage({ ignoreHTTPSErrors: true, ...options });
      page.setDefaultTimeout(120_000);
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (line) => /^Failed to load/.test(line.text()) || faults.push(line.text()));
      page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
      page.on("request", (request) => {
        const url = request.url();
        if (!url.startsWith(service.url) || url.includes("qaas_")) faults.push(url);
      });
      try {
        await page.goto(service.url);
        await check(page);
        assert.deepEqual(faults, []);
        assert.doesNotMatch(service.log, /qaas_[0-9a-f]{64}/);
      } finally {
        await page.close();
      }
    });
  }

  async function signIn(page, holder) {
    await paste(page, service.tokenOf(holder));
    await appears(page, ".masthead", `Signed in as ${holder}`);
  }

  /** As Prometheus would: trusting the controller's certificate, and nothing else. */
  async function get(path, token, protocol = https) {
    const { hostname, port } = new URL(service.url);
    const request = protocol.get({
      hostname,
      port,
      path,
      agent: false,
      ca: readFileSync(service.path("controller", "controller.crt")),
      servername: "qaas-controller",
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    const [response] = await once(request, "response");
    return { status: response.statusCode, body: await text(response) };
  }

  it("gives data only for a person's token, and only over TLS", async () => {
    for (const path of ["/api/overview", `/api/reports/${alices}`, "/metrics"]) {
      const statusFor = async (...how) => (await get(path, ...how)).status;
      assert.equal(await statusFor(), 401);
      assert.equal(await statusFor(WRONG_TOKEN), 401);
      assert.equal(await statusFor(service.tokenOf("agent")), 403);
      assert.equal(await statusFor(service.tokenOf("alice"), http), 400);
      assert.equal(await statusFor(service.tokenOf("alice")), 200);
    }
    assert.ok(!(await get("/")).body.includes(alices));
    const { body } = await get("/metrics", service.tokenOf("admin"));
    assert.match(body, /^qaas_campaigns\{owner="alice",state="queued"\} 1$/m);
    assert.match(body, /^qaas_requests_refused_total 9$/m);
  });

  shows("says why it takes no other token", async (page) => {
    for (const [pasted, reason] of [
      ["", "no whole token"],
      [WRONG_TOKEN, "does not know this token"],
      [service.tokenOf("alice").slice(0, -1), "no whole token"],
      [service.tokenOf("agent"), "that is an agent's"],
    ]) {
      await paste(page, pasted);
      await appears(page, "[role=alert]", reason);
      assert.deepEqual(await storedBy(page), [0, 0, ""]);
    }
  });

  shows("takes a whole access file, and keeps its token until sign-out", async (page) => {
    await paste(page, readFileSync(service.accessFile("alice"), "utf8"));
    await appears(page, ".masthead", "Signed in as alice");
    assert.deepEqual(await storedBy(page), [1, 0, ""]);
    await page.reload();
    await appears(page, ".masthead", "Signed in as alice");
    await press(page, ".masthead", "Sign out");
    await page.getByLabel("Or pick the file").waitFor();
    assert.deepEqual(await storedBy(page), [0, 0, ""]);
    assert.doesNotMatch(await textOf(page, "body"), /alice/);
    await page.getByLabel("Or pick the file").setInputFiles(service.accessFile("admin"));
    await appears(page, ".masthead", "Signed in as admin");
  });

  shows("says why a campaign waits, and keeps its name as text", async (page) => {
    await signIn(page, "alice");
    await appears(page, "#queue tr", /Waiting: .*rack/);
    assert.deepEqual((await rowOf(page, "#queue", alices)).slice(0, 3), [
      `${HOSTILE} ${alices}`,
      "alice",
      "Queued",
    ]);
    assert.equal(await countOf(page, "main :is(img, b)"), 0);
    await page.getByRole("link", { name: HOSTILE }).click();
    await appears(page, "#verdict", "has not run to its end");
    assert.equal(await textOf(page, "h1"), HOSTILE);
    assert.equal(await countOf(page, "img, b"), 0);
  });

  shows("follows a campaign to its report, which is its owner's alone", async (page) => {
    await signIn(page, "admin");
    const id = await service.submit("admin", { name: "sleeper" });
    await appears(page, "#queue tr", /sleeper.*Running.*baseline: building orig/);
    await appears(page, "#nodes tr", new RegExp(`n1.*Busy.*${id}.*rack=r7.*gcc`));
    service.releaseBuilds();
    await service.qaas("admin", "wait", id, "--out", service.path("out"));
    const { verdict } = JSON.parse(readFileSync(service.path("out", "report.json"), "utf8"));
    await appears(page, "#past tr", /sleeper.*Finished/);
    assert.equal((await rowOf(page, "#past", id))[3], verdict.summary);
    assert.equal(await countOf(page, "#queue tbody tr"), 1);

    await press(page, ".masthead", "Dark theme");
    await page.getByRole("link", { name: "sleeper" }).click();
    assert.equal(await textOf(page, "#verdict .sentence"), verdict.summary);
    await page.locator("#runs svg").first().waitFor();
    await page.getByRole("button", { name: "Light theme" }).waitFor();
    await page.getByRole("link", { name: "Ranking" }).click();
    await page.reload();
    await appears(page, "#ranking", "brief");
    await page.getByRole("link", { name: "Dashboard" }).click();
    await appears(page, "#past tr", id);
    await page.goBack();
    await appears(page, "#ranking", "brief");

    await press(page, ".way-back", "Sign out");
    await paste(page, service.tokenOf("alice"));
    await appears(page, "[role=alert]", "another user's campaign");
    assert.equal(await countOf(page, "#verdict"), 0);
    await page.getByRole("link", { name: "Dashboard" }).click();
    await appears(page, "#past", "No campaign of yours");
    await page.goto(`${service.url}/?report=none`);
    await appears(page, "[role=alert]", "there is no campaign 'none'");
  });

  shows("shows a node being drained", async (page) => {
    await signIn(page, "alice");
    await appears(page, "#nodes tr", /n1.*Idle/);
    await service.qaas("admin", "drain", "n1");
    await appears(page, "#nodes tr", /n1.*Drained/);
    await service.qaas("admin", "undrain", "n1");
  });

  shows("returns to sign-in when the token is revoked", async (page) => {
    await service.addUser("bob");
    await signIn(page, "bob");
    await appears(page, "#queue tr", alices);
    assert.equal(await countOf(page, "#queue a"), 0);
    await service.qaas("admin", "user", "remove", "bob");
    await appears(page, "form [role=alert]", "revoked");
    assert.equal(await countOf(page, "#queue"), 0);
    assert.deepEqual(await storedBy(page), [0, 0, ""]);
  });

  shows("marks its figures stale while the controller is away", async (page) => {
    await signIn(page, "alice");
    await service.killController();
    await appears(page, "[role=alert]", /Stale.*figures are from .* UTC.*does not answer/);
    assert.equal(await countOf(page, ".stale #queue tbody tr"), 1);
    await service.startController();
    await page.getByRole("alert").waitFor({ state: "detached" });
    assert.equal(await countOf(page, ".stale"), 0);
  });

  shows(
    "fits 1,000 nodes and campaigns on a phone, and keeps the reader's choices",
    async (page) => {
      const overview = cluster(1000);
      await page.route("**/api/overview", (route) => route.fulfill({ json: overview }));
      await signIn(page, "alice");
      assert.deepEqual(await textsOf(page, "#summary .value"), [
        "500",
        "1,500",
        "800",
        "115,200",
        "50 GiB",
      ]);
      assert.equal(await countOf(page, "tbody tr"), 90);
      assert.equal(await overflow(page), 0);
      assert.deepEqual((await rowOf(page, "#queue", "heat")).slice(2, 5), [
        "Running",
        "race: round 3, 5 variants left",
        "≈ 13 min",
      ]);
      assert.match(await textOf(page, "#nodes tbody tr >> nth=0"), /n0007.*Troubled.*its scratch/s);
      assert.match((await rowOf(page, "#past", "Cancelled"))[2], /; qaas run starts/);
      assert.equal((await rowOf(page, "#past", "Failed"))[2], "The baseline does not build.");

      await search(page, "#queue", "chen limit");
      await search(page, "#nodes", "rack=r24");
      await press(page, "#nodes", "Show all");
      overview.trouble = "the controller's disk has less free than its `reserve`";
      await appears(page, "[role=alert] code", "reserve");
      assert.equal(await countOf(page, "#nodes tbody tr"), 40);
      assert.match(await textOf(page, "#queue .more >> nth=0"), /30 of 250/);
      // A campaign that waits has no end in sight.
      assert.equal((await rowOf(page, "#queue", "chen"))[4], "–");
    },
    PHONE,
  );
});
