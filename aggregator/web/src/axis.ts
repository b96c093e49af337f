type Domain = [number, number];

/** The values' range with some air, which also gives a single value a width. */
export function domainOf(values: number[], log: boolean): Domain {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b));
  const factor = Math.max((high / low) ** 0.04, 1.005);
  const air = Math.max((high - low) * 0.04, high * 0.005);
  return log ? [low / factor, high * factor] : [low - air, high + air];
}

/**
 * A count for Plot to choose ticks by, or the ticks themselves on a wide logarithmic axis, where
 * Plot's own would crowd each other.
 */
export function ticksOf([low, high]: Domain, log: boolean, most: number): number | number[] {
  if (!log || high / low < 3) return Math.floor(most * 0.8);
  const first = Math.floor(Math.log10(low));
  const decades = Array.from({ length: Math.ceil(Math.log10(high)) - first }, (_, i) => first + i);
  const choices = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((steps) =>
    decades
      .flatMap((decade) => steps.map((step) => step * 10 ** decade))
      .filter((tick) => tick >= low && tick <= high),
  );
  return choices.find((ticks) => ticks.length <= most) ?? Math.floor(most);
}
