import assert from "node:assert/strict";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { HOSTILE } from "./fixtures.js";
import * as fixtures from "./historyFixtures.js";
import { PHONE, press, rowOf, search, textsOf } from "./reader.js";

const WORST = ".series-panel:first-of-type";
const detailOf = (page) => textOf(page, `${WORST} .night-detail`);
const middleOf = async (page, selector) => {
  const { x, y, width, height } = await page.locator(`${WORST} ${selector}`).boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
};

describe("history.html", () => {
  const shows = pageTests("history");

  shows("lists each series' latest night, worst first", fixtures.eventful(), async (page) => {
    assert.equal(await page.title(), "heat · qaas history");
    assert.match(
      await textOf(page, ".masthead"),
      /2 series · 10 nights · 2025-01-01 to 2025-01-10/,
    );
    assert.deepEqual(await textsOf(page, ".series-panel h3"), ["gcc-O3", "clang"]);
    assert.equal(
      (await rowOf(page, "#series", "gcc-O3")).join("|"),
      "gcc-O3|Slower|1.124×|1.111–1.137|1.124×||10|2025-01-10",
    );
  });

  shows("marks every outcome and change", fixtures.eventful(), async (page) => {
    for (const [marks, count] of Object.entries({
      "started-dots": 2,
      "same-code-dots": 1,
      "passed-dots": 2,
      "faster-dots": 1,
      "failed-dots": 1,
      "not-judged-dots": 1,
      "unresolved-dots": 1,
      "slower-dots": 1,
      intervals: 5,
      stretches: 2,
      "reference-ticks": 3,
      "machine-ticks": 1,
      "compiler-ticks": 2,
      "source-ticks": 1,
      "flags-ticks": 1,
    })) {
      assert.equal(await countOf(page, `${WORST} .${marks} > *`), count, marks);
    }
  });

  shows("gives a night's details to pointer and keys", fixtures.eventful(), async (page) => {
    assert.match(await detailOf(page), /^2025-01-10.*Slower.*20250105.*77b01de.*project's own/s);
    await page.locator(WORST).scrollIntoViewIfNeeded();
    const { x, y } = await middleOf(page, ".failed-dots path");
    await page.mouse.move(x, y);
    assert.match(await detailOf(page), /^2025-01-05.*Build failed.*20250105 changed.*-O3/s);
    const picker = page.locator(WORST).getByRole("slider");
    await picker.press("ArrowLeft");
    assert.match(await detailOf(page), /^2025-01-04.*became the reference.*0\.930× \(0\.919/s);
    await picker.press("Home");
    await picker.press("ArrowLeft");
    assert.match(await detailOf(page), /^2025-01-01/);
    assert.doesNotMatch(await detailOf(page), /changed/);
  });

  shows("lists a series' nights", fixtures.eventful(), async (page) => {
    await press(page, WORST, "List all 10 nights");
    assert.match(await textOf(page, `${WORST} tbody tr >> nth=0`), /^2025-01-10/);
    assert.equal((await rowOf(page, WORST, "2025-01-07")).at(-1), "Machine changed: 1.080×");
  });

  shows("switches to the raw figures that it has", fixtures.eventful(), async (page) => {
    const views = await textsOf(page, ".switch button");
    assert.deepEqual(views, ["Level", "Time", "Build time", "Code size"]);
    await press(page, "#plots", "Code size");
    const ticks = await textsOf(page, `${WORST} [aria-label="y-axis tick label"] text`);
    assert.ok(ticks.includes("200"), String(ticks));
    assert.equal(await countOf(page, ".intervals"), 0);
    assert.equal(await countOf(page, ".failed-dots path"), 1);
  });

  shows("draws a single night in every view", fixtures.firstNight(), async (page) => {
    for (const view of await page.locator(".switch button").all()) {
      await view.click();
      assert.equal(await countOf(page, ".started-dots path"), 1);
      assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|Infinity/);
    }
  });

  shows("says when it has no night", { name: "heat" }, async (page) => {
    assert.equal(await textOf(page, "main"), "No night is on record.");
  });

  shows(
    "plots a few of a year's 100 series, and reaches all",
    fixtures.year(),
    async (page) => {
      const plotted = () => textsOf(page, ".series-panel h3");
      const worst = ["small: gcc-v24", "large: gcc-v87", "small: gcc-v47", "small: gcc-v7"];
      assert.deepEqual(await plotted(), worst);
      assert.equal(await countOf(page, "#series tbody tr"), 15);
      assert.equal(await countOf(page, `${WORST} .compiler-ticks line`), 364);
      await press(page, "#series", "Next");
      await page.locator("#series a").first().click();
      assert.match(await textOf(page, "#series .more >> nth=0"), /16–30 of 100/);
      await search(page, "#series", "large v63");
      await page.getByRole("link", { name: "gcc-v63" }).click();
      const [newest, , ...rest] = await plotted();
      assert.deepEqual([newest, ...rest], ["large: gcc-v63", ...worst.slice(0, 2)]);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );

  shows(
    "keeps hostile text as text, even on a phone",
    fixtures.hostileHistory(),
    async (page) => {
      await press(page, WORST, "List all");
      for (const selector of ["h1", "h3", "#series td strong", ".night-detail code >> nth=0"]) {
        assert.equal(await textOf(page, selector), HOSTILE, selector);
      }
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );
});
