/** One line of what `doctor` prints. One that is ok may have a `detail` too, as a note. */
export interface Check {
  name: string;
  ok: boolean;
  detail?: string;
  fix?: string;
}
