import assert from "node:assert/strict";
import { join } from "node:path";
import { describe } from "node:test";
import { fileURLToPath } from "node:url";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { HOSTILE } from "./fixtures.js";
import * as fixtures from "./nightFixtures.js";
import { PHONE, press, rowOf, sectionsOf, textsOf } from "./reader.js";

const cellsOf = async (page, name) => (await rowOf(page, ".matrix", name)).slice(1);
const targetsOf = (page) =>
  page.locator(".matrix a").evaluateAll((all) => all.map(({ href }) => href));

describe("a sweep's report.html", () => {
  const shows = pageTests();

  shows("gives the regressions, and each program's end", fixtures.sweep(), async (page) => {
    assert.equal(await sectionsOf(page), "sweep variants programs");
    assert.match(await textOf(page, "#sweep.bad"), /is best.*heat\/small: clang-lto.*A note/s);
    assert.deepEqual(await rowOf(page, "#programs", "zlib"), [
      "zlib",
      "2: bad input",
      "qaas.yaml:3: unknown key bild.",
    ]);
  });

  shows("switches among its figures", fixtures.sweep(), async (page) => {
    const partial = "not in all programs ranked in 1";
    assert.deepEqual(await cellsOf(page, "large"), ["≈1.100×", "baseline", "≈0.800×"]);
    assert.deepEqual(await cellsOf(page, "zlib"), ["No results"]);
    for (const [view, cells, means] of [
      ["Speed-up", ["1.250× Regressed", "baseline"], ["1.173×", "1.000×"]],
      ["Against the reference", ["1.124× Slower", "Same code"], ["1.010×", "1.010×"]],
      ["Build time", ["15 s Regressed", "12 s"], ["1.500×", "1.500×"]],
      ["Code size", ["250 KiB Regressed", "200 KiB"], ["1.100×", "1.100×"]],
    ]) {
      await press(page, "#variants", view);
      assert.deepEqual(await cellsOf(page, "small"), [...cells, "Build failed"]);
      assert.deepEqual(await cellsOf(page, "Geometric mean"), [...means, partial]);
    }
  });

  shows("leads to the programs that have a folder", fixtures.sweep(), async (page, folder) => {
    assert.deepEqual(
      (await targetsOf(page)).map((target) => fileURLToPath(target)),
      ["heat/small", "heat/large #2"].map((name) => join(folder, name, "report.html")),
    );
  });

  shows(
    "fits two by two on a phone",
    fixtures.smallSweep(),
    async (page) => {
      assert.equal(await textOf(page, "#sweep.good > .badge"), "All programs measured");
      const frame = page.locator(".matrix-frame");
      assert.equal(await frame.evaluate((box) => box.scrollWidth - box.clientWidth), 0);
    },
    PHONE,
  );

  shows("keeps names and means in view of 30 by 30", fixtures.largeSweep(), async (page) => {
    const frame = page.locator(".matrix-frame");
    await frame.evaluate((box) => box.scrollTo(box.scrollWidth, 200));
    const outer = await frame.boundingBox();
    for (const part of ["thead th:last-child", "tbody th >> nth=15", "tfoot td:last-child"]) {
      const { x, y } = await frame.locator(part).boundingBox();
      assert.ok(x >= outer.x && x < outer.x + outer.width, part);
      assert.ok(y >= outer.y && y < outer.y + outer.height, part);
    }
    assert.equal(await overflow(page), 0);
  });

  shows(
    "prints every column of 30 by 30",
    fixtures.largeSweep(),
    async (page) => {
      await page.emulateMedia({ media: "print" });
      assert.equal(await countOf(page, ".matrix tbody td:visible"), 900);
      assert.equal(await overflow(page), 0);
    },
    { viewport: { width: 690, height: 1000 } },
  );

  shows(
    "keeps hostile names as text, and hostile folders as folders",
    fixtures.hostileSweep(),
    async (page, folder) => {
      assert.deepEqual(await textsOf(page, ".matrix thead th"), [
        "Program",
        HOSTILE,
        "constructor",
      ]);
      assert.equal(await textOf(page, "#problem .sentence"), HOSTILE);
      assert.deepEqual(
        (await targetsOf(page)).map((target) => fileURLToPath(target)),
        fixtures.HOSTILE_FOLDERS.map((name) => join(folder, name, "report.html")),
      );
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );
});
