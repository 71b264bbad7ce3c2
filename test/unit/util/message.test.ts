import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { command, messageSchema, msg, print, printAll, wardenCommand } from '../../../lib/util/message.js';
import { printable } from '../../../lib/util/text.js';

it('keeps any text one shell word', () => {
  const words = fc.sample(fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(...'\'"$`\\ ;#~*\n\u001b') })), {
    seed: 1,
    numRuns: 300,
  });
  const script = words.map((word) => print(command`printf ${'<%s>\\n'} ${word}`)).join('\n');
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(
    words.map((word) => `<${printable(word)}>\n`).join(''),
  );
});

const FLAGS = ['--region', 'eu-west-1'];

it("adds the reader's flags to the warden's commands, and to nothing else", () => {
  const tag = 'see ingress-warden history for why';
  const message = msg`${tag}: ${wardenCommand`explain ${tag}`} or ${command`ingress-warden validate ${['a b', 'c']}`} ${tag}`;
  expect(print(message, FLAGS)).toBe(
    `${tag}: ingress-warden explain '${tag}' --region eu-west-1 or ingress-warden validate 'a b' c ${tag}`,
  );
  expect(printAll({ next: tag, fix: [message] }, FLAGS)).toEqual({ next: tag, fix: [print(message, FLAGS)] });
});

it('keeps a command through storage, and a stored sentence as it is', () => {
  const stored = (message) => messageSchema.parse(JSON.parse(JSON.stringify(message)));
  expect(print(stored(msg`Run: ${wardenCommand`status`}`), FLAGS)).toBe(
    'Run: ingress-warden status --region eu-west-1',
  );
  expect(print(stored('Run: ingress-warden status'), FLAGS)).toBe('Run: ingress-warden status');
});
