import { useMemo, useState } from "preact/hooks";
import { formatCount } from "../../format";
import type { Instruction, Loop } from "../../loop";
import { ListingPane, type Mark } from "./ListingPane";
import { assemblyRows, sourceRows } from "./listingRows";

function ListingLegend({ instructions }: { instructions: Instruction[] }) {
  const entries = [
    [<span class="swatch colour heat" />, "Share of all CPU time"],
    instructions.some((one) => one.packed) && <code class="packed">packed</code>,
    instructions.some((one) => one.off_path) && (
      <code class="off-path">off the estimated path</code>
    ),
    instructions.some((one) => one.inlined) && <code class="inlined">inlined function</code>,
    instructions.slice(1).some((one) => one.after_gap) && <span class="gap-sample">gap</span>,
    instructions.some((one) => one.line) && (
      <span class="on-screen">Point at a row, or click and use ↑ ↓, to mark its line in both.</span>
    ),
  ];
  return <ul class="legend">{entries.map((entry) => entry && <li>{entry}</li>)}</ul>;
}

/** A loop's source beside its assembly. */
export function Listing({ loop }: { loop: Loop }) {
  const { lines, instructions, instruction_count, source_problem } = loop;
  const [pointed, point] = useState<Mark>();
  const [focused, focus] = useState<Mark>();
  const source = useMemo(() => sourceRows(lines), [lines]);
  const assembly = useMemo(() => assemblyRows(instructions), [instructions]);
  if (source.length + assembly.length === 0) {
    return <p class="loop-part muted">Source and assembly are kept only for the hottest loops.</p>;
  }
  const marks = { pointed, focused, point, focus };
  return (
    <div class="loop-part">
      <div class={lines.some((line) => line.text) ? "listing" : "listing without-source"}>
        <div class="source">
          <h4>Source</h4>
          {(source_problem || source.length === 0) && (
            <p class="detail">No source text{source_problem && `: ${source_problem}`}.</p>
          )}
          {source.length > 0 && <ListingPane label="Source" rows={source} {...marks} />}
        </div>
        <div class="assembly">
          <h4>
            Assembly{" "}
            {instructions.length < instruction_count && (
              <span class="detail">
                {formatCount(instructions.length)} of {formatCount(instruction_count)} instructions
              </span>
            )}
          </h4>
          {assembly.length > 0 && <ListingPane label="Assembly" rows={assembly} {...marks} />}
        </div>
      </div>
      <ListingLegend instructions={instructions} />
    </div>
  );
}
