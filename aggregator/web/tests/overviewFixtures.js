// An invented overview, of a cluster that no test could start.
const OWNERS = ["alice", "bob", "chen", "dagny"];
const NAMES = ["heat", "lulesh", "ocean-model", "miniqmc", "stencil-3d"];
const cycle = (values, index) => values[index % values.length];
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

function listed(index, day) {
  const name = cycle(NAMES, index);
  const submitted = new Date(Date.UTC(2026, 2, day, 8, index)).toISOString().replace(".000", "");
  const id = `${name}-${submitted.replace(/[-:Z]/g, "").replace("T", "-")}`;
  return { id, name, owner: cycle(OWNERS, index), submitted };
}

function queued(index) {
  const running = index % 4 < 2;
  return {
    ...listed(index, 14),
    state: running ? "RUNNING" : "QUEUED",
    priority: index % 7 === 2 ? -5 : 0,
    admin_priority: index === 1 ? 10 : 0,
    queued_tasks: index % 4,
    running_tasks: running ? 3 : 0,
    waiting: cycle(
      [
        "",
        "its nodes are busy",
        "chen is at the limit of 4 nodes",
        "its 2 nodes are drained; see `qaas nodes`",
      ],
      index,
    ),
    progress: running
      ? { phase: "race", detail: index % 4 ? "" : "round 3, 5 variants left", seconds_left: 754 }
      : { phase: "", detail: "", seconds_left: 60 },
    node_seconds: running ? 312 + index : 0,
  };
}

function node(index) {
  const state = cycle(["BUSY", "BUSY", "IDLE", "BUSY", "OFFLINE"], index);
  const { id, owner } = listed(index, 14);
  const title = owner === "alice" ? "race: round 3" : "";
  const status = {
    name: `n${String(index).padStart(4, "0")}`,
    state,
    note: state === "OFFLINE" ? "last seen 2026-03-14T07:12:09Z" : "",
    node_class: "zen4-2x96",
    cpu_model: "AMD EPYC 9654 96-Core Processor",
    cpus: "0-191",
    cpu_count: 192,
    labels: { rack: `r${Math.floor(index / 40)}`, memory: "768G" },
    compilers: ["gcc", "clang", "aocc"],
    serves: index === 3 ? "the user dagny" : "everybody",
    version: "0.1.0",
    tasks: state === "BUSY" ? [{ campaign: id, owner, title, cpu_count: 192 }] : [],
  };
  return index === 7 ? { ...status, state: "TROUBLED", note: "its `scratch` is nearly full" } : status;
}

function past(index) {
  const [state, summary] = cycle(
    [
      ["FINISHED", "gcc_O3_native is 1.42× as fast as orig (95% interval 1.39–1.45)."],
      ["FAILED", "The baseline does not build.\nmake: *** No rule to make target 'heat'."],
      ["CANCELLED", "It was cancelled; `qaas run` starts afresh."],
    ],
    index,
  );
  return { ...listed(index, 12), owner: "alice", state, summary };
}

export function cluster(size) {
  return {
    user: "alice",
    admin: false,
    version: "0.1.0",
    queue: { campaigns: many(size, queued) },
    nodes: { nodes: many(size, node) },
    past: many(Math.min(size, 200), past).reverse(),
    counters: {
      blob_bytes: "52613349376",
      store_bytes: "1073741824",
      free_disk_bytes: "209715200",
    },
    trouble: "",
    histories: [],
  };
}

/** With two histories, of which the quiet one has this name. */
export function nightly(name) {
  const overview = cluster(3);
  overview.queue.campaigns[0].progress = { phase: "references", detail: "3 of 8 series judged" };
  Object.assign(overview.past[2], { ending: "REGRESSION", summary: "2 of 7 series regressed." });
  const history = { owner: "alice", nights: 10, last_night: "2026-03-12T08:00:00Z" };
  overview.histories = [
    { ...history, number: 3, name, regressions: 0 },
    { ...history, number: 7, name: "heat", regressions: 2 },
  ];
  return overview;
}
