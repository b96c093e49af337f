import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import * as fixtures from "./fixtures.js";
import { PHONE, press, sectionsOf, textsOf } from "./reader.js";

const names = (page) => page.locator("#ranking td.name strong").allInnerTexts();
const isDark = (page) =>
  page
    .evaluate(() => getComputedStyle(document.querySelector(".panel")).backgroundColor)
    .then((colour) => Number(colour.match(/\d+/)[0]) < 128);

describe("report.html", () => {
  const shows = pageTests();

  shows("puts the verdict first, then the evidence", fixtures.faster(), async (page) => {
    assert.equal(
      await sectionsOf(page),
      "verdict speedups ranking runs unranked flags reproduce campaign machine",
    );
    assert.match(
      await textOf(page, "#verdict"),
      /^Faster\s+gcc-O3-native-lto wins.*1\.420×\s+95% interval 1\.387–1\.450.*did not separate/s,
    );
    assert.match(await textOf(page, "#unranked"), /gcc-Ofast.*baseline's.*energy = 1\.0412/s);
    assert.match(await textOf(page, "#machine"), /EPYC 9654.*768 GiB/s);
  });

  shows("counts as rejected only those that failed", fixtures.faster(), async (page) => {
    assert.match(
      await textOf(page, "#verdict .figures"),
      /11\s+7 ranked, 1 same code, 2 rejected, 1 skipped/,
    );
  });

  shows("sets backquoted words as code", fixtures.withQuotes(), async (page) => {
    assert.deepEqual(await textsOf(page, "#problem code"), ["qaas resume"]);
    assert.deepEqual(await textsOf(page, "#ranking code.function"), ["run.train"]);
    assert.deepEqual(await textsOf(page, "#unranked code.function"), ["absolute", "prepare"]);
  });

  shows("keeps a linker's quotes", fixtures.withQuotes(), async (page) => {
    assert.ok((await textOf(page, "#unranked")).includes(fixtures.LINKER_ERROR));
  });

  shows("draws speed-ups to scale, the race's apart", fixtures.faster(), async (page) => {
    const box = (selector) =>
      page.locator(`#speedups ${selector}`).evaluate((shape) => {
        const { x, width } = shape.getBBox();
        return { left: x, middle: x + width / 2, right: x + width };
      });
    const band = await box(".margin rect");
    const winner = await box(".confirmed-dots circle");
    const interval = await box(".confirmed-interval line");
    const valueAt = (x) => (1.01 ** ((x - band.middle) / (band.right - band.middle))).toFixed(2);
    assert.deepEqual([interval.left, winner.middle, interval.right].map(valueAt), [
      "1.39",
      "1.42",
      "1.45",
    ]);
    assert.equal(await countOf(page, "#speedups .race-dots circle"), 5);
    assert.equal(await countOf(page, "#speedups .race-interval line"), 2);
    assert.match(await textOf(page, "#ranking tr.race >> nth=0"), /≈1\.430×.*race/s);
  });

  shows(
    "labels its axis even on a phone",
    fixtures.faster(),
    async (page) => {
      const labels = page.locator('#speedups [aria-label="x-axis tick label"] text');
      assert.deepEqual(await labels.allTextContents(), ["1×", "1.2×", "1.4×"]);
      assert.equal(await overflow(page), 0);
    },
    { viewport: { width: 360, height: 700 } },
  );

  shows("draws each run", fixtures.faster(), async (page) => {
    assert.equal(await countOf(page, "#runs .confirmed-dots circle"), 20);
    assert.equal(await countOf(page, "#runs .race-dots circle"), 32);
    assert.equal(await countOf(page, "#runs .warm-up-dots path"), 1);
  });

  shows("sorts by value, with absent figures last", fixtures.faster(), async (page) => {
    await press(page, "body", "Speed-up");
    assert.equal((await names(page))[0], "clang-O3-native-fastmath");
    for (const first of ["orig", "clang-O3-native-width512"]) {
      await press(page, "body", "Code");
      const order = await names(page);
      assert.deepEqual([order[0], order.at(-1)], [first, "clang"]);
    }
    const cells = await page.locator("#ranking tr:last-child td").allInnerTexts();
    assert.deepEqual(cells.slice(-2), ["–", "–"]);
  });

  shows("shows any variant's effective flags", fixtures.faster(), async (page) => {
    const panel = page.locator(".flag-panel").first();
    assert.equal(await panel.locator("del").first().innerText(), "-O2");
    assert.match(await panel.locator(".chips").first().innerText(), /-flto/);
    await panel.locator("select").selectOption({ label: "clang-O3-native-width512" });
    assert.match(await panel.locator(".chips").first().innerText(), /-mprefer-vector-width=512/);
  });

  shows("quotes the build command for a real shell", fixtures.faster(), async (page) => {
    const script = `qaas() { printf '%s\\n' "$@"; }; ${await textOf(page, "#reproduce pre")}`;
    assert.equal(
      execFileSync("sh", ["-c", script], { encoding: "utf8" }),
      `with\nbest/variant.yaml\n--\nsh\n-c\n${fixtures.faster().best_build.build_command}\n`,
    );
  });

  shows(
    "follows the system's theme until told, and prints light",
    fixtures.single(),
    async (page) => {
      assert.equal(await isDark(page), true);
      await page.emulateMedia({ media: "print" });
      assert.equal(await isDark(page), false);
      await page.emulateMedia({ media: "screen" });
      await press(page, "body", "Light theme");
      assert.equal(await isDark(page), false);
      await press(page, "body", "Dark theme");
      assert.equal(await isDark(page), true);
    },
    { colorScheme: "dark" },
  );

  for (const [kind, label] of [["TIE", "NO GAIN"], ["INCONCLUSIVE", "INCONCLUSIVE"]]) {
    shows(`names no winner when ${kind}`, fixtures.undecided(kind), async (page) => {
      assert.equal((await textOf(page, "#verdict .badge")).toUpperCase(), label);
      assert.doesNotMatch(await textOf(page, "main"), /winner/i);
    });
  }

  shows("has no speed-up plot for a single variant", fixtures.single(), async (page) => {
    assert.equal(await countOf(page, "#speedups"), 0);
    assert.equal(await countOf(page, "#runs .warm-up-dots path"), 1);
    assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined/);
  });

  shows("says why there is no verdict", fixtures.failed(), async (page) => {
    assert.match(await textOf(page, "#verdict"), /No verdict.*did not build.*expected ';'/s);
    assert.equal(await countOf(page, "#ranking, #reproduce, svg"), 0);
  });

  for (const [higher, median] of [
    [true, "1,420,000"],
    [false, "1,267,606"],
  ]) {
    const direction = `${higher ? "higher" : "lower"} is better`;
    shows(`ranks by a metric of which ${direction}`, fixtures.withMetric(higher), async (page) => {
      assert.match(await textOf(page, "#verdict"), new RegExp(`${median} zones/s`));
      assert.match(await page.locator("#runs svg").textContent(), new RegExp(`s\\), ${direction}`));
      await press(page, "body", "rate (zones/s)");
      assert.equal((await names(page)).at(-1), "clang");
    });
  }

  shows("starts short with 1,000 variants, and reaches all", fixtures.thousand(), async (page) => {
    const first = await names(page);
    assert.deepEqual([first.length, first.at(-1)], [31, "orig"]);
    await page.locator("#speedups .more button").click();
    assert.equal(await countOf(page, "#speedups .race-dots circle"), 998);
    await page.getByRole("searchbox").fill("BLOCK=777");
    assert.deepEqual(await names(page), ["gcc-block777"]);
  });

  shows(
    "keeps hostile text as text, even on a phone",
    fixtures.hostile(),
    async (page) => {
      for (const selector of ["h1", ".sentence", "#unranked pre", "#ranking tr.winner strong"]) {
        assert.ok((await textOf(page, selector)).startsWith(fixtures.HOSTILE), selector);
      }
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );

  shows(
    "comes with a junit.xml that an XML parser reads",
    fixtures.hostile(),
    async (page, folder) => {
      const found = await page.evaluate(
        (xml) => {
          const parsed = new DOMParser().parseFromString(xml, "text/xml");
          return ["parsererror", "testcase", "skipped"].map(
            (tag) => parsed.querySelectorAll(tag).length,
          );
        },
        readFileSync(join(folder, "junit.xml"), "utf8"),
      );
      assert.deepEqual(found, [0, 4, 1]);
    },
  );

  shows("gives the verdict without JavaScript", fixtures.faster(), async (page) => {
    const plain = await page.context().browser().newPage({ javaScriptEnabled: false });
    await plain.goto(page.url());
    assert.match(await textOf(plain, "body"), /gcc-O3-native-lto wins/);
    await plain.close();
  });
});
