import { Badge, type Tone } from "../components/Badge";
import type { Column } from "../components/SortableTable";
import type { CampaignState, NodeState, PastCampaign } from "./overview";

type State = CampaignState | NodeState | "REGRESSION";

/** In the order of a sorted table: what needs an eye comes first. */
const TONES: Record<State, Tone> = {
  RUNNING: "info",
  QUEUED: "plain",
  REGRESSION: "bad",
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

interface Stated {
  state: State;
  ending?: PastCampaign["ending"];
}

/** A green "Finished" would hide a regression. */
export const shownState = ({ state, ending }: Stated): State =>
  ending === "REGRESSION" ? ending : state;

export const stateColumn: Column<Stated> = {
  heading: "State",
  cell: (row) => {
    const state = shownState(row);
    return <Badge tone={TONES[state]}>{state[0] + state.slice(1).toLowerCase()}</Badge>;
  },
  sortKey: (row) => ORDER.indexOf(shownState(row)),
};
