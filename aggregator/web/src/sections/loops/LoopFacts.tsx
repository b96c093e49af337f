import type { ComponentChildren } from "preact";
import { Facts } from "../../components/Facts";
import { FunctionName } from "../../components/FunctionName";
import { Sentence } from "../../components/Sentence";
import * as format from "../../format";
import type { LoopComparisonRow } from "../../loop";
import { findLoop, type ProfiledLoop } from "../../loopAddress";
import { DEPENDENCES, placeOf } from "../../loopTerms";
import { figureOf, type Profile } from "../../profile";
import { LoopLink } from "./LoopLink";
import { PlaceLink } from "./PlaceLink";

/** The loops of other variants that a loop's detail leads to. */
export interface Counterparts {
  profiles: Profile[];
  rows: LoopComparisonRow[];
}

function listed(items: ComponentChildren[]) {
  return items.length > 0 && items.map((item, index) => [index > 0 && ", ", item]);
}

function relative(to: ProfiledLoop) {
  return (
    <>
      <PlaceLink place={placeOf(to.loop)} to={to} />{" "}
      <span class="muted">({format.formatFinePercent(to.loop.nest_share)})</span>
    </>
  );
}

function acrossVariants({ profile, loop }: ProfiledLoop, { profiles, rows }: Counterparts) {
  const idsIn = (row: LoopComparisonRow, { variant }: Profile) =>
    figureOf(row.variants, variant)?.loops ?? [];
  const row = rows.find((candidate) => idsIn(candidate, profile).includes(loop.id));
  if (!row) return undefined;
  const links = profiles
    .filter((other) => other !== profile)
    .flatMap((other) => findLoop(other, idsIn(row, other)[0]) ?? [])
    .map((to) => <LoopLink to={to}>{to.profile.variant}</LoopLink>);
  return (
    <>
      <Sentence text={row.summary} />
      <div>{listed(links)}</div>
    </>
  );
}

function tripCount(counted?: boolean) {
  if (counted === undefined) return undefined;
  return counted ? "Known when the loop starts" : "Depends on what the loop computes";
}

export function LoopFacts(props: ProfiledLoop & { counterparts: Counterparts }) {
  const { profile, loop, counterparts } = props;
  const parent = findLoop(profile, loop.parent);
  const children = profile.loops.filter((other) => other.parent === loop.id);
  const { first_line, last_line, source_function, unit } = loop;
  const nest = [
    format.formatFinePercent(loop.nest_share),
    format.formatSampledSeconds(loop.nest_seconds),
  ];
  return (
    <Facts
      facts={[
        ["Dependence", DEPENDENCES[loop.dependence]],
        ["Iteration count", tripCount(loop.counted)],
        ["Calls", listed(loop.calls.map((name) => <FunctionName name={name} />))],
        ["Inside of", parent && relative(parent)],
        ["Loops in it", listed(children.map((child) => relative({ profile, loop: child })))],
        ["With the loops in it", loop.nest_share > loop.share && format.dotted(nest)],
        [
          "Written in",
          source_function && (
            <>
              <FunctionName name={source_function} />
              {first_line && last_line ? `, lines ${first_line}–${last_line}` : ""}
            </>
          ),
        ],
        ["Compiled from", unit && unit !== loop.file && <code>{unit}</code>],
        ["Across the variants", acrossVariants(props, counterparts)],
      ]}
    />
  );
}
