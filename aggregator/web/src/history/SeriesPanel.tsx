import { useCallback, useMemo, useState } from "preact/hooks";
import { Chart } from "../components/Chart";
import { counted, dotted, formatShare } from "../format";
import { drawSeries } from "./drawSeries";
import { axisOf, type Measure } from "./measures";
import { NightDetail } from "./NightDetail";
import { NightList } from "./NightList";
import { NightPicker } from "./NightPicker";
import { nightsOf, type ListedSeries } from "./nights";

export function SeriesPanel({ series, measure }: { series: ListedSeries; measure: Measure }) {
  const { title, program, node_class, cpu_model, threshold, points } = series;
  const nights = useMemo(() => nightsOf(points), [points]);
  const [index, pick] = useState(nights.length - 1);
  const [listed, setListed] = useState(false);
  const draw = useCallback(
    (width: number) => drawSeries(series, nights, measure, width),
    [series, nights, measure],
  );
  const night = nights[index];
  if (!night) return null;
  return (
    <article class="panel chart series-panel" aria-label={title}>
      <h3>{title}</h3>
      <p class="detail">{dotted([node_class, cpu_model, `threshold ${formatShare(threshold)}`])}</p>
      <p class="detail axis-label">{axisOf(measure, series)}</p>
      <NightPicker count={nights.length} night={night} pick={pick}>
        <Chart draw={draw} />
      </NightPicker>
      <NightDetail night={night} program={program} />
      {nights.length > 1 && (
        <p class="more">
          <button type="button" aria-expanded={listed} onClick={() => setListed(!listed)}>
            {listed ? "Hide the list" : `List all ${counted(nights.length, "night")}`}
          </button>
        </p>
      )}
      {listed && <NightList nights={nights} program={program} />}
    </article>
  );
}
