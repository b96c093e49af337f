// What was measured, and on what.
import type { ComponentChildren } from "preact";
import { Facts } from "../components/Facts";
import * as format from "../format";
import type { Campaign, Machine } from "../report";

const UNKNOWN = <span class="muted">Not known</span>;
const code = (text: string) => text && <code>{text}</code>;
const lines = (texts: string[]) => texts.length > 0 && texts.map((text) => <div>{text}</div>);
const listed = (parts: (string | number | false)[]) => parts.filter(Boolean).join(", ");

function softwareOf({ software }: Campaign): string {
  const versions = Object.entries(software).map((entry) => entry.join(" "));
  return listed(versions.sort());
}

/** How each run of the race was started. */
export function runFacts(campaign: Campaign): [string, ComponentChildren][] {
  const { run_command, ranks, nodes, threads, launcher } = campaign;
  return [
    ["Run", code(run_command)],
    ["MPI ranks", ranks],
    ["Nodes", nodes],
    [ranks ? "Threads per rank" : "Threads", threads],
    ["Launcher", code(launcher) || (ranks && "The mpirun that fits the program")],
  ];
}

export function CampaignFacts({ campaign }: { campaign: Campaign }) {
  const { metrics, run_count, seconds, noise } = campaign;
  return (
    <Facts
      facts={[
        ["Id", code(campaign.id)],
        ["Source", code(campaign.source)],
        ["Revision", code(campaign.source_revision)],
        ["Build", code(campaign.build_command)],
        ["Workload", campaign.workload],
        ...runFacts(campaign),
        ["Checks", lines(campaign.checks) || "The exit code alone: output was not compared"],
        [
          "Metric",
          lines(metrics.map((m) => `${format.metricLabel(m)}, ${format.direction(m)}`)) ||
            "Wall time",
        ],
        ["Baseline", campaign.baseline],
        ["Margin", `${format.formatShare(campaign.margin)}: smaller differences are ties`],
        ["Noise", noise !== undefined && `${format.formatShare(noise)} from run to run`],
        [
          "Effort",
          listed([
            run_count && format.counted(run_count, "run"),
            seconds !== undefined && format.formatDuration(seconds),
          ]),
        ],
        ["Seed", campaign.seed],
        ["Software", softwareOf(campaign)],
      ]}
    />
  );
}

/** What `qaas profile` has in place of a campaign. */
export function CommandFacts({ campaign }: { campaign: Campaign }) {
  return (
    <Facts
      facts={[
        ["Command", code(campaign.run_command)],
        ["Id", code(campaign.id)],
        ["Software", softwareOf(campaign)],
      ]}
    />
  );
}

function smtOf({ cores, hardware_threads }: Machine) {
  if (!cores || !hardware_threads) return UNKNOWN;
  return hardware_threads > cores ? "On" : "Off";
}

export function MachineFacts({ machine }: { machine: Machine }) {
  const some = (count: number, noun: string) => count && format.counted(count, noun);
  return (
    <Facts
      facts={[
        ["Host", machine.host],
        ["Processor", listed([machine.cpu_model, machine.architecture])],
        ["Micro-architecture", machine.micro_architecture || UNKNOWN],
        [
          "Topology",
          listed([
            some(machine.sockets, "socket"),
            some(machine.numa_nodes, "NUMA node"),
            some(machine.cores, "core"),
            some(machine.hardware_threads, "hardware thread"),
          ]),
        ],
        ["SMT", smtOf(machine)],
        ["CPUs offered", machine.offered_cpus],
        [
          "Caches",
          listed(
            machine.caches.map((c) => `${c.name} ${c.count} × ${format.formatBytes(c.bytes)}`),
          ),
        ],
        ["Memory", Number(machine.memory_bytes) && format.formatBytes(machine.memory_bytes)],
        ["Instruction sets", machine.instruction_sets.join(" ")],
        ["System", machine.operating_system],
        ["Kernel", machine.kernel],
        ["Frequency driver", machine.frequency_driver || UNKNOWN],
        ["Frequency governor", machine.frequency_governor || UNKNOWN],
        ["Huge pages", machine.huge_pages || UNKNOWN],
        ["perf_event_paranoid", machine.perf_event_paranoid?.toString() ?? UNKNOWN],
      ]}
    />
  );
}
