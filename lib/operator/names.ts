/** The items that a text stands for. `namesIn` gives lists from the most exact names to the least, and the most exact match wins. */
export function findNamed<T>(all: T[], namesIn: (item: T) => string[][], text: string): T[] {
  const wanted = text.toLowerCase().replace(/\.$/, '');
  const ranks = all.map((item) =>
    namesIn(item).findIndex((names) => names.some((name) => name.toLowerCase() === wanted)),
  );
  const best = ranks.reduce((least, rank) => (rank >= 0 && rank < least ? rank : least), Number.POSITIVE_INFINITY);
  return all.filter((_, index) => ranks[index] === best);
}
