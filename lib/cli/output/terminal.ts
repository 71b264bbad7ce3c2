import { fstatSync, writeFileSync } from 'node:fs';
import { styleText } from 'node:util';
import input from '@inquirer/input';
import { CommandError, UsageError } from '../../operator/errors.js';
import type { Message } from '../../util/message.js';
import { print } from '../../util/message.js';
import { messageOf, printable } from '../../util/text.js';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

/** A line of output: plain text, or pieces that may be styled. `write` escapes any control characters. */
export type Line = Message | (Message | [Style, Message])[];

/** `wardenFlags` are added to each command that reaches the warden. */
function render(stream: NodeJS.WriteStream, lines: Line[], wardenFlags: string[]): string {
  const plain = (message: Message): string => printable(print(message, wardenFlags));
  const piece = (part: Message | [Style, Message]): string =>
    Array.isArray(part) ? styleText(part[0], plain(part[1]), { stream }) : plain(part);
  return lines.map((line) => `${Array.isArray(line) ? line.map(piece).join('') : plain(line)}\n`).join('');
}

/** Writes without waiting, for text whose loss must not stop the command. */
export function write(stream: NodeJS.WriteStream, lines: Line[], wardenFlags: string[] = []): void {
  stream.write(render(stream, lines, wardenFlags));
}

/** Writes a command's result to stdout, and throws if that fails. A reader such as `head` may stop early. */
export async function writeResult(
  lines: Line[],
  { wardenFlags, mustBeWhole }: { wardenFlags: string[]; mustBeWhole?: true },
): Promise<void> {
  const { stdout } = process;
  const text = render(stdout, lines, wardenFlags);
  try {
    // Node's stream for a file ignores a short write, which is how a disk that fills up first shows.
    if (fstatSync(stdout.fd).isFile()) writeFileSync(stdout.fd, text);
    else
      await new Promise<void>((resolve, reject) => stdout.write(text, (error) => (error ? reject(error) : resolve())));
  } catch (error) {
    const isPipeClosed = error instanceof Error && 'code' in error && error.code === 'EPIPE';
    if (isPipeClosed && !mustBeWhole) return;
    throw new CommandError(`The output could not be written in full (${messageOf(error)}); send it somewhere else.`);
  }
}

/** JSON escapes only the first 32 control characters. `write` escapes the rest, and the result is still valid JSON. */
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

/** Asks for confirmation, and throws unless the operator types yes or passed --yes. */
export async function confirm(question: string, { yes }: { yes?: boolean }): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY || !process.stderr.isTTY)
    throw new UsageError('There is no terminal to ask on, so nothing was changed; pass --yes to go ahead.');
  const message = `${printable(question)} Type yes to go ahead:`;
  const answer = await input({ message }, { output: process.stderr }).catch(() => {
    // The prompt swallows Ctrl-C, so raise the signal again.
    process.emit('SIGINT');
    return '';
  });
  if (answer.trim().toLowerCase() !== 'yes') throw new CommandError('Nothing was changed.');
}
