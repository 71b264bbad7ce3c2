import type { WardenFlags } from '../../operator/caller.js';

/** The flags that every command takes. */
export interface CommonFlags extends WardenFlags {
  account?: string;
  json?: boolean;
  /** Accepted only by the commands that also work without a deployment. */
  journal?: string;
}

export const DEFAULT_JOURNAL = 'ingress-warden-journal.jsonl';
