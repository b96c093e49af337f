import assert from "node:assert/strict";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { HOSTILE } from "./fixtures.js";
import { loneLooped, looped } from "./loopFixtures.js";
import { BEST, renamed } from "./profileFixtures.js";
import {
  assertNear,
  choose,
  PHONE,
  press,
  rowOf,
  search,
  sectionsOf,
  textsOf,
  widthsOf,
} from "./reader.js";

const FAST_MATH = "clang-O3-native-fastmath";
const IRREDUCIBLE = "libmesh.so at 0x12e0";

const placesIn = (page) => textsOf(page, "#loops .place");
const chosenVariant = (page) => page.locator("#profile nav option:checked").textContent();
const marked = (page, pane, mark, cell) => textsOf(page, `.${pane} tr.${mark} ${cell}`);

/** Waits until the detail of that place is in view and has the focus. */
async function arrivesAt(page, place) {
  const title = page.locator("#loop-title:focus").getByText(place, { exact: true });
  const { y } = await title.boundingBox();
  assert.ok(y > 0 && y < page.viewportSize().height, `the detail is at ${y}`);
}

async function open(page, section, place) {
  await page.locator(section).getByRole("link", { name: place }).first().click();
  await arrivesAt(page, place);
}

describe("a campaign's loops", () => {
  const shows = pageTests();

  shows("says what to do first, right after the verdict", looped(), async (page) => {
    assert.match(await sectionsOf(page), /^verdict first why /);
    assert.deepEqual(await textsOf(page, ".expected-gain"), ["measured 1.22×", "up to 1.08×"]);
    assert.match(
      await textOf(page, "#first li >> nth=0"),
      /solver\.cc:44 in relax.*scalar here.*reorder the sum in change/s,
    );
    await choose(page, "orig");
    await open(page, "#first", "include/heat/stencil.h:57");
    assert.equal(await chosenVariant(page), BEST);
  });

  shows("reaches a loop again by its link, by Back and by address", looped(), async (page) => {
    await open(page, "#first", "src/solver.cc:44");
    await open(page, "#first", "src/solver.cc:44");
    await open(page, "#loop", "src/solver.cc:42");
    assert.match(await textOf(page, "#loop .facts"), /Loops in it\s+src\/solver\.cc:44/);
    const address = page.url();
    await page.goBack();
    await arrivesAt(page, "src/solver.cc:44");
    await page.goto("about:blank");
    await page.goto(address);
    await arrivesAt(page, "src/solver.cc:42");
    assert.deepEqual(await textsOf(page, "#loops .open .place"), ["src/solver.cc:42"]);
  });

  shows("sets a source loop side by side, with links", looped(), async (page) => {
    assert.deepEqual((await rowOf(page, "#loop-comparison", "solver.cc:44")).slice(1), [
      "reference · 0.620 s scalar loop 1",
      "1.24× · 0.500 s scalar loop 1",
      "3.10× · 0.200 s 256-bit · 100.0% loop 1, 5",
      "0.550 s – loop 1",
      "not sampled",
    ]);
    await page.getByTitle(`Loop 1 of ${FAST_MATH}`).click();
    await arrivesAt(page, "src/solver.cc:44");
    assert.equal(await chosenVariant(page), FAST_MATH);
    assert.match(await textOf(page, "#loop"), /Runs 256-bit.*3\.1 times as fast/s);
    await page.locator("#loop").getByRole("link", { name: "orig" }).click();
    await page.getByText("Runs scalar").waitFor();
    assert.equal(await chosenVariant(page), "orig");
  });

  const large = looped({ loops: 300, listed: 50 });
  shows("stays small with 1,500 loops, and reaches all", large, async (page) => {
    await press(page, "#loops", "Next");
    await open(page, "#loops", "src/steps.cc:111");
    assert.match(await textOf(page, "#loops .more"), /16–30 of 300/);
    assert.equal(await countOf(page, ".assembly tr"), 600);
    assert.ok((await countOf(page, "*")) < 12_000);
    await page.locator(".source tr").first().press("End");
    await page.keyboard.press("PageUp");
    const pane = await page.locator(".assembly .listing-pane").boundingBox();
    const row = await page.locator(".assembly .focused").first().boundingBox();
    assert.ok(row.y >= pane.y && row.y < pane.y + pane.height);
    await search(page, "#loops", "step_295(");
    await open(page, "#loops", "src/steps.cc:395");
    assert.match(await textOf(page, "#loop"), /kept only for the hottest loops/);
  });

  const texts = [
    "relax(Grid&, double)",
    "src/solver.cc",
    "Grid::at(long) const",
    "next[j] = around / weight[index[j]];",
    "0x1400",
    "not vectorized: control flow in loop.",
    "It has 1 division.",
    "it has several entries (irreducible flow)",
    "[indirect]",
    "znver4",
    "2 to 4%",
  ];
  const hostile = renamed(looped(), [
    ...texts.map((text) => [text, HOSTILE]),
    [BEST, `#%${HOSTILE}`],
    [FAST_MATH, "__proto__"],
    ["gcc-O3", "constructor"],
  ]);
  shows(
    "keeps odd text as text, on a phone and on paper",
    hostile,
    async (page) => {
      await page.locator("#first a").first().click();
      await arrivesAt(page, `${HOSTILE}:44`);
      for (const selector of [".source .code", ".assembly .code", ".remark code", ".issue"]) {
        const found = await textsOf(page, selector);
        assert.ok(found.join().includes(HOSTILE), selector);
      }
      assert.equal((await rowOf(page, "#loop-comparison", "0.620 s")).at(-1), "not sampled");
      assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|native code/);
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
      await page.setViewportSize({ width: 688, height: 1000 });
      await page.emulateMedia({ media: "print" });
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );
});

