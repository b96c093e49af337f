import { Badge } from "../../components/Badge";
import { intervalColumn } from "../../components/columns";
import { Flags } from "../../components/Flags";
import { Sentence } from "../../components/Sentence";
import { SortableTable, type Column } from "../../components/SortableTable";
import { VariantName } from "../../components/VariantName";
import { ABSENT, formatCount, formatInterval, formatSpeedup } from "../../format";
import { effectOf, type Worth } from "../../search";
import { WorthPlot } from "./WorthPlot";

// Caveats stand in the first column, since a phone shows little else without scrolling.
function SettingCell({ setting, file, speedup, problem }: Worth) {
  const effect = speedup && effectOf(speedup);
  return (
    <>
      <strong>
        <Flags line={setting} />
      </strong>{" "}
      {effect === "unproven" && <Badge tone="plain">not shown to matter</Badge>}
      {effect === "hurts" && <Badge tone="warn">better without it</Badge>}
      {file && (
        <div class="detail">
          in <code>{file}</code>
        </div>
      )}
      {speedup && formatInterval(speedup) === ABSENT && (
        <div class="detail">Too few pairs for an interval</div>
      )}
      {problem && (
        <p class="reason">
          <Sentence text={problem} />
        </p>
      )}
    </>
  );
}

const COLUMNS: Column<Worth>[] = [
  { heading: "Setting", class: "name", cell: SettingCell },
  { heading: "Speed-up", class: "number speedup", cell: (w) => formatSpeedup(w.speedup?.value) },
  intervalColumn((w) => w.speedup),
  { heading: "Pairs", class: "number", cell: (w) => formatCount(w.pairs || undefined) },
  {
    heading: "Variant without it",
    class: "without",
    cell: ({ without }) => (without ? <VariantName name={without} /> : ABSENT),
  },
];

export function Worths({ winner, worths }: { winner: string; worths: Worth[] }) {
  return (
    <>
      <p class="lead">
        Each figure comes from fresh pairs of runs of <code>{winner}</code> with and without that
        one setting, so the figures need not multiply to the whole gain. A setting whose 95%
        interval includes 1 is not shown to matter.
      </p>
      <WorthPlot worths={worths} />
      <SortableTable
        label="The winner's settings"
        columns={COLUMNS}
        rows={worths}
        rowClass={({ speedup }) => (speedup ? effectOf(speedup) : "")}
      />
    </>
  );
}
