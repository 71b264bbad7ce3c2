import { maxBy } from 'es-toolkit';
import * as z from 'zod';
import type { ClusterRef } from '../config/incarnation.js';
import { clusterKeyOf, splitPinnedId } from '../config/incarnation.js';
import { describePause, resumeCommand } from '../findings/catalogue/fleet.js';
import type { Message } from '../util/message.js';
import { MessageError, msg } from '../util/message.js';
import { messageOf } from '../util/text.js';
import type { Clock } from '../util/time.js';
import { DAY } from '../util/time.js';
import { putDocument, readDocuments } from './documents.js';
import type { Change, Table } from './table.js';

const pauseSchema = z.object({
  /** Distinguishes this pause from other pauses of the same cluster. */
  key: z.string(),
  /**
   * The id that was paused. `arn` is the `clusterKeyOf` the cluster that had the id then. Neither is set for a
   * fleet-wide pause.
   */
  cluster: z.string().optional(),
  arn: z.string().optional(),
  by: z.string(),
  reason: z.string(),
  at: z.number(),
  /**
   * When the pause ends. Not set for an open-ended pause, until `resume` sets it so that runs know when the pause
   * ended.
   */
  until: z.number().optional(),
});

/** Stops every write to a cluster and its account, or to all of them. Runs go on observing. */
export type Pause = z.infer<typeof pauseSchema>;

export const putPause = (pause: Pause): Change[] =>
  putDocument({ pk: 'pauses', sk: `pause#${pause.key}` }, pause, {
    expiresAt: pause.until && pause.until + DAY,
  });

/** Returns all stored pauses, including those that ended recently. */
export const readPauses = (table: Table): Promise<Pause[]> => readDocuments(table, 'pauses', 'pause#', pauseSchema);

export const isInForce = (pause: Pause, now: number): boolean => now < endOf(pause);

/**
 * True when a pause applies to a cluster. Pausing an id covers the cluster that had the id then, the cluster that has
 * it now, and former clusters that are reported under it.
 */
export const covers = ({ cluster, arn }: Pause, config: ClusterRef): boolean =>
  cluster === undefined ||
  cluster === config.id ||
  cluster === splitPinnedId(config.id).id ||
  arn === clusterKeyOf(config);

const endOf = ({ until = Number.POSITIVE_INFINITY }: Pause): number => until;

export class PausedError extends MessageError {
  override readonly name = 'PausedError';
}

/** What one run knows of the pauses that concern its cluster. */
export class PauseWatch {
  /** Why nothing may be written. Undefined when there is no pause. */
  why?: Message;
  /** When the last pause ended, or will. Zero if there has been none. */
  endsAt = 0;
  private reading?: { at: number; done: Promise<void> };

  constructor(
    private readonly services: { table?: Table; clock: Clock },
    private readonly config: ClusterRef,
  ) {}

  /** Reads the pauses again, unless that was done less than `maxAge` ago. A run that has seen a pause stays paused. */
  async refresh(maxAge = 0): Promise<this> {
    const now = this.services.clock.now();
    if (!this.why && !(this.reading && now - this.reading.at < maxAge)) this.reading = { at: now, done: this.read() };
    await this.reading?.done;
    return this;
  }

  async requireNone(maxAge?: number): Promise<void> {
    await this.refresh(maxAge);
    if (this.why) throw new PausedError(this.why);
  }

  private async read(): Promise<void> {
    const { table, clock } = this.services;
    try {
      const pauses = (table ? await readPauses(table) : []).filter((pause) => covers(pause, this.config));
      const current = maxBy(
        pauses.filter((pause) => isInForce(pause, clock.now())),
        endOf,
      );
      this.why ??= current && msg`${describePause(current)}. To resume, run: ${resumeCommand(current)}`;
      this.endsAt = Math.max(0, ...pauses.map(endOf));
    } catch (error) {
      this.why = `the pauses cannot be read (${messageOf(error)}), which counts as a pause`;
      this.endsAt = Number.POSITIVE_INFINITY;
    }
  }
}
