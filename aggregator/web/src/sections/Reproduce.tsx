import { Command } from "../components/Command";
import { Facts } from "../components/Facts";
import { Flags } from "../components/Flags";
import { compilerLabel, shellQuote } from "../format";
import type { BestBuild, Variant } from "../report";

function assignments(values: Record<string, string> = {}) {
  const words = Object.entries(values).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return words.length > 0 && <code>{words.sort().join(" ")}</code>;
}

export function Reproduce({ variant, build }: { variant: Variant; build: BestBuild }) {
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
    </>
  );
}
