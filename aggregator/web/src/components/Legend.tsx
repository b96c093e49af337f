export type Swatch = "confirmed" | "race" | "baseline" | "warm-up" | "median" | "band";

/** Entries without a text are left out. */
export function Legend({ entries }: { entries: [Swatch, string | false][] }) {
  return (
    <ul class="legend">
      {entries
        .filter(([, text]) => text)
        .map(([swatch, text]) => (
          <li>
            <span class={`swatch ${swatch}`} />
            {text}
          </li>
        ))}
    </ul>
  );
}
