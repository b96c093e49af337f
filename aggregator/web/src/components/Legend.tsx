export type Swatch =
  "confirmed" | "race" | "baseline" | "warm-up" | "median" | "band" | { colour: string };

export function ColourSwatch({ colour }: { colour: string }) {
  return <span class="swatch colour" style={{ background: colour }} />;
}

/** Entries without a text are left out. */
export function Legend({ entries }: { entries: [Swatch, string | false][] }) {
  return (
    <ul class="legend">
      {entries
        .filter(([, text]) => text)
        .map(([swatch, text]) => (
          <li>
            {typeof swatch === "string" ? (
              <span class={`swatch ${swatch}`} />
            ) : (
              <ColourSwatch {...swatch} />
            )}
            {text}
          </li>
        ))}
    </ul>
  );
}
