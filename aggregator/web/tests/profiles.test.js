import assert from "node:assert/strict";
import { describe } from "node:test";
import { countOf, overflow, pageTests, textOf } from "./browser.js";
import { faster, HOSTILE } from "./fixtures.js";
import * as fixtures from "./profileFixtures.js";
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

const { BEST, LONG_NAME } = fixtures;
const RELAX = "relax(Grid&, double)";
const ABRIDGED = "void heat::Stencil<…>::sweep<…>(…)";

const expand = (page, section, row) =>
  page.locator(`${section} tbody tr`).nth(row).getByLabel("Details").click();
const functionsIn = (page, section) => textsOf(page, `${section} td.name .function`);

describe("a campaign's profiles", () => {
  const shows = pageTests();

  shows("explains under the verdict, the best first", fixtures.profiled(), async (page) => {
    assert.match(await sectionsOf(page), /^verdict why speedups .* gains comparison categories /);
    assert.deepEqual(await textsOf(page, "#why strong"), [
      BEST,
      "clang-O3-native-fastmath",
      "gcc-O3-native",
    ]);
    assert.deepEqual(await textsOf(page, ".explanation >> nth=0 >> code"), [
      RELAX,
      ABRIDGED,
      "operator<(Cell const&, Cell const&)",
    ]);
    assert.match(await textOf(page, ".explanation:has(.badge)"), /^clang.*runs other code/s);
    await press(page, "#why", "Show all");
    assert.equal(await countOf(page, ".explanation"), 4);
  });

  shows("draws gains and losses to scale, the rest summed", fixtures.profiled(), async (page) => {
    const chart = "#gains .chart >> nth=0";
    const tips = await textsOf(page, `${chart} >> .gain title`);
    assert.equal(tips[0], `${RELAX}\nheat · src/solver.cc:40\n−0.310 s`);
    assert.deepEqual(tips.slice(-2), ["31 other functions\n−0.003 s", "In all\n−0.547 s"]);
    const gain = await page.locator(`${chart} >> .gain rect >> nth=0`).boundingBox();
    const loss = await page.locator(`${chart} >> .loss rect`).boundingBox();
    assertNear(gain.x + gain.width, loss.x);
    assertNear(loss.width / gain.width, 0.06 / 0.31);
  });

  shows("compares functions, the largest difference first", fixtures.profiled(), async (page) => {
    assert.deepEqual((await functionsIn(page, "#comparison")).slice(0, 2), [RELAX, "exp"]);
    assert.deepEqual((await rowOf(page, "#comparison", "libm.so")).slice(1, 5), [
      "−0.140 s",
      "0.140 s",
      "0.140 s 0 s",
      "0 s −0.140 s",
    ]);
    await press(page, "#comparison", BEST);
    assert.equal((await functionsIn(page, "#comparison"))[1], "gomp_team_barrier_wait_end");
  });

  shows("stacks categories to scale, with their figures", fixtures.profiled(), async (page) => {
    const bar = "#categories .stacked-bar >> nth=0";
    const [whole] = await widthsOf(page, bar);
    assertNear((await widthsOf(page, `${bar} >> [title^=binary]`))[0] / whole, 0.522);
    const math = await rowOf(page, "#categories", "Mathematical");
    assert.deepEqual(math.slice(0, 4), ["math", "7.8%", "11.2%", "0%"]);
    const colours = await page
      .locator(".stacked-bar > span")
      .evaluateAll((all) =>
        all.map((e) => [e.title.split(" ")[0], getComputedStyle(e).background]),
      );
    const distinct = (values) => new Set(values).size;
    assert.deepEqual([distinct(colours.map(String)), distinct(colours.map(([, c]) => c))], [8, 8]);
  });

  shows("never shows an absent metric as 0", fixtures.flawed(), async (page) => {
    const figures = async (name) => (await rowOf(page, "#metrics", name)).slice(1, 4);
    assert.deepEqual(await figures("Meaning"), [
      "orig",
      "clang-O3-native-fastmath partial",
      "gcc-O3 empty",
    ]);
    assert.deepEqual(await figures("IPC"), ["2.310", "–", "–"]);
    assert.deepEqual(await figures("BLAS 1"), ["0%", "0%", "–"]);
    assert.deepEqual(await figures("Perfect balance"), ["1.150×", "1.150×", "–"]);
    assert.match(await textOf(page, "#metrics .more"), /^Not measured: Loops, .*Cycles, .*GFLOPS/);
    assert.equal((await rowOf(page, "#categories", "OpenMP"))[3], "–");
  });

  shows("says when the chosen profile is partial or empty", fixtures.flawed(), async (page) => {
    assert.equal(await countOf(page, "#why, #gains, #comparison"), 0);
    await choose(page, "clang-O3-native-fastmath · partial");
    assert.match(
      await textOf(page, "#sampling"),
      /^Partial profile.*SIGSEGV.*Without the first 500 ms.*1,234 lost.*perf_event/s,
    );
    await choose(page, "gcc-O3 · empty");
    assert.match(await textOf(page, "#sampling"), /^Empty profile.*first sample.*Timer/s);
    assert.equal(await countOf(page, "#profile section"), 0);
  });

  shows("starts at the best, and keeps a filter for another", fixtures.profiled(), async (page) => {
    await search(page, "#functions", "RELAX solver");
    assert.equal((await rowOf(page, "#functions", RELAX))[2], "0.310 s");
    await choose(page, "orig");
    assert.deepEqual(await functionsIn(page, "#functions"), [RELAX]);
    assert.equal((await rowOf(page, "#functions", RELAX))[2], "0.620 s");
  });

  const large = fixtures.profiled({ functions: 10_000, threads: 4000 });
  shows("stays small with 10,000 functions, and reaches all", large, async (page) => {
    for (const table of ["#comparison", "#functions"]) {
      await press(page, table, "Next");
      assert.match(await textOf(page, `${table} .more`), /16–30 of 10,000/);
      await press(page, table, "Function");
      await press(page, table, "Function");
      assert.deepEqual((await functionsIn(page, table)).slice(0, 2), [ABRIDGED, "step_9989(int)"]);
      await search(page, table, "step_7777(");
      assert.deepEqual(await functionsIn(page, table), ["step_7777(int)"]);
      await search(page, table, "allocator");
      assert.deepEqual(await functionsIn(page, table), [ABRIDGED]);
      await search(page, table, "no such thing");
      assert.match(await textOf(page, table), /No function matches/);
      await search(page, table, "");
      assert.equal(await countOf(page, `${table} tbody tr`), 15);
    }
    assert.match(await textOf(page, "#threads .lead"), /busiest 1,000 of 4,000 threads/);
    await search(page, "#threads", "7999");
    assert.deepEqual(await textsOf(page, "#threads td.worker"), ["7999 heat"]);
    assert.equal(await countOf(page, '#threads [aria-label="area"] path'), 8);
    assert.ok((await countOf(page, "*")) < 4000);
  });

  shows("keeps its links in view, clear of their targets", fixtures.profiled(), async (page) => {
    for (const [name, heading] of [
      ["Profile", "#profile h2"],
      ["Checks", "#checks h3"],
    ]) {
      const link = page.getByRole("link", { name, exact: true });
      await link.click();
      const [bar, target] = [await link.boundingBox(), await page.locator(heading).boundingBox()];
      assert.ok(bar.y >= 0 && target.y > bar.y + bar.height && target.y < 200, name);
    }
  });

  const hostile = fixtures.renamed(fixtures.profiled({ threads: 20 }), [
    [RELAX, HOSTILE],
    ["gomp_team_barrier_wait_end", "</script>"],
    ["residual(Grid const&)", "x".repeat(1000)],
    ["src/grid.cc", HOSTILE],
    ["clang-O3-native-fastmath", HOSTILE],
    [BEST, "__proto__"],
    ["orig", "constructor"],
    ["libstencil.so", "__proto__"],
    ["libmesh.so", "constructor"],
  ]);
  hostile.profiles[2].threads[0].categories = { binary: 1 };
  shows(
    "keeps odd names as text, on a phone and on paper",
    hostile,
    async (page) => {
      assert.equal(await page.locator("#why code").first().getAttribute("title"), HOSTILE);
      assert.equal((await textsOf(page, "#gains .gain title"))[0].split("\n")[0], HOSTILE);
      assert.match(
        (await textsOf(page, "#gains text")).join("\n"),
        /^operator<\(…\).*^<\/script>/ms,
      );
      await expand(page, "#functions", 0);
      assert.equal(await textOf(page, "#functions pre"), HOSTILE);
      assert.deepEqual((await rowOf(page, "#categories", "18.9%")).slice(0, 3), [
        "__proto__",
        "18.9%",
        "16.3%",
      ]);
      assert.deepEqual((await rowOf(page, "#threads", "7000")).slice(3, 5), ["100.0%", "0%"]);
      assert.doesNotMatch(await page.locator("main").innerHTML(), /NaN|undefined|native code/);
      assert.equal(await countOf(page, "img"), 0);
      assert.equal(await overflow(page), 0);
      await page.setViewportSize({ width: 688, height: 1000 });
      await page.emulateMedia({ media: "print" });
      assert.equal(await overflow(page), 0);
    },
    PHONE,
  );

  shows("has none of this without profiles", faster(), async (page) => {
    assert.doesNotMatch(await textOf(page, "main"), /profile|sample/i);
    assert.match(await textOf(page, "#machine"), /perf_event_paranoid\s+Not known/);
  });
});

