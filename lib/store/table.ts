/** The version of every item that this release writes. */
export const FORMAT = 3;

export type Value = string | number;

export interface Key {
  pk: string;
  sk: string;
}

export type Item = Key & Record<string, Value | undefined>;

export type Clause = { absent: string } | { attribute: string; equals: Value } | { attribute: string; below: number };

export interface Update {
  set: Record<string, Value>;
  increment?: string;
  remove?: string;
  ifAny: Clause[];
}

export type Change = { put: Item } | { delete: Key };

/** A condition on another item, which must satisfy every clause for a write to happen. */
export interface Fence {
  key: Key;
  ifAll: Clause[];
}

/** Both ends are included. Without `pageSize`, a page holds up to 1 MB. */
export interface ScrollRange {
  from: string;
  to: string;
  newestFirst?: boolean;
  pageSize?: number;
}

/** The state table. Reads are strongly consistent. */
export interface Table {
  /** Each deployment has a table of its own, so the name also tells one warden from another. */
  readonly name: string;
  query(pk: string, skPrefix: string): Promise<Item[]>;
  /** The items of a partition within a range of sort keys, a page at a time. */
  scroll(pk: string, range: ScrollRange): AsyncIterable<Item>;
  /**
   * Scans one page of the whole table, and returns the keys whose partition has this prefix. Unless it was the final
   * page, pass `last` as `after` to go on.
   */
  scanKeys(pkPrefix: string, after?: Key): Promise<{ keys: Key[]; last?: Key }>;
  /** Makes one conditional update. Returns the item as it is afterwards, whether or not the condition held. */
  update(key: Key, update: Update): Promise<Item | undefined>;
  /** Writes the changes in one transaction. Returns false when the fence's condition failed. */
  write(changes: Change[], fence?: Fence): Promise<boolean>;
}

/** Returns a cluster's partition key. `clusterKey` comes from `clusterKeyOf`. */
export const clusterPartition = (clusterKey: string): string => `cluster#${clusterKey}`;
