import { shorten } from "../../format";
import type { ProfiledLoop } from "../../loopAddress";
import { LoopLink } from "./LoopLink";

const MOST_LETTERS = 60;

interface Props {
  place: string;
  to?: ProfiledLoop;
  /** A place that is longer than this loses its folders. */
  room?: number;
}

/** A place in the source, which leads to the loop there. */
export function PlaceLink({ place, to, room = MOST_LETTERS }: Props) {
  const shown = shorten(place.length > room ? place.replace(/^.*\//, "") : place, MOST_LETTERS);
  return (
    <LoopLink to={to} title={shown === place ? undefined : place}>
      <code class="place">{shown}</code>
    </LoopLink>
  );
}
