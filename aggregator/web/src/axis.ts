import type { Estimate } from "./report";

type Domain = [number, number];

/** All that an axis must reach in order to show an estimate. */
export function reachOf({ value, low, high }: Partial<Estimate>): number[] {
  return [value, low, high].filter((end) => end !== undefined);
}

/** The values' range with some air, which also gives a single value a width. */
export function domainOf(values: number[], log: boolean): Domain {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const factor = Math.max((high / low) ** 0.04, 1.005);
  const air = Math.max((high - low) * 0.04, high * 0.005);
  return log ? [low / factor, high * factor] : [low - air, high + air];
}

function evenTicks([low, high]: Domain, most: number): number[] {
  const least = (high - low) / most;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10) * decade;
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** Round values. Plot's own for a logarithmic axis crowd each other, or all fall on one side of 1. */
export function ticksOf([low, high]: Domain, log: boolean, most: number): number[] {
  if (!log || high / low < 3) return evenTicks([low, high], most);
  const first = Math.floor(Math.log10(low));
  const decades = Array.from({ length: Math.ceil(Math.log10(high)) - first }, (_, i) => first + i);
  const at = (steps: number[]) =>
    decades
      .flatMap((decade) => steps.map((step) => step * 10 ** decade))
      .filter((tick) => tick >= low && tick <= high);
  const choices = [at([1, 1.5, 2, 3, 5, 7]), at([1, 2, 5]), at([1, 3])];
  return choices.find((ticks) => ticks.length <= most) ?? at([1]);
}
