import assert from "node:assert/strict";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { HOSTILE } from "./fixtures.js";
import { BEST, profiled } from "./profileFixtures.js";
import { assertNear, PHONE, press, rowOf, sectionsOf, textsOf, widthsOf } from "./reader.js";
import * as fixtures from "./scalingFixtures.js";

const SPEEDUP = '#scaling-curves svg[aria-label^="Speed-up"]';
const EFFICIENCY = '#scaling-curves svg[aria-label^="Efficiency"]';
const NODE = "#point-placement .node";

const select = (page, name, label) =>
  page.getByRole("combobox", { name, exact: true }).selectOption({ label });
const choosePoint = (page, label) => select(page, "Point", label);
const chooseStudy = (page, label) => select(page, "Study and variant", label);
const pointOf = ({ scaling }, name) => scaling[0].points.find((point) => point.name === name);
const legendOf = (page) => textsOf(page, "#scaling-curves .legend li").then(withoutStyles);
const withoutStyles = (texts) => texts.map((text) => text.replace(/^.*\}/s, ""));
const tipsOf = (page, selector) =>
  page.locator(selector).evaluateAll((all) => all.map((element) => element.title));
const assertNoHoles = async (page) =>
  assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|Infinity/);

/** Reads a plot as a person would: by the labels of its y axis. */
async function readPlot(page, plot, log) {
  const ticks = await page
    .locator(`${plot} [aria-label="y-axis tick label"] text`)
    .evaluateAll((all) =>
      all.map((tick) => [tick.transform.baseVal[0].matrix.f, parseFloat(tick.textContent)]),
    );
  const [to, from] = log ? [Math.log, Math.exp] : [Number, Number];
  const [[y0, v0], [y1, v1]] = [ticks[0], ticks.at(-1)];
  const valueAt = (y) => from(to(v0) + ((y - y0) / (y1 - y0)) * (to(v1) - to(v0)));
  const numbers = (selector, name) =>
    page
      .locator(`${plot} ${selector}`)
      .evaluateAll((all, name) => all.map((e) => e.getAttribute(name)), name);
  return {
    /** The values along each line. */
    lines: async (name) =>
      (await numbers(`.${name} path`, "d")).map((path) =>
        [...path.matchAll(/,([-\d.]+)/g)].map(([, y]) => valueAt(Number(y))),
      ),
    intervalEnds: async (end) => (await numbers(".intervals line", end)).map(Number).map(valueAt),
  };
}