describe("the loops of one profile", () => {
  const shows = pageTests();

  shows("starts with what to do, and states its assumptions once", loneLooped(), async (page) => {
    assert.match(await sectionsOf(page), /^first functions loops loop what-ifs loop-sizes categ/);
    const text = await textOf(page, "main");
    assert.doesNotMatch(text, /variant|NaN|undefined/i);
    assert.equal(text.match(/upper bounds.*L1/g).length, 1);
    assert.match(await textOf(page, ".loop-model"), /47 loops.*znver4.*512.*nearest.*libmesh/s);
    assert.equal((await rowOf(page, "#metrics", "In innermost loops"))[1], "59.0%");
    assert.equal((await rowOf(page, "#metrics", "FP vectorised"))[1], "1.300×");
  });

  shows("lists loops, with all columns in view at 1280 px", loneLooped(), async (page) => {
    assert.equal(
      (await rowOf(page, "#loops", "solver.cc:44")).join("|"),
      "src/solver.cc:44 innermost relax(Grid&, double)|30.00%|0%|12.5% scalar|2|4.50 divider|" +
        "1.00×|2.40×|4.00×|1.00×|–|9",
    );
    const [panel, table] = await widthsOf(page, "#loops :is(.panel, table)");
    assert.ok(table <= panel);
    await press(page, "#loops", "Fully vectorised");
    assert.equal((await rowOf(page, "#loops tbody", "src/"))[4], "1,000+");
    await search(page, "#loops", "innermost divider");
    assert.deepEqual(await placesIn(page), ["src/solver.cc:44"]);
  });

  shows("gives the reason for absent figures, and no 0", loneLooped(), async (page) => {
    const [name, share, ...figures] = await rowOf(page, "#loops", IRREDUCIBLE);
    assert.match(name, /absent: it has several entries/);
    assert.deepEqual([share, ...new Set(figures)], ["5.00%", "–"]);
    await open(page, "#loops", IRREDUCIBLE);
    assert.deepEqual(await textsOf(page, "#loop .value"), ["5.00%", "–", "–", "–", "–", "–"]);
    assert.match(await textOf(page, "#loop"), /irreducible.*No source text: it has no debug/s);
    assert.doesNotMatch(await textOf(page, "#loop"), /No issues|Bounds|What-ifs/);
    await page.locator(".assembly tr").first().click();
    assert.equal(await countOf(page, ".pointed, .focused"), 0);
  });

  shows("details the hottest loop at first", loneLooped(), async (page) => {
    assert.match(
      await textOf(page, "#loop .issue >> nth=1"),
      /4 points.*loaded in the loop.*data access.*roadblock.*Store the data/s,
    );
    assert.match(await textOf(page, ".remark"), /control flow.*gcc 12.*:46.*into a selection/s);
    assert.deepEqual(await textsOf(page, ".bounds .strong dt"), ["Busiest ports"]);
    assert.deepEqual(
      await textsOf(page, ".what-ifs .number"),
      "1.00× 2.40× 4.00× 1.00× –".split(" "),
    );
    assert.equal((await rowOf(page, ".streams", "constant")).join(), "constant,−3200 B,8 B,0,1,47");
    assert.match(await textOf(page, "#loop .facts"), /point reduction.*Known.*exp, \[indirect\]/s);
    assert.deepEqual(await textsOf(page, ".assembly .packed"), ["vxorpd"]);
    assert.deepEqual(await textsOf(page, ".assembly .off-path .mnemonic"), ["vxorpd", "jmp"]);
    assert.deepEqual(await textsOf(page, ".assembly .after-gap .address"), ["0x11cc"]);
    assert.equal(await textOf(page, ".assembly .inlined >> nth=0"), "Grid::at(long) const");
  });

  shows("ties lines to instructions, by pointer and by keyboard", loneLooped(), async (page) => {
    await page.locator(".source tr", { hasText: "weight" }).hover();
    const divide = ["movslq", "vdivsd", "vmovsd"];
    assert.deepEqual(await marked(page, "assembly", "pointed", ".mnemonic"), divide);
    await page.locator(".assembly tr", { hasText: "vfmadd" }).hover();
    assert.deepEqual(await marked(page, "source", "pointed", ".samples"), ["5.40%"]);
    await page.mouse.move(0, 0);
    assert.equal(await countOf(page, ".pointed"), 0);

    await page.locator("#loop-title").press("Tab");
    assert.deepEqual(await marked(page, "assembly", "focused", ".mnemonic"), divide);
    await page.keyboard.press("ArrowUp");
    assert.deepEqual(await marked(page, "assembly", "focused", ".mnemonic"), [
      "cmpb",
      "jne",
      "vxorpd",
    ]);
    await page.keyboard.press("Tab");
    await page.keyboard.press("Home");
    assert.deepEqual(await marked(page, "source", "focused", ".samples"), ["3.60%"]);
  });

  shows("keeps samples by line where the source has no text", loneLooped(), async (page) => {
    await open(page, "#loops", "src/solver.cc:42");
    assert.match(await textOf(page, ".source"), /has changed since the build.*1\.95%\s+47/s);
    assert.match(await textOf(page, ".assembly h4"), /13 of 2,400 instructions/);
  });

  shows("draws the what-ifs and the loops' sizes to scale", loneLooped(), async (page) => {
    const heightOf = (key) =>
      page.locator(`.curve-${key} path`).evaluate((e) => e.getBBox().height);
    assertNear((await heightOf("fp_vectorised")) / (await heightOf("fully_vectorised")), 0.5);
    assert.equal(await countOf(page, "#what-ifs .enough circle"), 4);
    assert.deepEqual((await rowOf(page, "#what-ifs", "No scalar")).slice(1), ["1.050×", "3"]);
    assert.deepEqual((await rowOf(page, "#what-ifs", "Perfect flow")).slice(1), ["1.000×", "–"]);
    assert.deepEqual(await rowOf(page, "#loop-sizes", "8% or"), ["8% or more", "2", "", "45.0%"]);
    const bars = await widthsOf(page, "#loop-sizes table >> nth=0 >> .overlaid span");
    assertNear(bars[0] / bars[6], 0.2);
    assertNear(bars[7] / bars[6], 0.75);
  });

  const unmodelled = { cpu: { note: "LLVM has no model of this CPU." } };
  const noLoops = loneLooped({ loops: [], loop_summary: unmodelled });
  shows("makes no claims without loops or a model", noLoops, async (page) => {
    assert.match(await sectionsOf(page), /functions loops categories/);
    assert.match(await textOf(page, "#loops"), /0 loops of user code\.\s+LLVM has no model/);
    assert.equal(await countOf(page, "#first a"), 0);
  });
});
