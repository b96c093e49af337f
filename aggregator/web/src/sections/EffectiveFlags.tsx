import { useState } from "preact/hooks";
import { Select } from "../components/Select";
import { counted } from "../format";
import type { FlagGroup, Report, Variant } from "../report";
import { shellQuote } from "../shell";

const STEPS = new Map([
  ["c", "C"],
  ["cxx", "C++"],
  ["fortran", "Fortran"],
  ["link", "Link"],
]);

function Group({ group }: { group: FlagGroup }) {
  const { step, compiler, flags, removed, files, file_count } = group;
  const unnamed = file_count - files.length;
  return (
    <div class="flag-group">
      <p>
        <strong>{STEPS.get(step) ?? step}</strong>{" "}
        <span class="muted">
          {compiler}
          {step !== "link" && file_count > 0 && ` · ${counted(file_count, "file")}`}
        </span>
      </p>
      <p class="chips">
        {flags.map((flag) => [<code>{shellQuote(flag)}</code>, " "])}
        {flags.length === 0 && <span class="muted">No flags</span>}
      </p>
      {removed.length > 0 && (
        <p class="chips">
          <span class="detail">Removed from the project's: </span>
          {removed.map((flag) => [<del>{shellQuote(flag)}</del>, " "])}
        </p>
      )}
      {files.length > 0 && (
        <p class="detail">
          {files.join(", ")}
          {unnamed > 0 && ` and ${unnamed} more`}
        </p>
      )}
    </div>
  );
}

function FlagPanel(props: { label: string; variants: Variant[]; first: Variant }) {
  const [chosen, choose] = useState(props.first);
  return (
    <div class="panel flag-panel">
      <Select
        label={props.label}
        options={props.variants}
        chosen={chosen}
        choose={choose}
        textOf={(variant) => variant.name}
      />
      {chosen.effective_flags.map((group) => (
        <Group group={group} />
      ))}
    </div>
  );
}

export function EffectiveFlags({ report }: { report: Report }) {
  const built = report.variants.filter((variant) => variant.effective_flags.length > 0);
  const against = report.blame?.good ?? report.campaign.baseline;
  const baseline = built.find((variant) => variant.name === against);
  const others = built.filter((variant) => variant !== baseline);
  const other = others.find((variant) => variant.name === report.verdict?.challenger) ?? others[0];
  return (
    <>
      <p class="lead">
        What the compilers really received, without include paths, warnings, inputs and outputs.
      </p>
      <div class="side-by-side">
        {other && <FlagPanel label="Variant" variants={built} first={other} />}
        {baseline && <FlagPanel label="Compared with" variants={built} first={baseline} />}
      </div>
    </>
  );
}
