// A command says what it has done, also when it fails or is interrupted.

import { isRefusal } from '../aws/errors.js';
import type { ClusterAccess, Platform } from '../reconcilers/run/platform.js';
import type { Action } from '../reconcilers/run/run-report.js';
import { Deadline } from '../util/deadline.js';
import type { Message } from '../util/message.js';
import { msg } from '../util/message.js';
import { CommandError } from './errors.js';

/** What one command has changed so far. The CLI prints the entries if the command ends without its result. */
export class ChangeLog {
  readonly entries: Message[] = [];

  constructor(readonly interrupt: AbortSignal) {}

  /** Makes a change and records it. No change begins after an interrupt, and one that has begun is awaited. */
  async make<T>(description: Message, write: () => Promise<T>): Promise<T> {
    this.interrupt.throwIfAborted();
    try {
      const result = await write();
      this.entries.push(description);
      return result;
    } catch (error) {
      // After a timeout or a server error, the write may have succeeded.
      if (!(error instanceof CommandError || isRefusal(error))) this.entries.push(msg`Unconfirmed: ${description}`);
      throw error;
    }
  }

  /** Records what a reconciler's run has done. */
  addActions(actions: Action[]): void {
    this.entries.push(...actions.map(({ type, object, detail }) => `${type} ${object} (${detail})`));
  }
}

/**
 * Returns a platform on which an interrupt cancels reads but not a write that is under way, whose outcome would then be
 * unknown. The gate still begins no write after an interrupt.
 */
export const finishingWrites = (platform: Platform): Platform => ({
  ...platform,
  access(config, deadline): ClusterAccess {
    const reads = platform.access(config, deadline);
    const writes = platform.access(config, new Deadline(platform.clock, deadline.limits));
    return {
      ...reads,
      cloudGate: writes.cloudGate,
      connectKube: (cluster) => ({ ...reads.connectKube(cluster), kubeGate: writes.connectKube(cluster).kubeGate }),
      close() {
        reads.close();
        writes.close();
      },
    };
  },
});
