import { useState } from "preact/hooks";
import type { Category } from "../../categories";
import { Switch } from "../../components/Switch";
import { counted, dotted, formatSampledSeconds as seconds } from "../../format";
import type { Profile, ThreadProfile } from "../../profile";
import { WorkerTable, type Level } from "./WorkerTable";

function lifeOf({ start_seconds, lifetime_seconds, runtime_seconds, cpus }: ThreadProfile) {
  return dotted([
    `Started at ${seconds(start_seconds)}`,
    `lived ${seconds(lifetime_seconds)}`,
    `${seconds(runtime_seconds)} in runtimes`,
    cpus && `seen on CPUs ${cpus}`,
  ]);
}

function levelsOf({ nodes, processes, threads, process_count, thread_count }: Profile): Level[] {
  return [
    {
      noun: "node",
      plural: "nodes",
      count: nodes.length,
      workers: nodes.map((node) => ({ ...node, label: node.name, detail: "" })),
    },
    {
      noun: "process",
      plural: "processes",
      count: process_count,
      workers: processes.map((p) => ({
        ...p,
        label: String(p.pid),
        detail: dotted([p.name, counted(p.thread_count, "thread"), nodes.length > 1 && p.node]),
      })),
    },
    {
      noun: "thread",
      plural: "threads",
      count: thread_count,
      workers: threads.map((t) => ({
        ...t,
        label: String(t.tid),
        detail: dotted([t.name, process_count > 1 && `in ${t.pid}`, nodes.length > 1 && t.node]),
        more: lifeOf(t),
      })),
    },
  ].filter((level) => level.workers.length > 0);
}

/** Categories by node, process or thread, as the reader chooses. */
export function Workers({ profile, categories }: { profile: Profile; categories: Category[] }) {
  const [noun, choose] = useState<string>();
  const levels = levelsOf(profile);
  const chosen = levels.find((level) => level.noun === noun) ?? levels.at(-1);
  if (!chosen) return null;
  return (
    <>
      <Switch
        label="Level"
        options={levels}
        chosen={chosen}
        choose={(level) => choose(level.noun)}
        textOf={(level) => counted(level.count, level.noun, level.plural)}
      />
      <WorkerTable
        key={`${chosen.noun} ${profile.variant}`}
        level={chosen}
        categories={categories}
      />
    </>
  );
}
