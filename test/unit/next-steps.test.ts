import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { buildProgram } from '../../lib/cli/program.js';

/** The commands that a file of the source tells people to run, with a word in place of each value. */
function commandsIn(file) {
  const text = readFileSync(file, 'utf8')
    .replace(/^\s*(\/?\*|\/\/).*/gm, '')
    .replace(/\$\{clusterFlags(Of\([^)]*\))?\}/g, '--cluster x')
    .replace(/\$\{\w+ \? \['(--\w+)', \w+\] : \[]\}/g, '$1 x')
    .replace(/ \$\{sweepFlags\}/, '')
    .replace(/\$\{[^`{}]*\}/g, 'x');
  // The construct has no reader to print for, so its alarms name commands in plain sentences.
  const pattern = file.startsWith('lib/cdk/')
    ? /ingress-warden ((?:[\w-]+ )*?[\w-]+)(?=['"`.,;]| (?:prints|shows|checks|lists) )/g
    : /(?:wardenCommand`|command`ingress-warden )([^`]*)`/g;
  return [...text.matchAll(pattern)].map(([, line]) => line);
}

const FILES = globSync('lib/**/*.ts');
const COMMANDS = [...new Set(FILES.flatMap(commandsIn))];

async function parses(line) {
  const program = buildProgram(async () => {});
  await program.parseAsync(line.split(' '), { from: 'user' });
  return true;
}

it('finds the commands, and would refuse a wrong one', async () => {
  expect(COMMANDS).toEqual(expect.arrayContaining(['approve x --cluster x', 'explain x --cluster x', 'status']));
  await expect(parses('sweep')).rejects.toThrow('--cluster');
});

it.each(COMMANDS)('ingress-warden %s parses', async (line) => {
  expect(await parses(line)).toBe(true);
});
