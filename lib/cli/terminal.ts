import { createInterface } from 'node:readline/promises';
import { styleText } from 'node:util';
import { printable } from '../util/text.js';

type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow';

/** Text, or pieces of text of which some are styled. All of it is made printable on the way out. */
export type Line = string | (string | [Style, string])[];

/** Ends a command with one plain sentence. */
export class CliError extends Error {
  override readonly name = 'CliError';
  constructor(
    message: string,
    readonly exitCode = 1,
  ) {
    super(message);
  }
}

export const WRONG_CALL = 2;

export function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  const colour = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
  const piece = (part: string | [Style, string]): string => {
    if (typeof part === 'string') return printable(part);
    return colour ? styleText(part[0], printable(part[1])) : printable(part[1]);
  };
  stream.write(
    lines
      .map(
        (line) =>
          `${[line]
            .flatMap((parts) => (typeof parts === 'string' ? [parts] : parts))
            .map(piece)
            .join('')}\n`,
      )
      .join(''),
  );
}

/** Waits for a slow reader, and stops when one such as `head` has had enough. */
export async function writeAll(
  stream: NodeJS.WriteStream,
  batches: AsyncIterable<Line[]>,
  interrupt: AbortSignal,
): Promise<void> {
  for await (const lines of batches) {
    interrupt.throwIfAborted();
    write(stream, lines);
    if (await new Promise((resolve) => stream.write('', resolve))) return;
  }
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
    throw new CliError('There is no terminal to ask on, so nothing was changed; pass --yes to go ahead.', WRONG_CALL);
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    prompt.on('SIGINT', () => process.emit('SIGINT'));
    process.once('SIGINT', () => resolve(''));
    prompt.on('close', () => resolve(''));
    prompt.question(`${printable(question)} Type yes to go ahead: `).then(resolve, () => resolve(''));
  });
  prompt.close();
  if (answer.trim().toLowerCase() !== 'yes') throw new CliError('Nothing was changed.');
}
