import assert from "node:assert/strict";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { HOSTILE } from "./fixtures.js";
import { assertNear, PHONE, rowOf, sectionsOf, textsOf } from "./reader.js";
import * as fixtures from "./searchFixtures.js";

const { deep, PLAIN_COMMAND, WINNER } = fixtures;

describe("report.html of a search", () => {
  const shows = pageTests();

  shows("says first what each setting of the winner is worth", deep(), async (page) => {
    assert.match(await sectionsOf(page), /^verdict worth speedups ranking search runs /);
    assert.match(await textOf(page, "#worth .lead"), /fresh pairs.*need not multiply/s);
    assert.deepEqual(await rowOf(page, "#worth", "-ffast-math"), [
      "-O3 -ffast-math in src/solver/kernels/stencil_27_point.c",
      "1.060×",
      "1.040–1.080",
      "12",
      `${WINNER}_no_stencil`,
    ]);
    assert.deepEqual(await rowOf(page, "#worth", "-O3 over -O2"), [
      "-O3 over -O2 the budget left no time to measure it",
      ..."––––",
    ]);
    assert.deepEqual(await textsOf(page, "#worth .reason code"), ["energy"]);
  });

  shows("claims a gain only where the interval is above 1", deep(), async (page) => {
    for (const [setting, expected] of [
      ["-march=native", "-march=native"],
      ["-funroll-loops", "-funroll-loops not shown to matter"],
      ["clang -O2", "clang -O2 not shown to matter in src/a.c Too few pairs for an interval"],
      ["-finline-limit", "-finline-limit=1000 better without it"],
    ]) {
      assert.equal((await rowOf(page, "#worth", setting))[0], expected);
    }
    assert.equal(await countOf(page, "#worth .unproven-dots circle"), 2);
    assert.equal(await countOf(page, "#worth .unproven-interval line"), 1);
  });

  shows(
    "takes an interval that ends at 1 to include it",
    deep({
      worths: [
        { setting: "PGO", speedup: { value: 1.01, low: 1, high: 1.02 } },
        { setting: "-flto", speedup: { value: 0.99, low: 0.98, high: 1 } },
      ],
    }),
    async (page) => assert.equal(await countOf(page, "#worth tr.unproven"), 2),
  );

  shows("draws the intervals to scale", deep(), async (page) => {
    const at = async (selector, attribute) =>
      Number(await page.locator(`#worth ${selector}`).first().getAttribute(attribute));
    const one = await at(".no-effect line", "x1");
    const largest = await at(".proven-dots circle", "cx");
    const valueAt = (x) => 1.18 ** ((x - one) / (largest - one));
    assertNear(valueAt(await at(".proven-interval line", "x1")), 1.16);
    assertNear(valueAt(await at(".proven-interval line", "x2")), 1.2);
    assertNear(valueAt(await at(".unproven-interval line", "x1")), 0.99);
  });

  shows(
    "has no plot where no setting was measured",
    deep({ worths: [{ setting: "PGO", problem: "the budget left no time to measure it" }] }),
    async (page) => {
      assert.match(await textOf(page, "#worth table"), /PGO\s+the budget left no time/);
      assert.equal(await countOf(page, "#worth .chart"), 0);
    },
  );

  shows("tells the steps in order, with long lists folded", deep(), async (page) => {
    assert.deepEqual(await textsOf(page, "#search li > strong"), [
      "Fixed sets",
      "PGO and LTO",
      "Further flags",
      "The mix",
      "Trimming",
    ]);
    const step = (index) => `#search li:nth-child(${index})`;
    assert.deepEqual(await textsOf(page, `${step(3)} code.function`), ["-finline-limit=1000"]);
    assert.equal(await countOf(page, `${step(2)} .chips code:visible`), 3);
    assert.equal(await countOf(page, `${step(3)} .chips code:visible`), 0);
    await page.getByText("28 variants").click();
    assert.equal(await countOf(page, `${step(3)} .chips code:visible`), 28);
  });

  shows("gives the plain command", deep({ plain_command: PLAIN_COMMAND }), async (page) => {
    const [withQaas, plain] = await textsOf(page, "#reproduce .command:has(button) pre");
    assert.match(withQaas, /^qaas with /);
    assert.equal(plain, PLAIN_COMMAND);
    assert.match(await textOf(page, "#reproduce"), /got the winner's very code/);
  });

  shows(
    "says why there is no plain command",
    deep({ why_not_plain: "Make cannot give `src/a.c` a compiler of its own." }),
    async (page) => {
      const text = await textOf(page, "#reproduce");
      assert.match(text, /Make cannot give src\/a\.c a compiler of its own\./);
      assert.doesNotMatch(text, /very code/);
      assert.equal(await countOf(page, "#reproduce .command"), 1);
    },
  );

  shows("has only the steps without a winner", fixtures.fruitless(), async (page) => {
    assert.match(await sectionsOf(page), /^verdict speedups ranking search runs /);
    assert.equal(await countOf(page, "#search details, #reproduce .reason"), 0);
    assert.doesNotMatch(await textOf(page, "main"), /winner|undefined/i);
  });

  shows("fits long names and flags into the ranking", deep(), async (page) => {
    const hidden = (box) => box.scrollWidth - box.clientWidth;
    for (const section of ["#worth", "#ranking"]) {
      assert.equal(await page.locator(`${section} .scrolls`).evaluate(hidden), 0, section);
    }
    assert.deepEqual(await textsOf(page, "#ranking tr.winner .flags"), [
      "-O3 -march=native -funroll-loops -flto -finline-limit=1000; PGO;",
      "src/a.c: clang -O2;",
      "src/solver/kernels/stencil_27_point.c: -O3 -ffast-math",
    ]);
  });

  shows(
    "shows speed-ups on a phone without scrolling",
    deep({ plain_command: PLAIN_COMMAND }),
    async (page) => {
      for (const section of ["#worth", "#ranking"]) {
        const { x, width } = await page.locator(`${section} td.speedup`).first().boundingBox();
        assert.ok(x + width <= PHONE.viewport.width, section);
      }
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );

  shows(
    "keeps shortened names apart on a phone",
    deep(),
    async (page) => {
      for (const section of ["#speedups", "#runs"]) {
        const labels = await page
          .locator(`${section} svg text:has(title)`)
          .evaluateAll((all) => all.map((text) => text.firstChild.textContent));
        assert.ok(labels.some((label) => label.includes("…")));
        assert.equal(new Set(labels).size, labels.length, section);
      }
    },
    PHONE,
  );

  shows(
    "keeps hostile text as text, even on a phone",
    fixtures.hostileSearch(),
    async (page) => {
      for (const selector of [
        "#worth .flags",
        "#worth .detail code",
        "#worth td.without",
        "#worth .reason",
        "#search li > div > div",
        "#search .chips code",
        "#reproduce .reason",
      ]) {
        assert.ok((await textsOf(page, selector))[0].startsWith(HOSTILE), selector);
      }
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );
});
