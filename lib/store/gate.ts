import type { Mode } from '../config/model.js';
import type { Lease } from './lease.js';
import type { PauseWatch } from './pauses.js';

/** True when the mode permits a write. Observe mode permits only what a person has approved. */
export const modeAllows = ({ mode, approved }: Pick<WritePermit, 'mode' | 'approved'>): boolean =>
  mode === 'enforce' || (mode === 'observe' && approved);

/** What entitles a run to write. */
export interface WritePermit {
  lease: Lease;
  pause: PauseWatch;
  /** How stale the cached pauses may be, for high-volume writes. By default, each write reads the pauses again. */
  pauseMaxAge?: number;
  mode: Mode;
  approved: boolean;
}

type Writes<Writer> = Record<keyof Writer, (...args: never[]) => Promise<unknown>>;

/** Holds a writer for a cluster or its AWS account. Reconcilers are given readers and gates, never a writer itself. */
export class WriteGate<Writer extends Writes<Writer>> {
  readonly #writer: Writer | undefined;

  /** Without a writer the gate is closed, as it is in a dry run. */
  constructor(writer?: Writer) {
    this.#writer = writer;
  }

  get isClosed(): boolean {
    return this.#writer === undefined;
  }

  /** Returns a writer that checks the mode, the pause, the lease and the time left before each call. */
  open(permit: WritePermit): Writer {
    const writer = this.#writer;
    if (!writer) throw new Error('a write was attempted in a dry run');
    const checked =
      (name: keyof Writer) =>
      async (...args: never[]) => {
        if (!modeAllows(permit)) throw new Error(`a write was attempted in ${permit.mode} mode`);
        await permit.pause.requireNone(permit.pauseMaxAge);
        permit.lease.requireNotReleased();
        // ELB, EC2 and Kubernetes take no fencing token, so a call starts only if it would time out before the lease
        // expires.
        permit.lease.deadline.requireTimeToWork();
        return writer[name](...args);
      };
    const names = Object.keys(writer) as (keyof Writer)[];
    return Object.fromEntries(names.map((name) => [name, checked(name)])) as Writes<Writer> as Writer;
  }
}
