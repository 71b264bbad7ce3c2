import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { storedFindingsSchema } from '../findings/stored.js';
import type { StoredFindings } from '../findings/tracker.js';
import { FindingTracker } from '../findings/tracker.js';
import { chunks } from '../util/collections.js';
import type { Deadline } from '../util/deadline.js';
import type { Clock } from '../util/time.js';
import { putAlarmSummary } from './alarm-summaries.js';
import type { Stored } from './documents.js';
import { putDocument, readDocument } from './documents.js';
import { Lease } from './lease.js';
import type { Change, Key, Table } from './table.js';

/** DynamoDB takes 100, and one is the check of the fencing token. */
const TRANSACTION_ITEMS = 99;

/** How a reconciler's state is stored. Stored key names never change, whatever the code calls the fields. */
export interface StateFormat<State> {
  /** Reads what any release wrote. Given `{}`, it makes the state of a first run. */
  schema: z.ZodType<State>;
  toStored(state: State): unknown;
}

export const leaseSortKey = (name: string): string => `lease#${name}`;
export const stateKey = (pk: string, name: string): Key => ({ pk, sk: `state#${name}` });

/** Made once for each format, since zod compiles a schema on its first use. */
const documentSchemas = new WeakMap<z.ZodType, z.ZodType>();

export function stateDocumentSchema<State>(
  state: z.ZodType<State>,
): z.ZodType<{ memory: State; ledger: StoredFindings }> {
  const schema = documentSchemas.get(state) ?? z.object({ memory: state, ledger: storedFindingsSchema });
  documentSchemas.set(state, schema);
  return schema as z.ZodType<{ memory: State; ledger: StoredFindings }>;
}

/** A reconciler's state as it was last saved, for a command that holds no lease. Without a table, that of a first run. */
export async function readState<State>(
  table: Table | undefined,
  key: Key,
  { schema }: StateFormat<State>,
): Promise<State> {
  const stored = table && (await readDocument(table, key, stateDocumentSchema(schema)));
  return stored?.value.memory ?? schema.parse({});
}

export interface LeasedStateRequest<State> {
  pk: string;
  name: string;
  runId: string;
  deadline: Deadline;
  format: StateFormat<State>;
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
    private readonly scope: { partition: string; lease: string },
    private readonly format: StateFormat<State>,
    stored: Stored<{ memory: State; ledger: StoredFindings }> | undefined,
  ) {
    this.state = stored?.value.memory ?? format.schema.parse({});
    this.findings = new FindingTracker(stored?.value.ledger);
    this.parts = stored?.parts ?? 0;
    this.savedJson = JSON.stringify(this.toDocument());
  }

  /** Takes the lease and reads the state. Returns undefined when another run holds the lease. */
  static async acquire<State>(
    { table, clock }: { table: Table; clock: Clock },
    { pk, name, runId, deadline, format }: LeasedStateRequest<State>,
  ): Promise<LeasedState<State> | undefined> {
    const leaseKey = { pk, sk: leaseSortKey(name) };
    const lease = await Lease.acquire({ table, key: leaseKey, holder: runId, now: clock.now(), deadline });
    if (!lease) return undefined;
    try {
      const stored = await readDocument(table, stateKey(pk, name), stateDocumentSchema(format.schema));
      return new LeasedState(lease, { partition: pk, lease: name }, format, stored);
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  /** The last save of a run. It also tells the dispatcher which findings keep an alarm red. */
  saveWithAlarms(others: Change[], now: number): Promise<void> {
    const findings = this.findings.changedAlarms(now);
    return this.save([...(findings ? putAlarmSummary({ ...this.scope, findings }) : []), ...others]);
  }

  /** Saves the state, if it changed, with other changes. The state and the first of them are one transaction. */
  async save(others: Change[] = []): Promise<void> {
    const document = this.toDocument();
    const json = JSON.stringify(document);
    // What was read has its keys in the schema's order.
    const isUnchanged =
      json.length === this.savedJson.length &&
      (json === this.savedJson || isDeepStrictEqual(JSON.parse(json), JSON.parse(this.savedJson)));
    const own = isUnchanged
      ? []
      : putDocument(stateKey(this.scope.partition, this.scope.lease), document, { oldParts: this.parts });
    if (own.length + others.length === 0) return;
    // A write whose reply is lost may have happened, so count its parts either way.
    this.parts = Math.max(this.parts, own.length);
    for (const changes of chunks([...own, ...others], TRANSACTION_ITEMS)) await this.lease.write(changes);
    this.savedJson = json;
  }

  private toDocument(): unknown {
    return { memory: this.format.toStored(this.state), ledger: this.findings.toStored() };
  }
}
