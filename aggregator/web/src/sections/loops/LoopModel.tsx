import { Notes } from "../../components/Notes";
import { counted } from "../../format";
import type { LoopSummary } from "../../loop";

/** What the loops' figures rest on, and how far they can be trusted. */
export function LoopModel({ summary }: { summary: LoopSummary }) {
  const { loop_count, cpu, notes } = summary;
  return (
    <div class="loop-model">
      <p>
        Samples fell in {counted(loop_count, "loop")} of user code.
        {cpu?.name && (
          <>
            {" "}
            Cycles are estimated with LLVM's model of <code>{cpu.name}</code>
            {cpu.vector_bits > 0 && `, for vectors of up to ${cpu.vector_bits} bits`}.{" "}
            <strong>What-ifs are upper bounds that assume all data is in the L1 cache.</strong>
          </>
        )}
      </p>
      <Notes notes={cpu?.note ? [cpu.note, ...notes] : notes} />
    </div>
  );
}