describe("the scaling part of report.html", () => {
  const shows = pageTests();

  const openMp = fixtures.openMp();
  shows("says how it scales and why, then gives the evidence", openMp, async (page) => {
    assert.match(await sectionsOf(page), /^verdict how-it-scales speedups /);
    assert.match(
      await sectionsOf(page),
      / scaling scaling-curves points loss point-categories point culprits point-placement point-checks point-loops /,
    );
    assert.match(await textOf(page, "#how-it-scales"), /fastest with 192 threads.*read_mesh/s);
    assert.match(
      await textOf(page, "#study"),
      /Amdahl's law\s+1\.20%\s+95% interval 1\.10–1\.30%\s+Fastest layout\s+192 threads.*70% efficient\s+32 threads, spread.*lost at 192 threads.*clock was not fixed/s,
    );
    assert.deepEqual(await textsOf(page, "#study .causes code"), [
      "read_mesh(char const*)",
      "relax(Grid&, double)",
    ]);
    assert.deepEqual(await rowOf(page, "#points", "64 threads, spread"), [
      "64 threads, spread",
      ...["64", "2.646 s", "36.28×", "34.83–38.10×", "56.7%", "54.4–59.5%", "6"],
    ]);
    assert.deepEqual((await rowOf(page, "#points", "reference")).slice(3, 5), ["1.000×", "–"]);
    await assertNoHoles(page);
  });

  shows("draws both placements to scale, against the ideal and the fit", openMp, async (page) => {
    const speedup = await readPlot(page, SPEEDUP, true);
    const [compact, spread] = await speedup.lines("curve");
    // One thread and 192 are the same either way, and on both lines.
    assert.deepEqual([compact.length, spread.length], [10, 10]);
    assertNear(compact[6], pointOf(openMp, "64 threads, compact").speedup.value);
    assertNear(spread[6], pointOf(openMp, "64 threads, spread").speedup.value);
    const last = pointOf(openMp, "192 threads");
    assertNear((await speedup.intervalEnds("y1")).at(-1), last.speedup.low);
    assertNear((await speedup.intervalEnds("y2")).at(-1), last.speedup.high);
    const efficiency = await readPlot(page, EFFICIENCY, false);
    const amdahl = 1 / (0.012 + 0.988 / 192);
    for (const [name, value] of Object.entries({ ideal: 192, efficient: 134.4, fit: amdahl })) {
      assertNear((await speedup.lines(name))[0].at(-1), value);
      assertNear((await efficiency.lines(name))[0].at(-1), (100 * value) / 192);
    }
    assertNear((await efficiency.lines("curve"))[1].at(-1), 100 * last.efficiency);
    assertNear((await efficiency.intervalEnds("y1")).at(-1), 100 * last.efficiency_low);
  });

  shows("splits the loss, with gains left of the line", openMp, async (page) => {
    assert.deepEqual(await rowOf(page, "#loss", "4 threads, spread"), [
      "4 threads, spread",
      "−0.8%",
      "",
      "3.0%",
      "4.3%",
      "0.8%",
      "−8.9%",
    ]);
    const bar = '#loss tr:has(a:text-is("4 threads, spread")) .loss-bar';
    assert.deepEqual(await tipsOf(page, `${bar} > :is(span, i)`), [
      "Slowdown −8.9%",
      "",
      "Serial 3.0%",
      "Imbalance 4.3%",
      "Runtime 0.8%",
    ]);
    const [slowdown, , imbalance] = await widthsOf(page, `${bar} span`);
    const { loss } = pointOf(openMp, "4 threads, spread");
    assertNear(imbalance / slowdown, loss.imbalance / -loss.slowdown);
    const zeros = await page
      .locator("#loss .loss-bar i")
      .evaluateAll((all) => all.map((line) => line.getBoundingClientRect().x));
    assert.ok(Math.max(...zeros) - Math.min(...zeros) < 1.5);
    assert.deepEqual(await rowOf(page, "#point-categories", "192 threads"), [
      "192 threads",
      "315.2 s",
      "",
      "21.3%",
      "6.1%",
      "3.0%",
      "69.5%",
    ]);
  });

  shows("shows the explained point, and any other by keyboard", openMp, async (page) => {
    assert.deepEqual(await rowOf(page, "#culprits", "read_mesh"), [
      "read_mesh(char const*) heat · src/mesh.cc:144",
      ...["58.2%", "", "58.2%", "0%", "3.111 s", "1.037 s", "7.9%"],
    ]);
    assert.match(await textOf(page, "#culprits"), /mesh.cc:151\s+parse_cells\s+inlined into read/);
    assert.match(await textOf(page, "#point-checks"), /0 of 3\s+Too few functions use all 192/);
    assert.match(await textOf(page, "#point-loops"), /solver.cc:44.*30\.0% of CPU.*1 division/s);
    assert.equal(await countOf(page, ".hot-loop"), 3);

    await page
      .locator("#loss")
      .getByRole("link", { name: "8 threads, spread", exact: true })
      .focus();
    await page.keyboard.press("Enter");
    assert.match(await textOf(page, "#point-checks"), /^Checks at 8 threads, spread.*all 8 CPUs/s);
    assert.equal(await page.evaluate(() => location.hash), "#point");
    await choosePoint(page, "1 thread");
    assert.equal(await countOf(page, "#culprits"), 0);
    assert.match(await textOf(page, "#points tr.open"), /1 thread reference/);
  });

  shows("puts 192 threads on their cores, and lists their real masks", openMp, async (page) => {
    const counts = [".socket", ".numa-node", ".core", ".cpu", ".taken"].map((part) =>
      countOf(page, `${NODE} ${part}`),
    );
    assert.deepEqual(await Promise.all(counts), [2, 6, 192, 384, 192]);
    await page.locator("#point-placement summary").click();
    assert.equal(await countOf(page, "#point-placement .chips code:visible"), 192);
    await choosePoint(page, "4 threads, spread");
    assert.match(
      await textOf(page, "#point-placement"),
      /4 of 192 cores, 4 of 6 NUMA nodes, 2 of 2/,
    );
    assert.deepEqual(await textsOf(page, `${NODE} .taken`), ["0", "1", "2", "3"]);
    await press(page, "#point-placement", "CPU numbers");
    assert.deepEqual(await textsOf(page, `${NODE} .socket + .socket .taken`), ["96", "144"]);
    assert.deepEqual(await textsOf(page, `${NODE} .core >> nth=1 >> .cpu`), ["1", "193"]);
  });

  shows("keeps a grid of ranks and threads apart", fixtures.hybrid(), async (page) => {
    assert.deepEqual((await legendOf(page)).slice(0, 6), [
      ...["1 thread", "4 threads", "8 threads", "16 threads"].map((text) => `${text} per rank`),
      ...["compact", "spread"],
    ]);
    assert.equal(await countOf(page, `${SPEEDUP} .curve path`), 8);
    await press(page, "#scaling-curves", "16 threads per rank");
    const lines = await (await readPlot(page, SPEEDUP, true)).lines("curve");
    assert.deepEqual(
      lines.map((line) => line.length),
      [4, 4],
    );
    assert.equal(await countOf(page, "#layouts .dots circle"), 4);
    await press(page, "#layouts", "96 CPUs");
    assert.equal(await countOf(page, "#layouts .dots circle"), 6);

    await choosePoint(page, "192 ranks × 1 thread");
    assert.equal((await tipsOf(page, `${NODE} .taken`))[191], "CPU 191 · rank 191 · thread 0");
    await page.locator("#point-placement summary").click();
    await press(page, "#point-placement", "Next");
    const row = await rowOf(page, "#point-placement tbody", "17");
    assert.deepEqual(row.slice(0, 3), ["17", "17", "17 (3 threads)"]);
  });

  shows("says how a race under MPI was run", fixtures.hybrid(), async (page) => {
    for (const section of ["#campaign", "#reproduce"]) {
      const facts = /MPI ranks\s+2\s+Threads per rank\s+4\s+Launcher\s+srun --mpi=pmix/;
      assert.match(await textOf(page, section), facts);
    }
    assert.equal((await textsOf(page, "#race-placement .taken")).join(""), "00001111");
    assert.equal((await rowOf(page, "#threads", "7005"))[1], "1");
    await press(page, "#threads", "1 process");
    assert.equal((await rowOf(page, "#threads", "7000"))[1], "0");
    assert.equal((await rowOf(page, "#threads", "6999"))[1], "–");
    assert.doesNotMatch(await textOf(page, "#threads thead"), /\bio\b/);
  });

  const weak = fixtures.weakMpi();
  shows("reports refused points, and draws the rest of a weak study", weak, async (page) => {
    const speedup = await readPlot(page, SPEEDUP, true);
    assert.equal((await speedup.lines("curve"))[0].length, 5);
    assertNear((await speedup.lines("fit"))[0].at(-1), 125 - 0.35 * 124);
    assert.ok((await legendOf(page)).includes("Gustafson's law, 35.0% serial"));
    assert.deepEqual((await rowOf(page, "#points", "8 ranks")).slice(1, 6), [
      "8",
      "2.380 s",
      "320.0 ms",
      "3,361,345",
      "6.723×",
    ]);
    assert.match((await rowOf(page, "#points", "512 ranks"))[0], /Skipped the node offers 384/);
    assert.match((await rowOf(page, "#points", "Run failed"))[0], /^2 ranks.*exited with 255/);
    await press(page, "#points tr:has(.bad) >> nth=0", "Details");
    assert.match(await textOf(page, "#points .expansion pre"), /must be a cube/);
    await choosePoint(page, "4 ranks × 1 thread, compact · run failed");
    assert.match(await textOf(page, "#point"), /Run failed.*exited with 255.*must be a cube/s);
    assert.match(await textOf(page, "#campaign"), /Launcher\s+The mpirun that fits/);
    await assertNoHoles(page);
  });

  const variants = fixtures.twoVariants();
  shows("draws the variants of one study together, and no other", variants, async (page) => {
    assert.equal(await countOf(page, "#how-it-scales .explanation"), 3);
    assert.deepEqual((await legendOf(page)).slice(0, 2), [BEST, fixtures.OTHER]);
    const times = await readPlot(page, '#scaling-curves svg[aria-label^="Wall time"]', true);
    const starts = (await times.lines("curve")).map((line) => Math.round(line[0]));
    assert.deepEqual(starts, [96, 96, 60, 60]);
    await choosePoint(page, "8 threads, compact");
    await chooseStudy(page, `Study 1 · ${fixtures.OTHER}`);
    assert.match(await textOf(page, "#study"), /4\.80%/);
    assert.equal(await textOf(page, "#point .sentence"), "8 threads, compact");
    await chooseStudy(page, `Study 2 · ${BEST}`);
    assert.equal(await countOf(page, `${SPEEDUP} .curve path`), 1);
    assert.equal(await textOf(page, "#point .sentence"), "125 ranks × 1 thread, compact");
  });

  const grids = fixtures.hybridVariants();
  shows("compares hybrid variants by their best layouts", grids, async (page) => {
    const lines = await (await readPlot(page, SPEEDUP, true)).lines("curve");
    assert.equal(lines.length, 2);
    grids.scaling.forEach(({ points, fastest }, index) =>
      assertNear(lines[index].at(-1), points.find(({ name }) => name === fastest).speedup.value),
    );
    assert.equal(await countOf(page, "#layouts .layouts"), 2);
  });

  shows("starts an ideal at its own reference", fixtures.otherReferences(), async (page) => {
    const ideals = await (await readPlot(page, SPEEDUP, true)).lines("ideal");
    assert.deepEqual(
      ideals.map((line) => [line[0], line.at(-1)].map((value) => value.toFixed(2))),
      [
        ["1.00", "8.00"],
        ["1.00", "4.00"],
      ],
    );
    assert.match(await textOf(page, "#scaling-curves .lead"), /fastmath, against 2 threads/);
  });

  shows("compares layouts that all fill the node in rows", fixtures.fullNode(), async (page) => {
    assert.equal(await countOf(page, "#scaling-curves"), 0);
    assert.equal(await countOf(page, "#layouts .dots circle"), 4);
    await assertNoHoles(page);
  });

  shows("names a program that ignores its threads", fixtures.ignoredThreads(), async (page) => {
    assert.equal(await textOf(page, "#how-it-scales .badge"), "Thread count ignored");
    assert.match(await textOf(page, "#study .ignored"), /At 2 of 3 points.*no notice/);
    assert.equal(await countOf(page, "#scaling svg, #loss, #study .figures"), 0);
    assert.deepEqual(await rowOf(page, "#points", "4 threads"), [
      "4 threads, compact Count ignored it ran 1 thread, though 4 were asked for",
      ...["4", "96.20 s"],
    ]);
    assert.doesNotMatch(await textOf(page, "#scaling"), /fastest|efficien/i);
  });

  shows("leaves ignored points off the curves", fixtures.partlyIgnored(), async (page) => {
    assert.match(await textOf(page, "#study .ignored"), /At 3 of 6 points/);
    const tips = await textsOf(page, `${EFFICIENCY} .tips title`);
    assert.deepEqual(
      tips.map((tip) => tip.split("\n")[1]),
      ["1 rank", "2 ranks", "4 ranks"].map((ranks) => `${ranks} × 1 thread, compact`),
    );
  });

  shows("is plain with two cores", fixtures.twoCores(), async (page) => {
    assert.deepEqual(await textsOf(page, `${SPEEDUP} [aria-label="x-axis tick label"] text`), [
      "1",
      "2",
    ]);
    const [line, ...others] = await (await readPlot(page, SPEEDUP, false)).lines("curve");
    assertNear(line[1], 1.533);
    assert.deepEqual(others, []);
    assert.match(await textOf(page, NODE), /CPU 0\s+thread 0\s+CPU 1\s+thread 1$/);
    assert.equal(await countOf(page, "#scaling .switch, #layouts, #race-placement"), 0);
  });

  shows("marks kinds of core, and needs no profile", fixtures.unprofiled(), async (page) => {
    assert.match(
      await sectionsOf(page),
      / scaling scaling-curves points point point-placement unranked/,
    );
    assert.match(await textOf(page, "#point"), /no profile/);
    assert.deepEqual(await tipsOf(page, `${NODE} .outside`), [
      "CPU 0 · not offered",
      "CPU 1 · not offered",
    ]);
    assert.deepEqual(await textsOf(page, `${NODE} .efficiency b`), [
      "CPU 16",
      "CPU 17",
      "CPU 18",
      "CPU 19",
    ]);
    assert.match(await textOf(page, "#point-placement"), /4 threads on 3 of 8 cores\n/);
    assert.deepEqual((await rowOf(page, "#point-placement tbody", "2-3")).slice(0, 3), [
      "0",
      "2-3",
      "2 3",
    ]);
  });

  const elsewhere = fixtures.openMp();
  elsewhere.campaign.machine.cpus = elsewhere.campaign.machine.cpus.slice(0, 64);
  shows("draws no node that lacks the run's CPUs", elsewhere, async (page) => {
    assert.equal(await countOf(page, NODE), 0);
    assert.equal(await textOf(page, "#point-placement .given code"), "0-191");
  });

  shows(
    "keeps hostile text as text, even on a phone",
    fixtures.hostileScaling(),
    async (page) => {
      for (const selector of ["#study > strong", "#point .sentence", "#points tr.open a"]) {
        assert.equal(await textOf(page, selector), HOSTILE, selector);
      }
      assert.ok((await legendOf(page)).includes(HOSTILE));
      await chooseStudy(page, "__proto__");
      assert.equal(await textOf(page, "#study > strong"), "__proto__");
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );

  for (const name of ["hybrid", "weakMpi"]) {
    const fits = async (page) => {
      assert.equal(await overflow(page), 0);
      await page.setViewportSize({ width: 688, height: 1000 });
      await page.emulateMedia({ media: "print" });
      assert.equal(await overflow(page), 0);
    };
    shows(`fits ${name} on a phone and on a sheet of paper`, fixtures[name](), fits, PHONE);
  }

  shows("has none of this without a study or MPI", profiled(), async (page) => {
    assert.equal(await countOf(page, "#scaling, #how-it-scales, #race-placement"), 0);
    assert.doesNotMatch(await textOf(page, "main"), /Launcher|MPI ranks|\bRank\b/);
  });
});
