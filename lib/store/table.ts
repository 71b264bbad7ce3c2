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

/** The item that must satisfy every clause for a write to happen. */
export interface Fence {
  key: Key;
  ifAll: Clause[];
}

/** The state table. Reads are strongly consistent. */
export interface Table {
  query(pk: string, skPrefix: string): Promise<Item[]>;
  /** The items of a partition from a sort key on, a page at a time. */
  scroll(pk: string, range: { from: string; newestFirst?: boolean }): AsyncIterable<Item>;
  /** The partition keys that start like this. It reads the whole table, so it is for commands alone. */
  partitions(prefix: string): Promise<string[]>;
  /** One conditional write. Returns the item as it is afterwards, whether or not the condition held. */
  update(key: Key, update: Update): Promise<Item | undefined>;
  /** All of the changes or none. Returns false when the fence refused them. */
  write(changes: Change[], fence?: Fence): Promise<boolean>;
}

/** See `clusterKeyOf`. */
export const clusterPartition = (clusterKey: string): string => `cluster#${clusterKey}`;
