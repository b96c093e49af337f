import type { ComponentChildren } from "preact";
import { formatTime } from "../format";
import { wordOf } from "../outcomes";
import { MARGIN_LEFT, MARGIN_RIGHT } from "./drawSeries";
import type { SeriesNight } from "./nights";

interface Props {
  count: number;
  night: SeriesNight;
  pick: (index: number) => void;
  /** The plot. */
  children: ComponentChildren;
}

/** Lets a pointer or the keys move a cursor over a plot, which need not be drawn again for it. */
export function NightPicker({
  count,
  night: { index, submitted, outcome },
  pick,
  children,
}: Props) {
  const moveTo = (wanted: number) => pick(Math.max(0, Math.min(count - 1, wanted)));
  const point = (event: PointerEvent & { currentTarget: HTMLElement }) => {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    moveTo(Math.floor(((event.clientX - left) / width) * count));
  };
  const press = (event: KeyboardEvent) => {
    const steps = {
      ArrowLeft: -1,
      ArrowRight: 1,
      PageDown: -7,
      PageUp: 7,
      Home: -count,
      End: count,
    };
    const step = new Map(Object.entries(steps)).get(event.key);
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    moveTo(index + step);
  };
  return (
    <div class="picked-plot">
      {children}
      <div
        class="night-picker on-screen"
        style={{ left: MARGIN_LEFT, right: MARGIN_RIGHT }}
        role="slider"
        tabIndex={0}
        aria-label="Night"
        aria-valuemin={1}
        aria-valuemax={count}
        aria-valuenow={index + 1}
        aria-valuetext={`${formatTime(submitted)}: ${wordOf(outcome)}`}
        onPointerDown={point}
        onPointerMove={point}
        onKeyDown={press}
      >
        <span style={{ left: `${((index + 0.5) / count) * 100}%` }} />
      </div>
    </div>
  );
}
