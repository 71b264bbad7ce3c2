/** A document as the table has it, before its schema has checked it. */
export interface RawDocument {
  sk: string;
  format: number;
  parts: number;
  value: unknown;
}

export type Fields = Record<string, unknown>;
