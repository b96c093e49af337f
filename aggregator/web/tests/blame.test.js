import assert from "node:assert/strict";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { HOSTILE } from "./fixtures.js";
import { blame } from "./nightFixtures.js";
import { PHONE, rowOf, sectionsOf, textsOf } from "./reader.js";

function wrongByLink() {
  const untimed = { slowdown: undefined, cause_slowdown: undefined };
  const report = blame({
    ...untimed,
    symptom: "FAILS",
    cause: "LINK",
    files: [],
    confirmed: false,
  });
  Object.assign(report.variants[1], { status: "WRONG_OUTPUT", log_tail: "energy = 0" });
  return report;
}

describe("a blame's report.html", () => {
  const shows = pageTests();

  shows("names the guilty files, and the steps to them", blame(), async (page) => {
    assert.equal(await sectionsOf(page), "blame steps variants runs flags campaign machine");
    assert.deepEqual(await textsOf(page, ".guilty code"), ["src/solver.c", "src/grid.c"]);
    assert.match(
      await textOf(page, "#blame"),
      /^Confirmed.*2 files\s+of 32.*1\.480×.*cause alone\s+1\.450×\s+95% interval.*Link-time/s,
    );
    assert.deepEqual(await rowOf(page, "#steps", "16 of"), [
      "2",
      "16 of 32 files",
      "1.46× as slow",
      "src/grid.c src/io.c",
    ]);
    assert.doesNotMatch(await textOf(page, "#runs"), /race|reference/i);
  });

  shows("blames the link for a wrong answer", wrongByLink(), async (page) => {
    assert.match(await textOf(page, "#blame.warn"), /^Not confirmed.*The link.*Fails/s);
    assert.doesNotMatch(await textOf(page, "#blame"), /Guilty|Slowdown/);
    assert.match(await textOf(page, "#variants"), /Good\s+gcc-O3-native.*Bad\s+clang.*energy = 0/s);
  });

  shows("calls no file guilty of a spread loss", blame({ cause: "SPREAD" }), async (page) => {
    assert.match(await textOf(page, ".guilty"), /^Files that stand out/);
  });

  const step = { name: HOSTILE, outcome: HOSTILE, files: [HOSTILE] };
  shows(
    "keeps hostile text as text, even on a phone",
    blame({ summary: HOSTILE, bad: HOSTILE, files: [HOSTILE], steps: [step] }),
    async (page) => {
      for (const selector of [".sentence", ".guilty code", "#steps td code"]) {
        assert.equal(await textOf(page, selector), HOSTILE, selector);
      }
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );
});
