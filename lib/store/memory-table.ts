import type { Change, Clause, Fence, Item, Key, ScrollRange, Update } from './table.js';

function holds(item: Item | undefined, clause: Clause): boolean {
  if ('absent' in clause) return item?.[clause.absent] === undefined;
  const value = item?.[clause.attribute];
  return 'equals' in clause ? value === clause.equals : typeof value === 'number' && value < clause.below;
}

/** The operations of a Table on items in memory, with DynamoDB's conditions. */
export class MemoryTable {
  private readonly items = new Map<string, Map<string, Item>>();

  query(pk: string, skPrefix: string): Item[] {
    return [...this.partition(pk).values()]
      .filter(({ sk }) => sk.startsWith(skPrefix))
      .sort((a, b) => (a.sk < b.sk ? -1 : 1));
  }

  scroll(pk: string, { from, to, newestFirst }: ScrollRange): Item[] {
    const items = this.query(pk, '').filter(({ sk }) => from <= sk && sk <= to);
    return newestFirst ? items.reverse() : items;
  }

  /** Returns the items of every partition with this prefix. */
  scan(pkPrefix: string): Item[] {
    return [...this.items.keys()].filter((pk) => pk.startsWith(pkPrefix)).flatMap((pk) => this.query(pk, ''));
  }

  update(key: Key, { set, increment, remove, ifAny }: Update): Item | undefined {
    const before = this.partition(key.pk).get(key.sk);
    if (!ifAny.some((clause) => holds(before, clause))) return before;
    const item: Item = { ...before, ...set, ...key };
    if (increment) item[increment] = Number(item[increment] ?? 0) + 1;
    if (remove) delete item[remove];
    this.partition(key.pk).set(key.sk, item);
    return item;
  }

  write(changes: Change[], fence?: Fence): boolean {
    if (fence?.ifAll.some((clause) => !holds(this.partition(fence.key.pk).get(fence.key.sk), clause))) return false;
    for (const change of changes) {
      if ('put' in change) this.partition(change.put.pk).set(change.put.sk, change.put);
      else this.partition(change.delete.pk).delete(change.delete.sk);
    }
    return true;
  }

  private partition(pk: string): Map<string, Item> {
    const partition = this.items.get(pk) ?? new Map<string, Item>();
    this.items.set(pk, partition);
    return partition;
  }
}
