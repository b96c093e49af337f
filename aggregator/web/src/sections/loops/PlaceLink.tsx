import { shorten } from "../../format";
import type { ProfiledLoop } from "../../loopAddress";
import { LoopLink } from "./LoopLink";

const MOST_LETTERS = 60;

/** A place in the source, which leads to the loop there. */
export function PlaceLink({ place, to }: { place: string; to?: ProfiledLoop }) {
  const shown = shorten(place, MOST_LETTERS);
  return (
    <LoopLink to={to} title={shown === place ? undefined : place}>
      <code class="place">{shown}</code>
    </LoopLink>
  );
}
