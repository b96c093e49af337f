import { Command } from "../components/Command";
import { Facts } from "../components/Facts";
import { Flags } from "../components/Flags";
import { compilerLabel, formatVars, shellQuote } from "../format";
import type { BestBuild, Campaign, Variant } from "../report";
import { runFacts } from "./Conditions";

function assignments(values?: Record<string, string>) {
  const text = formatVars(values);
  return text && <code>{text}</code>;
}

interface Props {
  campaign: Campaign;
  variant: Variant;
  build: BestBuild;
}

export function Reproduce({ campaign, variant, build }: Props) {
  const recipe = build.variant_file?.variant;
  return (
    <>
      <p class="lead">
        The measured program is in the results folder, under <code>best/</code>. To build{" "}
        <code>{variant.name}</code> again, copy <code>best/</code> into a clean copy of the source,
        and run there:
      </p>
      <Command text={`qaas with best/variant.yaml -- sh -c ${shellQuote(build.build_command)}`} />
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
