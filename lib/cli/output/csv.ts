import { stringify } from 'csv-stringify/sync';

/**
 * Text that a spreadsheet would change: it rounds a long number, drops leading zeros, reads 1-2 as a date, and may trim
 * the space before a formula.
 */
const WOULD_BE_CONVERTED = /^(\s|[\d.][\d.,:/%eE+ -]*$)/;

/** Returns a line for each row. A leading apostrophe keeps a cell text, and the library adds one to each formula. */
export const csvLines = (rows: (string | number | undefined)[][]): string[] =>
  rows.map((row) =>
    stringify([row], {
      eof: false,
      escape_formulas: true,
      // Some locales also split an unquoted cell at a semicolon.
      quoted_string: true,
      cast: { string: (text) => (WOULD_BE_CONVERTED.test(text) ? `'${text}` : text) },
    }),
  );
