// The dashboard against an invented controller, since real nights would take too long to come by.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { fileURLToPath } from "node:url";
import { countOf, exported, launchBrowser, overflow, textOf } from "./browser.js";
import { HOSTILE } from "./fixtures.js";
import { eventful } from "./historyFixtures.js";
import { blame, night, ofWorkload, sweep } from "./nightFixtures.js";
import { nightly } from "./overviewFixtures.js";
import { PHONE, press, rowOf, textsOf } from "./reader.js";

const TOKEN = `qaas_${"1".repeat(64)}`;

function takeFile(folder, name) {
  const text = readFileSync(join(folder, name), "utf8");
  rmSync(folder, { recursive: true });
  return text;
}

function builtPage() {
  const folder = mkdtempSync(join(tmpdir(), "qaas-dashboard-"));
  const script = fileURLToPath(new URL("../build.js", import.meta.url));
  execFileSync(process.execPath, [script, "dashboard", join(folder, "page.html")]);
  return takeFile(folder, "page.html");
}

/** The exporter fills in the defaults. */
const filled = (report) => JSON.parse(takeFile(exported("report", report), "report.json"));

function answers() {
  // The third program has no report, and so an empty part.
  const parts = [filled(ofWorkload("small")), filled(ofWorkload("large #2")), {}];
  return new Map([
    ["/api/overview", nightly(HOSTILE)],
    ["/api/histories/7", eventful("small")],
    ["/api/reports/heat-20250110", { ...filled(sweep()), parts }],
    ["/api/reports/night", filled(night())],
    ["/api/reports/blame", filled(blame())],
  ]);
}

describe("the dashboard's nights", () => {
  let browser;
  let server;
  before(async () => {
    const [html, known] = [builtPage(), answers()];
    server = createServer(({ url, headers }, response) => {
      if (!url.startsWith("/api/")) response.setHeader("Content-Type", "text/html").end(html);
      else if (headers.authorization !== `Bearer ${TOKEN}`) response.writeHead(401).end();
      else if (known.has(url)) response.end(JSON.stringify(known.get(url)));
      else response.writeHead(404).end("there is no such thing");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    browser = await launchBrowser();
  });
  after(async () => {
    await browser?.close();
    server?.close();
  });

  function shows(behaviour, query, check, options = {}) {
    it(behaviour, async () => {
      const page = await browser.newPage(options);
      page.setDefaultTimeout(120_000);
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (line) => /^Failed to load/.test(line.text()) || faults.push(line.text()));
      try {
        await page.goto(`http://127.0.0.1:${server.address().port}/${query}`);
        await page.getByLabel("Paste the token").fill(TOKEN);
        await press(page, "form", "Sign in");
        await page.getByRole("button", { name: "Sign out" }).waitFor();
        await page.getByText(/^Loading/).waitFor({ state: "detached" });
        await check(page);
        assert.deepEqual(faults, []);
      } finally {
        await page.close();
      }
    });
  }

  shows(
    "make a regression stand out, and keep a history's name as text",
    "",
    async (page) => {
      assert.deepEqual(await textsOf(page, "#histories a"), ["heat", HOSTILE]);
      assert.equal((await rowOf(page, "#histories", "heat"))[1], "2 regressions");
      assert.deepEqual(await textsOf(page, "#past .alarm .badge"), ["Regression"]);
      assert.match(await textOf(page, "#queue"), /references: 3 of 8/);
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );

  shows("lead from a history to a night's report, if it is still there", "", async (page) => {
    await page.locator("#histories").getByRole("link", { name: "heat" }).click();
    await page.getByRole("link", { name: "heat-20250110" }).click();
    await page.locator("#night").waitFor();
    assert.equal(await textOf(page, "h1"), "heat/small");
    await page.goBack();
    await page.getByRole("link", { name: "heat-20250102" }).click();
    assert.match(await textOf(page, "[role=alert]"), /No report.*no such thing/s);
    assert.match(await textOf(page, "body"), /may have been deleted/);
  });

  shows("say why there is no history", "?history=8", async (page) => {
    assert.match(await textOf(page, "[role=alert]"), /No history.*no such thing/s);
  });

  shows("open a sweep's parts", "?report=heat-20250110", async (page) => {
    assert.deepEqual(await textsOf(page, ".matrix a"), ["heat/small", "heat/large #2"]);
    await page.locator(".matrix").getByRole("link", { name: "large" }).click();
    await page.locator("#night").waitFor();
    await page.reload();
    await page.locator("#night").waitFor();
    assert.equal(await textOf(page, "h1"), "heat/large #2");
    await page.getByRole("link", { name: "nightly" }).click();
    await page.locator("#sweep").waitFor();
  });

  shows("link a night to its references, and to no file", "?report=night", async (page) => {
    const link = page.locator("#series a").first();
    assert.match(await link.getAttribute("href"), /^\?report=heat-20250220-020000/);
    assert.equal(await countOf(page, 'a[href$=".html"]'), 0);
  });

  shows("show a blame", "?report=blame", async (page) => {
    assert.match(await textOf(page, "#blame"), /src\/solver\.c/);
  });
});
