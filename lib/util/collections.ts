export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

export const isSubset = <T>(some: readonly T[], all: readonly T[]): boolean => some.every((item) => all.includes(item));

export const sameMembers = <T>(a: readonly T[], b: readonly T[]): boolean => isSubset(a, b) && isSubset(b, a);

export const present = <T>(items: readonly (T | undefined)[]): T[] => items.filter((item) => item !== undefined);

export const chunks = <T>(items: readonly T[], size: number): T[][] =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));

/** Groups items under each of their keys. */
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

/** Reads on first use, and only once. */
export function lazy<T>(read: () => Promise<T>): () => Promise<T> {
  let result: Promise<T> | undefined;
  return () => {
    result ??= read();
    return result;
  };
}

/** Reads each key on first use, and only once. */
export function memoize<Input, T>(
  keyOf: (input: Input) => string,
  read: (input: Input) => Promise<T>,
): (input: Input) => Promise<T> {
  const results = new Map<string, Promise<T>>();
  return (input) => {
    const result = results.get(keyOf(input)) ?? read(input);
    results.set(keyOf(input), result);
    return result;
  };
}
