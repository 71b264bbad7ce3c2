import { CLOCK_SKEW } from '../config/timing.js';
import type { Deadline } from '../util/deadline.js';
import type { Change, Clause, Key, Table } from './table.js';
import { FORMAT } from './table.js';

class LeaseLostError extends Error {
  override readonly name = 'LeaseLostError';
  constructor(key: Key, token: number) {
    super(`${key.sk} with token ${token} is no longer ours`);
  }
}

export interface LeaseRequest {
  table: Table;
  key: Key;
  /** Unique to this run. */
  holder: string;
  now: number;
  deadline: Deadline;
}

/**
 * A lock in DynamoDB (not a Kubernetes Lease) that gives the right to reconcile until a deadline. The lock is never
 * renewed, so a run that hangs cannot keep it.
 */
export class Lease {
  private released = false;

  private constructor(
    private readonly request: LeaseRequest,
    readonly token: number,
    /** When a run under this lease last completed. Zero if none has. */
    readonly completedAt: number,
  ) {}

  /** Returns undefined when another run holds the lease. */
  static async acquire(request: LeaseRequest): Promise<Lease | undefined> {
    const { table, key, holder, now, deadline } = request;
    const free: Clause = { absent: 'holder' };
    const expired: Clause = { attribute: 'expiresAt', below: now };
    try {
      const item = await table.update(key, {
        set: { format: FORMAT, holder, expiresAt: deadline.at + CLOCK_SKEW },
        increment: 'token',
        ifAny: [free, expired],
      });
      // If the write succeeded but its response was lost, the SDK's retry fails the condition. So check who the holder
      // is.
      return item?.holder === holder
        ? new Lease(request, Number(item.token), Number(item.completedAt ?? 0))
        : undefined;
    } catch (error) {
      // The write may have succeeded despite the error.
      await clearHolder(request, {});
      throw error;
    }
  }

  get deadline(): Deadline {
    return this.request.deadline;
  }

  requireNotReleased(): void {
    if (this.released) throw new LeaseLostError(this.request.key, this.token);
  }

  /** Writes to the table only while the fencing token is still ours. */
  async write(changes: Change[]): Promise<void> {
    const { table, key, holder } = this.request;
    this.deadline.requireTimeToSave();
    const ifAll: Clause[] = [
      { attribute: 'token', equals: this.token },
      { attribute: 'holder', equals: holder },
    ];
    if (!(await table.write(changes, { key, ifAll }))) throw new LeaseLostError(key, this.token);
  }

  /** `completedAt` is kept on the lease item, where it costs no extra write. */
  async release(completedAt?: number): Promise<void> {
    this.released = true;
    await clearHolder(this.request, completedAt === undefined ? {} : { completedAt });
  }
}

/**
 * Frees the lease but keeps the item, so that a fencing token never repeats. If this fails, the lease expires by
 * itself.
 */
async function clearHolder({ table, key, holder }: LeaseRequest, set: Record<string, number>): Promise<void> {
  await table
    .update(key, { set: { ...set, expiresAt: 0 }, remove: 'holder', ifAny: [{ attribute: 'holder', equals: holder }] })
    .catch(() => undefined);
}
