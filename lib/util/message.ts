// A message for a person may contain commands to paste. The commands stay data until the message is printed, because
// only then is it known which flags the reader needs to reach the warden. The rest of the text is never changed.

import { cloneDeepWith } from 'es-toolkit';
import * as z from 'zod';
import { printable } from './text.js';

const commandSchema = z.object({
  argv: z.array(z.string()),
  /** True for a command that reaches the deployed warden, and so takes the reader's --region, --profile and so on. */
  takesWardenFlags: z.literal(true).optional(),
});

type Part = string | z.infer<typeof commandSchema>;

class MessageWithCommands {
  constructor(readonly parts: Part[]) {}

  /** The text without any reader's flags, for logs and the journal. */
  toString(): string {
    return print(this);
  }
}

export type Message = string | MessageWithCommands;

export const messageSchema: z.ZodType<Message> = z.union([
  z.string(),
  z
    .object({ parts: z.array(z.union([z.string(), commandSchema])) })
    .transform(({ parts }) => new MessageWithCommands(parts)),
]);

/** Like a template literal, but the commands among its values stay commands. */
export function msg(fixed: TemplateStringsArray, ...values: (Message | number)[]): Message {
  return joinMessages(
    fixed.flatMap((text, index) => [text, toMessage(values[index] ?? '')]),
    '',
  );
}

const toMessage = (value: Message | number): Message => (typeof value === 'number' ? String(value) : value);

export function joinMessages(messages: Message[], separator: string): Message {
  if (messages.every((message) => typeof message === 'string')) return messages.join(separator);
  const parts = messages.flatMap((message, index) => [
    index > 0 ? separator : '',
    ...(typeof message === 'string' ? [message] : message.parts),
  ]);
  return new MessageWithCommands(parts.filter((part) => part !== ''));
}

/** The values in a command template. A string is one argument, whatever it contains, and an array is several. */
export type Arguments = (string | string[])[];

export const argvOf = (fixed: TemplateStringsArray, values: Arguments): string[] =>
  fixed.flatMap((text, index) => [...text.split(' ').filter(Boolean), ...[values[index] ?? []].flat()]);

/** A complete command, such as command`aws ec2 delete-security-group --group-id ${id}`. */
export const command = (fixed: TemplateStringsArray, ...values: Arguments): Message =>
  new MessageWithCommands([{ argv: argvOf(fixed, values) }]);

/** A command of the warden's CLI, such as wardenCommand`status --cluster ${id}`. Printing adds the reader's flags. */
export const wardenCommand = (fixed: TemplateStringsArray, ...values: Arguments): Message =>
  new MessageWithCommands([{ argv: ['ingress-warden', ...argvOf(fixed, values)], takesWardenFlags: true }]);

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-][\w@%+=:,./#-]*$/.test(word) ? word : `'${printable(word).replaceAll("'", `'\\''`)}'`;

/** `wardenFlags` are the arguments by which the reader reaches the warden. */
export function print(message: Message, wardenFlags: string[] = []): string {
  if (typeof message === 'string') return message;
  const printPart = (part: Part): string =>
    typeof part === 'string'
      ? part
      : [...part.argv, ...(part.takesWardenFlags ? wardenFlags : [])].map(shellWord).join(' ');
  return message.parts.map(printPart).join('');
}

/** A copy of any data, with each message in it printed. */
export const printAll = (value: unknown, wardenFlags: string[] = []): unknown =>
  cloneDeepWith(value, (inner) => (inner instanceof MessageWithCommands ? print(inner, wardenFlags) : undefined));

/** An error whose message may contain commands. */
export class MessageError extends Error {
  constructor(readonly text: Message) {
    super(print(text));
  }
}
