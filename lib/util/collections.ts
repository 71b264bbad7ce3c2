/** Like groupBy, but an item can have several keys, or none. */
export function indexBy<T>(items: Iterable<T>, keysOf: (item: T) => readonly string[]): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = index.get(key);
      if (group) group.push(item);
      else index.set(key, [item]);
    }
  }
  return index;
}

export async function collect<Page, T>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => T[] | undefined,
): Promise<T[]> {
  const items: T[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

/** Splits items into batches that stay within both limits, in their order. An item's size is that of its JSON. */
export function batchesOf<T>(items: T[], limits: { items: number; bytes: number }): T[][] {
  const batches: T[][] = [];
  let room = 0;
  for (const item of items) {
    const bytes = Buffer.byteLength(JSON.stringify(item));
    if (bytes > room || batches.at(-1)?.length === limits.items) {
      batches.push([]);
      room = limits.bytes;
    }
    batches.at(-1)?.push(item);
    room -= bytes;
  }
  return batches;
}
