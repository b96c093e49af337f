import { useContext, useState } from "preact/hooks";
import { Switch } from "../../components/Switch";
import { VariantName } from "../../components/VariantName";
import { LinksContext } from "../../links";
import { chunked } from "../../lists";
import type { Mean, Program, Sweep } from "../../sweep";
import { Cell, MeanCell } from "./cells";
import { SPEEDUP, viewsFor, type SweepView } from "./views";

const MOST_COLUMNS_ON_PAPER = 8;

function Table({ programs, means, view }: { programs: Program[]; means: Mean[]; view: SweepView }) {
  const { toProgram } = useContext(LinksContext);
  return (
    <table class="matrix">
      <thead>
        <tr>
          <th scope="col">Program</th>
          {means.map(({ variant }) => (
            <th scope="col">
              <VariantName name={variant} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {programs.map((program) => (
          <tr>
            <th scope="row">{toProgram(program)}</th>
            {Object.keys(program.cells).length > 0 ? (
              means.map(({ variant }) => <Cell program={program} variant={variant} view={view} />)
            ) : (
              <td class="muted no-results" colSpan={means.length}>
                No results
              </td>
            )}
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row">
            Geometric mean <div class="detail">{view.meanDetail}</div>
          </th>
          {means.map((mean) => (
            <MeanCell mean={mean} view={view} />
          ))}
        </tr>
      </tfoot>
    </table>
  );
}

/** Programs by variants. Paper cannot scroll, so there it comes in slices. */
export function Matrix({ sweep: { programs, means } }: { sweep: Sweep }) {
  const [view, choose] = useState(SPEEDUP);
  const views = viewsFor(programs.flatMap(({ cells }) => Object.values(cells)));
  const wide = means.length > MOST_COLUMNS_ON_PAPER;
  return (
    <>
      <p class="lead">
        Variants stand best first. The means are over the programs that have a verdict.
      </p>
      <Switch
        label="Figure"
        options={views}
        chosen={view}
        choose={choose}
        textOf={(v) => v.label}
      />
      <p class="lead">{view.lead}</p>
      <div
        class={`panel scrolls matrix-frame ${wide ? "wide on-screen" : ""}`}
        role="group"
        aria-label="Programs by variants"
        tabIndex={0}
      >
        <Table programs={programs} means={means} view={view} />
      </div>
      {wide &&
        chunked(means, MOST_COLUMNS_ON_PAPER).map((slice) => (
          <div class="panel matrix-slice on-paper">
            <Table programs={programs} means={slice} view={view} />
          </div>
        ))}
    </>
  );
}
