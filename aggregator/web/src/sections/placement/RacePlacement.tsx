import { findVariant } from "../../ranking";
import type { Report } from "../../report";
import { Placement } from "./Placement";

/** From the best variant's last run, where that had more than one CPU. */
export function RacePlacement({ report }: { report: Report }) {
  const { campaign, verdict } = report;
  const variant = findVariant(report, verdict?.best ?? campaign.baseline);
  const run = variant?.runs.filter(({ rank_runs }) => rank_runs.length > 0).at(-1);
  if (!variant || !run || run.rank_runs.flatMap((rank) => rank.cpus).length < 2) return null;
  return (
    <div id="race-placement">
      <h3>Placement in the race</h3>
      <p class="lead">
        The CPUs that <code>{variant.name}</code> was given in round {run.round}
        {run.node && `, on ${run.node}`}.
      </p>
      <Placement
        machine={campaign.machine}
        ranks={run.rank_runs}
        mpi={campaign.ranks !== undefined}
      />
    </div>
  );
}
