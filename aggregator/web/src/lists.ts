export function distinct<Value>(values: Value[]): Value[] {
  return [...new Set(values)];
}

export function ascending(values: number[]): number[] {
  return distinct(values).sort((a, b) => a - b);
}

export function chunked<Item>(items: Item[], size: number): Item[][] {
  const length = Math.ceil(items.length / size);
  return Array.from({ length }, (_, index) => items.slice(index * size, (index + 1) * size));
}

/** In the order in which the keys first come. */
export function groupedBy<Item, Key>(items: Item[], keyOf: (item: Item) => Key): [Key, Item[]][] {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups];
}
