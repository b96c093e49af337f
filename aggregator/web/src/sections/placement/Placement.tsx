import { distinct } from "../../lists";
import type { Machine, RankRun } from "../../report";
import { seatsOf } from "../../topology";
import { NodePicture } from "./NodePicture";
import { RankTable } from "./RankTable";

/** With few threads, their masks start open. */
const MOST_OPEN_THREADS = 8;

interface Props {
  machine?: Machine;
  ranks: RankRun[];
  mpi: boolean;
}

/** Where one run's threads were put, and the masks that they really had. */
export function Placement({ machine, ranks, mpi }: Props) {
  const cpus = machine?.cpus ?? [];
  const nodes = distinct(ranks.map(({ node }) => node));
  // Ranks go to nodes in blocks, so these keep their numbers.
  const seats = seatsOf(ranks.filter(({ node }) => node === nodes[0]));
  // A run on another node may have had CPUs that this one lacks.
  const drawable = seats.size > 0 && cpus.filter(({ id }) => seats.has(id)).length === seats.size;
  return (
    <>
      {drawable && nodes.length > 1 && (
        <p class="lead">
          The first of {nodes.length} nodes, {nodes[0]}:
        </p>
      )}
      {drawable && <NodePicture cpus={cpus} seats={seats} mpi={mpi} />}
      <details class="masks" open={!drawable || seats.size <= MOST_OPEN_THREADS}>
        <summary>The masks that the threads really had</summary>
        <p class="lead">
          A mask lists the CPUs that a thread may run on. These were read when the most threads were
          seen, and include those of shells{mpi && " and of MPI's helper threads"}.
        </p>
        <RankTable ranks={ranks} mpi={mpi} />
      </details>
    </>
  );
}
