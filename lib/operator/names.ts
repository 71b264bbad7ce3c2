/**
 * Returns the items that `text` names. `namesIn` lists an item's names in groups, from most to least specific, and only
 * the most specific matches are returned.
 */
export function findNamed<T>(all: T[], namesIn: (item: T) => string[][], text: string): T[] {
  const wanted = text.toLowerCase().replace(/\.$/, '');
  const ranks = all.map((item) =>
    namesIn(item).findIndex((names) => names.some((name) => name.toLowerCase() === wanted)),
  );
  const best = ranks.reduce((least, rank) => (rank >= 0 && rank < least ? rank : least), Number.POSITIVE_INFINITY);
  return all.filter((_, index) => ranks[index] === best);
}
