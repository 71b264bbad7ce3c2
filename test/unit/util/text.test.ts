import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { printable, shell } from '../../../lib/util/text.js';

it('keeps any text one shell word', () => {
  const words = fc.sample(fc.oneof(fc.string(), fc.string({ unit: fc.constantFrom(...'\'"$`\\ ;#~*\n\u001b') })), {
    seed: 1,
    numRuns: 300,
  });
  const script = words.map((word) => `printf '<%s>\\n' ${shell`${word}`}`).join('\n');
  expect(execFileSync('sh', ['-c', script], { encoding: 'utf8' })).toBe(
    words.map((word) => `<${printable(word)}>\n`).join(''),
  );
});
