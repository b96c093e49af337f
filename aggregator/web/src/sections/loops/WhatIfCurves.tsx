import { dot, line, plot } from "@observablehq/plot";
import { ticksOf } from "../../axis";
import { bottomAxis, leftAxis } from "../../components/axes";
import { Chart, PLOT_STYLE } from "../../components/Chart";
import { counted, formatCount, formatSpeedup, formatSpeedupTick } from "../../format";
import { WHAT_IFS } from "../../loopTerms";
import type { Profile } from "../../profile";

/** Curves often coincide, and paper may have no colour. */
const DASHES = ["2 4", "8 4", "none", "12 4 2 4", "4 3"];
const LEAST_TOP = 1.01;

export function curvesOf({ metrics }: Profile) {
  return WHAT_IFS.flatMap((whatIf, index) => {
    const potential = metrics?.potential?.[whatIf.key];
    const pen = { stroke: `var(--curve-${index})`, strokeDasharray: DASHES[index] };
    return potential ? { ...whatIf, ...potential, pen } : [];
  });
}

type Curve = ReturnType<typeof curvesOf>[number];

function marksOf({ key, name, cumulative, loops_for_80_percent, pen }: Curve) {
  const points = [1, ...cumulative].map((y, x) => ({ x, y }));
  const enough = points.filter(({ x }) => x > 0 && x === loops_for_80_percent);
  const at = { x: "x", y: "y" };
  return [
    line(points, { ...at, ...pen, strokeWidth: 2, className: `curve-${key}` }),
    dot(enough, { ...at, r: 5, fill: pen.stroke, stroke: "var(--panel)", className: "enough" }),
    dot(points.slice(1), {
      ...at,
      r: 6,
      fill: "transparent",
      title: ({ x, y }: { x: number; y: number }) =>
        `${name}: ${formatSpeedup(y)} with ${counted(x, "loop")}`,
    }),
  ];
}

function draw(curves: Curve[], width: number) {
  const end = Math.max(1, ...curves.map(({ cumulative }) => cumulative.length));
  const top = Math.max(LEAST_TOP, ...curves.flatMap(({ cumulative }) => cumulative));
  const speedups = ticksOf([1, top], false, 6);
  const counts = [0, 1, 2, 3, 5, 10, 20, 50, 100].filter((count) => count <= end);
  return plot({
    width,
    height: 290,
    marginTop: 28,
    marginLeft: 52,
    marginRight: 12,
    marginBottom: 44,
    ariaLabel: "The program's speed-up by the number of loops changed",
    style: PLOT_STYLE,
    // The first few loops bring most of the gain, so they get most of the room.
    x: { type: "symlog", domain: [0, end] },
    y: { domain: [1, top] },
    marks: [
      leftAxis("Speed-up of the program", speedups, formatSpeedupTick),
      bottomAxis("Loops changed, largest gain first", counts),
      ...curves.map(marksOf),
    ],
  });
}

function CurveRow({ curve }: { curve: Curve }) {
  const { name, change, speedup, loops_for_80_percent, pen } = curve;
  return (
    <tr>
      <td class="name">
        <svg width="28" height="8" aria-hidden="true">
          <path d="M0 4H28" stroke-width="2" style={pen} />
        </svg>{" "}
        {name}
        <div class="detail">{change}</div>
      </td>
      <td class="number">{formatSpeedup(speedup)}</td>
      <td class="number">{formatCount(loops_for_80_percent)}</td>
    </tr>
  );
}

export function WhatIfCurves({ curves }: { curves: Curve[] }) {
  return (
    <>
      <p class="lead">
        The whole program's speed-up as more and more loops are changed. A dot marks the loop with
        which 80% of the gain is reached.
      </p>
      <div class="panel chart curves">
        {curves.some(({ cumulative }) => cumulative.length > 0) && (
          <Chart draw={(width) => draw(curves, width)} />
        )}
        <table>
          <thead>
            <tr>
              <th scope="col">What-if</th>
              <th scope="col" class="number wraps">
                All loops
              </th>
              <th scope="col" class="number wraps">
                Loops for&nbsp;80%
              </th>
            </tr>
          </thead>
          <tbody>
            {curves.map((curve) => (
              <CurveRow curve={curve} />
            ))}
          </tbody>
        </table>
      </div>
    </>
  );
}
