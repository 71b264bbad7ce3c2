import { styleText } from 'node:util';
import input from '@inquirer/input';
import { CommandError, UsageError } from '../../operator/errors.js';
import { printable } from '../../util/text.js';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

/** Text, or pieces of text of which some are styled. All of it is made printable on the way out. */
export type Line = string | (string | [Style, string])[];

export function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  const piece = (part: string | [Style, string]): string =>
    typeof part === 'string' ? printable(part) : styleText(part[0], printable(part[1]), { stream });
  stream.write(lines.map((line) => `${typeof line === 'string' ? piece(line) : line.map(piece).join('')}\n`).join(''));
}

/** JSON escapes only the first 32 control characters; `printable` escapes the rest in a way that JSON can read. */
export const jsonLines = (value: unknown): string[] => JSON.stringify(value, null, 2).split('\n');

export const progress = (...lines: Line[]): void => write(process.stderr, lines);

export function table(rows: string[][]): Line[] {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const texts = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return texts.map((text, index) => (index === 0 ? [['bold', text]] : text));
}

/** Throws unless the operator agrees. */
export async function confirm(question: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new UsageError('There is no terminal to ask on, so nothing was changed; pass --yes to go ahead.');
  const message = `${printable(question)} Type yes to go ahead:`;
  const answer = await input({ message }, { output: process.stderr }).catch(() => {
    // The prompt takes Ctrl-C for itself.
    process.emit('SIGINT');
    return '';
  });
  if (answer.trim().toLowerCase() !== 'yes') throw new CommandError('Nothing was changed.');
}
