import { StepPlot } from "../../components/StepPlot";
import { formatPeriod } from "../../format";
import type { Timeline } from "../../profile";

export function TimelinePlot({ timeline }: { timeline: Timeline }) {
  const { step_seconds, working, in_runtime } = timeline;
  return (
    <>
      <p class="lead">
        The mean number of running threads, in steps of {formatPeriod(step_seconds)}. Those that
        sleep are not counted.
      </p>
      <StepPlot
        description="Running threads over time"
        layers={[
          { label: "Working", colour: "var(--category-binary)", values: working },
          {
            label: "In an MPI, OpenMP, TBB or pthread runtime",
            colour: "var(--category-omp)",
            values: in_runtime,
          },
        ]}
        step={step_seconds}
        xLabel="Time since the profile's start (s)"
        yLabel="Threads"
      />
    </>
  );
}
