import type { Ledger } from '../findings/tracker.js';
import { chunks } from '../util/collections.js';
import type { Deadline } from '../util/deadline.js';
import type { Clock } from '../util/time.js';
import { putDocument, readDocument } from './documents.js';
import { Lease } from './lease.js';
import type { Change, Key, Table } from './table.js';

/** DynamoDB takes 100, and one is the fence. */
const TRANSACTION_ITEMS = 99;

export interface State<Memory> {
  /** What the reconciler carries from run to run. */
  memory: Memory;
  ledger: Ledger;
}

export const leaseSortKey = (name: string): string => `lease#${name}`;
export const stateKey = (pk: string, name: string): Key => ({ pk, sk: `state#${name}` });

export interface SlotRequest<Memory> {
  pk: string;
  name: string;
  runId: string;
  deadline: Deadline;
  blank: Memory;
}

/** A lease and the state that it guards. */
export class Slot<Memory> {
  private saved: string;

  private constructor(
    readonly lease: Lease,
    private readonly key: Key,
    readonly state: State<Memory>,
    private parts: number,
  ) {
    this.saved = JSON.stringify(state);
  }

  /** Returns nothing when another run holds the lease. */
  static async open<Memory>(
    { table, clock }: { table: Table; clock: Clock },
    { pk, name, runId, deadline, blank }: SlotRequest<Memory>,
  ): Promise<Slot<Memory> | undefined> {
    const lease = await Lease.acquire({
      table,
      key: { pk, sk: leaseSortKey(name) },
      holder: runId,
      now: clock.now(),
      deadline,
    });
    if (!lease) return undefined;
    try {
      const key = stateKey(pk, name);
      const stored = await readDocument<State<Memory>>(table, key);
      return new Slot(
        lease,
        key,
        stored?.value ?? { memory: blank, ledger: { open: [], closed: [] } },
        stored?.parts ?? 0,
      );
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** Saves the state, if it changed, with other changes. The state and the first of them are one fenced transaction. */
  async save(others: Change[] = []): Promise<void> {
    const json = JSON.stringify(this.state);
    const own = json === this.saved ? [] : putDocument(this.key, this.state, { oldParts: this.parts });
    if (own.length + others.length === 0) return;
    // A write whose reply is lost may have happened, so count its parts either way.
    this.parts = Math.max(this.parts, own.length);
    for (const changes of chunks([...own, ...others], TRANSACTION_ITEMS)) await this.lease.write(changes);
    this.saved = json;
  }
}
