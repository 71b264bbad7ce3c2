import { isDeepStrictEqual } from 'node:util';
import { memoize } from 'es-toolkit';
import * as z from 'zod';
import type { PagePlace } from '../findings/delivery/pages.js';
import { storedFindingsSchema } from '../findings/stored.js';
import type { StoredFindings } from '../findings/tracker.js';
import { FindingTracker } from '../findings/tracker.js';
import { batchesOf } from '../util/collections.js';
import type { Deadline } from '../util/deadline.js';
import type { Clock } from '../util/time.js';
import { putAlarmSummary } from './alarm-summaries.js';
import type { Stored } from './documents.js';
import { putDocument, readDocument } from './documents.js';
import { Lease } from './lease.js';
import type { Change, Key, Table } from './table.js';

/**
 * DynamoDB takes 100 items and 4 MB in a transaction. One item is the check of the fencing token, and each item's JSON
 * is longer than its size by DynamoDB's count.
 */
const TRANSACTION_LIMITS = { items: 99, bytes: 3_990_000 };

export const leaseSortKey = (name: string): string => `lease#${name}`;
export const stateKey = (pk: string, name: string): Key => ({ pk, sk: `state#${name}` });

interface StateDocument<State> {
  state: State;
  findings: StoredFindings;
}

/** Memoized per state schema, because zod compiles a schema on its first use. */
export const stateDocumentSchema = memoize((state: z.ZodType) =>
  z.object({ state, findings: storedFindingsSchema }),
) as <State>(state: z.ZodType<State>) => z.ZodType<StateDocument<State>>;

/**
 * Reads a reconciler's last saved state without taking its lease. Without a table, returns the state of a first run.
 */
export async function readState<State>(table: Table | undefined, key: Key, schema: z.ZodType<State>): Promise<State> {
  const stored = table && (await readDocument(table, key, stateDocumentSchema(schema)));
  return stored?.value.state ?? schema.parse({});
}

export interface LeasedStateRequest<State> {
  pk: string;
  name: string;
  runId: string;
  deadline: Deadline;
  /** Parsing `{}` must yield the state of a first run. */
  schema: z.ZodType<State>;
}

/** A lease, with the state and the findings that only its holder may change. */
export class LeasedState<State> {
  /** What the reconciler carries from run to run. */
  state: State;
  readonly findings: FindingTracker;
  private savedJson: string;
  /** How many items the stored document may take up. */
  private parts: number;

  private constructor(
    readonly lease: Lease,
    private readonly request: LeasedStateRequest<State>,
    stored: Stored<StateDocument<State>> | undefined,
  ) {
    this.state = stored?.value.state ?? request.schema.parse({});
    this.findings = new FindingTracker(stored?.value.findings);
    this.parts = stored?.parts ?? 0;
    this.savedJson = stored?.wasMigrated ? '' : JSON.stringify(this.toDocument());
  }

  /** Takes the lease and reads the state. Returns undefined when another run holds the lease. */
  static async acquire<State>(
    { table, clock }: { table: Table; clock: Clock },
    request: LeasedStateRequest<State>,
  ): Promise<LeasedState<State> | undefined> {
    const { pk, name, runId, deadline, schema } = request;
    const leaseKey = { pk, sk: leaseSortKey(name) };
    const lease = await Lease.acquire({ table, key: leaseKey, holder: runId, now: clock.now(), deadline });
    if (!lease) return undefined;
    try {
      return new LeasedState(
        lease,
        request,
        await readDocument(table, stateKey(pk, name), stateDocumentSchema(schema)),
      );
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** The last save of a run, which also updates the alarm summary that the dispatcher reads. */
  saveWithAlarms(others: Change[], place: PagePlace, now: number): Promise<void> {
    const { pk: partition, name: lease } = this.request;
    const findings = this.findings.changedAlarms(now);
    return this.save([...(findings ? putAlarmSummary(partition, lease, findings, place) : []), ...others]);
  }

  /**
   * Saves the state if it changed, together with `others`. The first transaction holds the state and as many of
   * `others` as fit; the rest follow in further transactions.
   */
  async save(others: Change[] = []): Promise<void> {
    const { pk, name } = this.request;
    const document = this.toDocument();
    const json = JSON.stringify(document);
    // Equal documents can differ in the order of their keys.
    const isUnchanged =
      json.length === this.savedJson.length &&
      (json === this.savedJson || isDeepStrictEqual(JSON.parse(json), JSON.parse(this.savedJson)));
    const own = isUnchanged ? [] : putDocument(stateKey(pk, name), document, { oldParts: this.parts });
    if (own.length + others.length === 0) return;
    // A write whose response is lost may still have succeeded, so count its parts before writing.
    this.parts = Math.max(this.parts, own.length);
    for (const changes of batchesOf([...own, ...others], TRANSACTION_LIMITS)) await this.lease.write(changes);
    this.savedJson = json;
  }

  private toDocument(): StateDocument<State> {
    return { state: this.state, findings: this.findings.toStored() };
  }
}
