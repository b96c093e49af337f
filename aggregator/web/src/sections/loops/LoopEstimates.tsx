import { BarList } from "../../components/BarList";
import { formatCycles, formatLoopSpeedup } from "../../format";
import type { Bounds, Loop } from "../../loop";
import { WHAT_IFS } from "../../loopTerms";

function CycleBounds({ bounds }: { bounds: Bounds }) {
  const named: [string, number][] = [
    ["Front end", bounds.front_end],
    ["Busiest ports", bounds.ports],
    ["Dependence", bounds.loop_carried],
  ];
  if (bounds.scheduling !== undefined) named.push(["Scheduling", bounds.scheduling]);
  const most = Math.max(...named.map(([, cycles]) => cycles));
  const bars = named.map(([label, cycles]) => ({
    label,
    length: most && cycles / most,
    figure: formatCycles(cycles),
    strong: cycles === most,
  }));
  return (
    <div class="estimates bounds">
      <h4>Bounds, in cycles an iteration</h4>
      <BarList bars={bars} />
    </div>
  );
}

function WhatIfs({ speedups }: { speedups: NonNullable<Loop["what_if"]> }) {
  const most = Math.max(...Object.values(speedups), 2);
  const bars = WHAT_IFS.map(({ key, name, change }) => ({
    label: name,
    tip: change,
    length: ((speedups[key] ?? 1) - 1) / (most - 1),
    figure: formatLoopSpeedup(speedups[key]),
    strong: (speedups[key] ?? 1) > 1,
  }));
  return (
    <div class="estimates what-ifs">
      <h4>What-ifs, for this loop alone</h4>
      <BarList bars={bars} />
    </div>
  );
}

/** What the model of the CPU says about a loop. */
export function LoopEstimates({ loop: { bounds, what_if } }: { loop: Loop }) {
  return (
    <>
      {bounds && <CycleBounds bounds={bounds} />}
      {what_if && <WhatIfs speedups={what_if} />}
    </>
  );
}
