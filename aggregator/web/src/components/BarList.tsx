interface Bar {
  label: string;
  tip?: string;
  /** From 0 to 1. */
  length: number;
  figure: string;
  strong: boolean;
}

/** A few labelled figures, each with its bar. */
export function BarList({ bars }: { bars: Bar[] }) {
  return (
    <dl class="bar-list">
      {bars.map(({ label, tip, length, figure, strong }) => (
        <div class={strong ? "strong" : undefined} title={tip}>
          <dt>{label}</dt>
          <dd class="track" aria-hidden="true">
            <span style={{ width: `${length * 100}%` }} />
          </dd>
          <dd class="number">{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
