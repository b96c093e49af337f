import { useMemo, useState } from "preact/hooks";
import { Legend, type Swatch } from "../components/Legend";
import { Switch } from "../components/Switch";
import { MARKERS, MarkerSample } from "./markers";
import { LEVEL, measuresFor } from "./measures";
import type { ListedSeries } from "./nights";
import { SeriesPanel } from "./SeriesPanel";

export function SeriesPlots({ all, plotted }: { all: ListedSeries[]; plotted: ListedSeries[] }) {
  const measures = useMemo(() => measuresFor(all), [all]);
  const [measure, choose] = useState(LEVEL);
  const points = plotted.flatMap((series) => series.points);
  const banded = measure === LEVEL && points.some(({ level }) => level?.low !== undefined);
  const markers = MARKERS.filter(({ fits }) => points.some(({ outcome }) => fits(outcome)));
  return (
    <>
      <p class="lead">
        Nights stand side by side, and the line breaks at a gap or a fresh start. Ticks below mark
        a new reference, and a change of machine, compiler, source or flags.{" "}
        <span class="on-screen">Point at a night, or use the arrow keys, for its details.</span>
      </p>
      <Switch
        label="Figure"
        options={measures}
        chosen={measure}
        choose={choose}
        textOf={({ label }) => label}
      />
      <p class="lead">{measure.lead}</p>
      <Legend
        entries={[
          ...markers.map((m): [Swatch, string] => [<MarkerSample marker={m} />, m.label]),
          [{ colour: "var(--interval)" }, banded && "95% interval"],
        ]}
      />
      {plotted.map((series) => (
        <SeriesPanel key={series} series={series} measure={measure} />
      ))}
    </>
  );
}