describe("the report of `qaas profile`", () => {
  const shows = pageTests();
  const LEFTOVERS = /verdict|variant|baseline|campaign|rank|margin|exit code|NaN|undefined/i;

  shows("reads as a profile", fixtures.lone(), async (page) => {
    assert.equal(await page.title(), "heat · qaas profile");
    assert.equal(
      await sectionsOf(page),
      "functions categories metrics timeline threads checks libraries compile-options command machine",
    );
    assert.doesNotMatch(await textOf(page, "#page"), LEFTOVERS);
    assert.equal(await countOf(page, "select"), 0);
    assert.match(
      await textOf(page, "#sampling"),
      /--size 400.*8\s+In 1 process.*12,960\s+None lost/s,
    );
    assert.match(
      await textOf(page, "#machine"),
      /znver4.*SMT\s+On.*6\.1\.0.*acpi-cpufreq.*performance.*madvise.*perf_event_paranoid\s+0/s,
    );
  });

  shows("lists functions, and their lines on request", fixtures.lone(), async (page) => {
    assert.equal(
      (await rowOf(page, "#functions", RELAX)).join("|"),
      `${RELAX} heat · src/solver.cc:40|34.44%|0.620 s|binary|0.682 s|8|3.83%|0.077 s`,
    );
    await expand(page, "#functions", 1);
    assert.equal(await textOf(page, ".expansion pre"), LONG_NAME);
    assert.match(await textOf(page, ".hot-lines"), /11\.33%\s+\S+stencil\.h:57.*from Grid::at/s);
    await press(page, "#functions", "Next");
    assert.equal(await countOf(page, ".expansion"), 0);
  });

  const operators = [
    ["operator<(A const&, B const&)", "operator<(…)"],
    ["operator<<(std::ostream&, C<int> const&)", "operator<<(…)"],
    ["operator()(long) const", "operator()(…) const"],
    ["operator->()", "operator->()"],
  ];
  const functions = operators.map(([name]) => ({
    name: `(anonymous namespace)::Box<${"int, ".repeat(30)}int>::${name}`,
  }));
  shows("abridges operators", fixtures.lone({ variant: "heat", functions }), async (page) => {
    assert.deepEqual(
      await functionsIn(page, "#functions"),
      operators.map(([, brief]) => `Box<…>::${brief}`),
    );
  });

  shows("stacks the runtimes on the working threads", fixtures.lone(), async (page) => {
    const [working, inRuntime] = await page
      .locator('#timeline [aria-label="area"] path')
      .evaluateAll((all) =>
        all.map((path) => path.getBBox()).map(({ y, height }) => [y, y + height]),
      );
    const floor = working[1];
    assertNear((floor - inRuntime[1]) / (floor - inRuntime[0]), 1 / 8);
    assert.ok(inRuntime[0] < working[0]);
  });

  shows("gives categories by thread, process and node", fixtures.lone(), async (page) => {
    const bars = await widthsOf(page, "#threads .stacked-bar");
    assertNear(bars[7] / bars[0], 0.825);
    await expand(page, "#threads", 1);
    assert.match(await textOf(page, "#threads .expansion"), /io 0\.6%.*CPUs 1/s);
    for (const [level, label] of [
      ["1 process", "7000 heat · 8 threads"],
      ["1 node", "node17"],
    ]) {
      await press(page, "#threads", level);
      assert.deepEqual((await rowOf(page, "#threads", label)).slice(1, 4), [
        "12.960 s",
        "",
        "52.2%",
      ]);
    }
  });

  shows("tells checks, libraries and options apart", fixtures.lone(), async (page) => {
    const marks = await textsOf(page, "#checks .badge");
    assert.deepEqual(marks, ["0 of 4", "2.97 of 3", "Advice", "Not judged", "3 of 3"]);
    assert.match(await textOf(page, "#checks li >> nth=0"), /1\.8 s long.*Run for 10 s/s);
    assert.match((await rowOf(page, "#libraries", "libgomp"))[0], /truncated/);
    assert.equal((await rowOf(page, "#libraries", "libz"))[1], "not seen");
    assert.deepEqual(await textsOf(page, "td.missing"), ["-march ", "Nothing", "Not known", "-g "]);
    assert.match(
      await textOf(page, "#compile-options"),
      /not recorded.*without debug information/s,
    );
    await expand(page, "#compile-options", 1);
    assert.match(await textOf(page, "#compile-options .expansion"), /-mfeature59/);
  });

  shows("says why it is empty", fixtures.lone(fixtures.emptyProfile("true")), async (page) => {
    assert.equal(await sectionsOf(page), "metrics command machine");
    assert.match(await textOf(page, "#sampling"), /^Empty profile.*before the first sample/s);
    assert.doesNotMatch(await textOf(page, "#page"), LEFTOVERS);
  });
});
