import { useState } from "preact/hooks";
import { Legend } from "../../components/Legend";
import { Switch } from "../../components/Switch";
import { counted, dotted } from "../../format";
import { distinct } from "../../lists";
import type { Cpu } from "../../report";
import { socketsOf, type Core, type Seat } from "../../topology";

const RANK_COLOURS = 5;
/** Up to here, a CPU has room for words. */
const MOST_ROOMY_CPUS = 32;

type Numbering = "Rank" | "Thread" | "CPU";

interface Props {
  cpus: Cpu[];
  seats: Map<number, Seat>;
  mpi: boolean;
}

interface Drawing extends Props {
  /** Without one, a CPU shows all three. */
  numbering?: Numbering;
  /** Ranks of one thread need no colours to show where they end. */
  colourful: boolean;
}

function CpuBox({ cpu, core, drawing }: { cpu: Cpu; core: Core; drawing: Drawing }) {
  const { seats, mpi, numbering, colourful } = drawing;
  const seat = seats.get(cpu.id);
  const use = seat
    ? [...(mpi ? [`rank ${seat.rank}`] : []), `thread ${seat.thread}`]
    : [cpu.offered ? "unused" : "not offered"];
  const numbers = { Rank: seat?.rank, Thread: seat?.thread, CPU: cpu.id };
  const colour = seat && `var(--rank-${colourful ? seat.rank % RANK_COLOURS : 0})`;
  return (
    <div
      class={`cpu ${seat ? "taken" : cpu.offered ? "free" : "outside"}`}
      style={{ background: colour }}
      title={dotted([`CPU ${cpu.id}`, core.efficiency && "efficiency core", ...use])}
    >
      {numbering
        ? numbers[numbering]
        : [<b>CPU {cpu.id}</b>, use.map((text) => <span>{text}</span>)]}
    </div>
  );
}

function CoreBox({ core, drawing }: { core: Core; drawing: Drawing }) {
  return (
    <div class={core.efficiency ? "core efficiency" : "core"}>
      {core.cpus.map((cpu) => (
        <CpuBox {...{ cpu, core, drawing }} />
      ))}
    </div>
  );
}

function usageOf({ cpus, seats }: Props): string {
  const taken = cpus.filter((cpu) => seats.has(cpu.id));
  const part = (noun: string, keyOf: (cpu: Cpu) => number) => {
    const all = distinct(cpus.map(keyOf)).length;
    const used = `${distinct(taken.map(keyOf)).length} of ${counted(all, noun)}`;
    return all > 1 || noun === "core" ? [used] : [];
  };
  const where = [
    ...part("core", (cpu) => cpu.core),
    ...part("NUMA node", (cpu) => cpu.numa_node),
    ...part("socket", (cpu) => cpu.socket),
  ];
  return `${counted(taken.length, "thread")} on ${where.join(", ")}`;
}

/** Sockets, NUMA nodes, cores and hardware threads, with the threads that were put on them. */
export function NodePicture(props: Props) {
  const { cpus, seats, mpi } = props;
  const numberings: Numbering[] = mpi ? ["Rank", "Thread", "CPU"] : ["Thread", "CPU"];
  const [wanted, choose] = useState<Numbering>();
  const chosen = numberings.find((one) => one === wanted) ?? (mpi ? "Rank" : "Thread");
  const roomy = cpus.length <= MOST_ROOMY_CPUS;
  const some = (holds: (seat: Seat) => boolean) => [...seats.values()].some(holds);
  const colourful = some((seat) => seat.rank > 0) && some((seat) => seat.thread > 0);
  const drawing = { ...props, colourful, numbering: roomy ? undefined : chosen };
  const sockets = socketsOf(cpus);
  const cores = sockets.flatMap((socket) => socket.numaNodes).flatMap((node) => node.cores);
  const idle = cpus.filter((cpu) => !seats.has(cpu.id));
  const usage = usageOf(props);
  return (
    <div class="panel chart">
      <div class="toolbar">
        <p class="usage">{usage}</p>
        {!roomy && (
          <Switch
            label="Numbers in the picture"
            options={numberings}
            chosen={chosen}
            choose={choose}
            textOf={(one) => `${one} numbers`}
          />
        )}
      </div>
      <Legend
        entries={[
          [
            { colour: "var(--rank-0)" },
            colourful ? "In use; the colour changes with the rank" : "In use",
          ],
          [<span class="swatch cpu free" />, idle.some((cpu) => cpu.offered) && "Unused"],
          [
            <span class="swatch cpu outside" />,
            idle.some((cpu) => !cpu.offered) && "Not offered: outside the agent's mask",
          ],
          [
            <span class="swatch core" />,
            cores.some((core) => core.cpus.length > 1) && "A core with its hardware threads",
          ],
          [
            <span class="swatch core efficiency" />,
            cores.some((core) => core.efficiency) && "Efficiency core",
          ],
        ]}
      />
      <div class={roomy ? "node roomy" : "node"} role="img" aria-label={usage}>
        {sockets.map(({ number, numaNodes }) => (
          <div class="socket">
            <p>Socket {number}</p>
            {numaNodes.map(({ number, cores }) => (
              <div class="numa-node">
                <p>NUMA node {number}</p>
                <div class="cores">
                  {cores.map((core) => (
                    <CoreBox core={core} drawing={drawing} />
                  ))}
                </div>
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
