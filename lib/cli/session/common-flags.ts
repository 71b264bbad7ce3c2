import type { WardenFlags } from '../../operator/caller.js';

/** The flags that every command takes. */
export interface CommonFlags extends WardenFlags {
  account?: string;
  json?: boolean;
  /** Only of the commands that work without a deployment too. */
  journal?: string;
}

export const DEFAULT_JOURNAL = 'ingress-warden-journal.jsonl';
