import type { VNode } from "preact";

type Named = "confirmed" | "race" | "paired" | "baseline" | "warm-up" | "median" | "band";
export type Swatch = Named | { colour: string } | VNode;

export function ColourSwatch({ colour }: { colour: string }) {
  return <span class="swatch colour" style={{ background: colour }} />;
}

function sampleOf(swatch: Swatch): VNode {
  if (typeof swatch === "string") return <span class={`swatch ${swatch}`} />;
  return "colour" in swatch ? <ColourSwatch {...swatch} /> : swatch;
}

/** Entries without a text are left out. */
export function Legend({ entries }: { entries: [Swatch, string | false][] }) {
  return (
    <ul class="legend">
      {entries
        .filter(([, text]) => text)
        .map(([swatch, text]) => (
          <li>
            {sampleOf(swatch)}
            {text}
          </li>
        ))}
    </ul>
  );
}
