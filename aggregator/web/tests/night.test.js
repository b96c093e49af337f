import assert from "node:assert/strict";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { faster, HOSTILE } from "./fixtures.js";
import * as fixtures from "./nightFixtures.js";
import { PHONE, rowOf, sectionsOf, textsOf } from "./reader.js";

const { OPEN } = fixtures.REGRESSIONS;
const historyLink = (page) => page.getByRole("link", { name: "History" }).getAttribute("href");

function nightWith(outcome) {
  const report = fixtures.night([]);
  report.night.series = [{ variant: "orig", outcome }];
  return report;
}

describe("a night's report.html", () => {
  const shows = pageTests();

  shows("puts the regressions before the verdict", fixtures.night(), async (page) => {
    assert.match(await sectionsOf(page), /^night verdict series speedups/);
    const items = await page.locator("#night .regressions > li").allInnerTexts();
    assert.equal(items.length, 3);
    assert.match(items[0], /^Build failed.*clang-lto.*LLVMgold/s);
    assert.match(items[1], /^Slower\s+1\.124×\s+95% interval 1\.111–1\.137.*gcc went.*vectorized/s);
    assert.deepEqual(await textsOf(page, ".clues code"), ["env", "relax", "relax", "halo_exchange"]);
    assert.match(await textOf(page, "#night .notes"), /qaas accept/);
    assert.equal(await historyLink(page), "history.html");
  });

  for (const [report, tone, word] of [
    [fixtures.night(), "bad", "Regression"],
    [fixtures.night([{ ...OPEN, kind: "SKIPPED" }]), "bad", "Regression"],
    [fixtures.night([OPEN]), "warn", "Unresolved"],
    [fixtures.night([]), "good", "No regression"],
    [nightWith("STARTED"), "info", "New series"],
    [nightWith("NOT_JUDGED"), "warn", "Not judged"],
  ]) {
    const last = report.night.series.at(-1).outcome;
    shows(`says "${word}" of a night whose last series is ${last}`, report, async (page) => {
      assert.equal(await textOf(page, `#night.${tone} > .badge`), word);
    });
  }

  shows("lists every series, worst first", fixtures.night(), async (page) => {
    assert.deepEqual(
      await textsOf(page, "#series td.name strong"),
      "clang-lto gcc-O3 gcc-O3-native gcc-O2 gcc-O3-native-lto clang orig".split(" "),
    );
    assert.deepEqual((await rowOf(page, "#series", "native-lto")).slice(1), [
      "Faster",
      "0.930×",
      "0.919–0.941",
      "12",
      "2025-02-20 heat-20250220-020000 replaced by tonight's",
      "–",
    ]);
    assert.equal((await rowOf(page, "#series", "Passed")).at(-1), "1.080×");
  });

  shows("draws the runs beside a reference apart", fixtures.night(), async (page) => {
    assert.equal(await countOf(page, "#runs .paired-dots path"), 3);
    assert.equal(await countOf(page, "#runs .race-dots circle"), 32);
  });

  shows("has regressions without a verdict", fixtures.brokenBaseline(), async (page) => {
    assert.match(await textOf(page, "#night"), /^Regression.*orig no longer builds/s);
    assert.match(await textOf(page, "#verdict"), /No verdict.*did not build/s);
  });

  shows("shows a problem beside a verdict", { ...faster(), problem: "Cut.\nlog" }, async (page) => {
    assert.match(await sectionsOf(page), /^verdict problem speedups/);
    assert.match(await textOf(page, "#problem"), /Cut\.\s+log/);
  });

  shows("names its workload", fixtures.ofWorkload("small"), async (page) => {
    assert.equal(await page.title(), "heat/small · qaas report");
    assert.equal(await textOf(page, "h1"), "heat/small");
    assert.match(await textOf(page, "#campaign"), /Workload\s+small/);
    assert.equal(await historyLink(page), "../history.html");
  });

  shows(
    "keeps hostile text as text, even on a phone",
    fixtures.hostileNight(),
    async (page) => {
      for (const part of [".sentence", "strong", "pre", ".notes", "dd >> nth=0"]) {
        assert.equal(await textOf(page, `#night ${part}`), HOSTILE, part);
      }
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );
});
