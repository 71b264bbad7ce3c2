/** The flags that every command takes. */
export interface CommonFlags {
  profile?: string;
  region?: string;
  account?: string;
  prefix: string;
  table?: string;
  json?: boolean;
  /** Only of the commands that work without a deployment too. */
  journal?: string;
}

export const DEFAULT_JOURNAL = 'ingress-warden-journal.jsonl';
