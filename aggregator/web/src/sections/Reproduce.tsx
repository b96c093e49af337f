import { Command } from "../components/Command";
import { Facts } from "../components/Facts";
import { Flags } from "../components/Flags";
import { Sentence } from "../components/Sentence";
import { compilerLabel } from "../format";
import type { BestBuild, Campaign, Variant } from "../report";
import type { Search } from "../search";
import { formatVars, shellQuote } from "../shell";
import { runFacts } from "./Conditions";

function assignments(values?: Record<string, string>) {
  const text = formatVars(values);
  return text && <code>{text}</code>;
}

function PlainBuild({ search: { plain_command, why_not_plain } }: { search: Search }) {
  if (plain_command) {
    return (
      <>
        <p class="lead">
          Or build it without qaas. qaas built with this command too, and got the winner's very
          code:
        </p>
        <Command text={plain_command} />
      </>
    );
  }
  if (!why_not_plain) return null;
  return (
    <p class="lead reason">
      <Sentence text={why_not_plain} />
    </p>
  );
}

interface Props {
  campaign: Campaign;
  variant: Variant;
  build: BestBuild;
  search?: Search;
}

export function Reproduce({ campaign, variant, build, search }: Props) {
  const recipe = build.variant_file?.variant;
  return (
    <>
      <p class="lead">
        The measured program is in the results folder, under <code>best/</code>. To build{" "}
        <code>{variant.name}</code> again, copy <code>best/</code> into a clean copy of the source,
        and run there:
      </p>
      <Command text={`qaas with best/variant.yaml -- sh -c ${shellQuote(build.build_command)}`} />
      {search && <PlainBuild search={search} />}
      <p class="lead">Or set it in the project's own build:</p>
      <Facts
        facts={[
          ["Compiler", compilerLabel(variant)],
          ["Flags", variant.flags ? <Flags line={variant.flags} /> : "The project's own"],
          ["Variables", assignments(recipe?.vars)],
          ["Environment", assignments(recipe?.env)],
        ]}
      />
      {campaign.ranks !== undefined && (
        <>
          <p class="lead">It was measured under MPI, with the launcher starting each rank:</p>
          <Facts facts={runFacts(campaign)} />
        </>
      )}
    </>
  );
}
