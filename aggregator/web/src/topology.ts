// A node's CPUs as a tree, and who sits on which.
import { groupedBy } from "./lists";
import type { Cpu, RankRun } from "./report";

export interface Core {
  /** Of a slower kind than the node's fastest. */
  efficiency: boolean;
  cpus: Cpu[];
}

export interface Socket {
  number: number;
  numaNodes: { number: number; cores: Core[] }[];
}

export interface Seat {
  rank: number;
  thread: number;
}

/** A NUMA node that spans sockets is under each of them. */
export function socketsOf(cpus: Cpu[]): Socket[] {
  const fastest = Math.max(...cpus.map((cpu) => cpu.kind));
  const coresOf = (some: Cpu[]) =>
    groupedBy(some, (cpu) => cpu.core).map(([, siblings]) => ({
      efficiency: siblings.every((cpu) => cpu.kind < fastest),
      cpus: siblings,
    }));
  return groupedBy(cpus, (cpu) => cpu.socket).map(([number, ofSocket]) => ({
    number,
    numaNodes: groupedBy(ofSocket, (cpu) => cpu.numa_node).map(([number, ofNode]) => ({
      number,
      cores: coresOf(ofNode),
    })),
  }));
}

/** By the CPU's id. No two threads are given the same. */
export function seatsOf(ranks: RankRun[]): Map<number, Seat> {
  return new Map(
    ranks.flatMap(({ cpus }, rank) => cpus.map((id, thread) => [id, { rank, thread }] as const)),
  );
}
