import { Badge, type Tone } from "../components/Badge";
import type { Column } from "../components/SortableTable";
import type { CampaignState, NodeState } from "./overview";

type State = CampaignState | NodeState;

/** In the order of a sorted table: what needs an eye comes first. */
const TONES: Record<State, Tone> = {
  RUNNING: "info",
  QUEUED: "plain",
  FAILED: "bad",
  STOPPED: "warn",
  CANCELLED: "plain",
  FINISHED: "good",
  TROUBLED: "bad",
  DRAINING: "warn",
  BUSY: "info",
  IDLE: "good",
  DRAINED: "warn",
  OFFLINE: "plain",
};
const ORDER = Object.keys(TONES);

export const stateColumn: Column<{ state: State }> = {
  heading: "State",
  cell: ({ state }) => <Badge tone={TONES[state]}>{state[0] + state.slice(1).toLowerCase()}</Badge>,
  sortKey: ({ state }) => ORDER.indexOf(state),
};
