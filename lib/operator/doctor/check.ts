/** One line of what `doctor` prints. One that is ok may have a `detail` too, as a note. */
export interface Check {
  name: string;
  ok: boolean;
  detail?: string;
  fix?: string;
  /** Set while a probe's answer may still come: how long a healthy controller takes. */
  waitFor?: number;
}

/** The check that shows that a cluster can be reached at all. */
export const TOKEN_CHECK = 'The API server accepts the token';
