import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { parse } from 'yaml';

const BIN = 'dist/cli/ingress-warden.js';
const cli = (args, input) =>
  spawnSync(process.execPath, [BIN, ...args], {
    input,
    encoding: 'utf8',
    env: { AWS_EC2_METADATA_DISABLED: 'true', AWS_ENDPOINT_URL: 'http://127.0.0.1:1' },
  });

it('validate prints the effective config, which is itself a parameter', () => {
  const { status, stdout } = cli(['validate', 'examples/prod.yaml']);
  expect([status, parse(stdout).cleanup]).toMatchObject([0, { orphanGrace: '2h', stuckAfter: '30m' }]);
  expect(cli(['validate', '-'], stdout).stdout).toBe(stdout);
  expect(JSON.parse(cli(['validate', 'examples/payments.json', '--json']).stdout)).toMatchObject({
    valid: true,
    config: { region: 'us-east-2' },
  });
});

it('validate warns, refuses and tells a wrong call apart', () => {
  expect(cli(['validate', '-'], 'cleanup: {orphanGrace: 0s}')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('warning: cleanup.orphanGrace'),
  });
  expect(cli(['validate', '-'], 'cleanup: {mode: on}')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('cleanup.mode'),
  });
  expect(
    [cli(['validate', 'nothing.yaml']), cli(['run', '--nope']), cli(['explain', 'x']), cli([])].map(
      ({ status }) => status,
    ),
  ).toEqual([2, 2, 2, 2]);
});

it.each(['latin1', 'utf16le'])('validate refuses a file in %s', (encoding) => {
  const fleet = 'match: {tags: {team: Zürich}}';
  expect(cli(['validate', '-'], Buffer.from(fleet, encoding))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('is not UTF-8 text'),
  });
  expect(parse(cli(['validate', '-'], `\uFEFF${fleet}`).stdout).match.tags).toEqual({ team: 'Zürich' });
});

it('validate refuses oversized input without waiting for its end', async () => {
  const child = spawn(process.execPath, [BIN, 'validate', '-'], { env: {} });
  child.stdin.write('é'.repeat(5000));
  const [[status], stderr] = await Promise.all([once(child, 'exit'), text(child.stderr)]);
  expect([status, stderr]).toEqual([1, expect.stringContaining('longer than 8192 bytes')]);
  expect(cli(['validate', '/dev/zero']).stderr).toContain('longer than 8192 bytes');
});

it('validate knows a fleet, and --version prints the version', () => {
  expect(parse(cli(['validate', '-'], 'match: {names: ci-*}').stdout).match).toEqual({ names: ['ci-*'] });
  expect(cli(['--version']).stdout.trim()).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});

it.each([
  ['pause', '--reason'],
  ['pause --reason x --for soon', 'not a duration'],
  ['snooze 3f2a9c81d0e4 --reason x', 'add --for'],
  ['snooze 3f2a9c81d0e4 --for 1d', 'Say why'],
  ['history --limit 0', 'not a number of entries'],
  ['report --since 2030-13-01', 'not a date'],
])('refuses "%s" before it calls AWS', (line, advice) => {
  expect(cli(line.split(' '))).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
});

it('opens help with examples, and loads no SDK for it', () => {
  for (const args of [['--help'], ['sweep', '--help'], ['cluster', 'add', '--help']])
    expect(cli(args)).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Examples:/) });
  const loaded = (file) => {
    const code = readFileSync(file, 'utf8');
    return (
      code +
      [...code.matchAll(/(?:from|import)"(\.\/[^"]+)"/g)].map(([, path]) => loaded(join(dirname(file), path))).join('')
    );
  };
  expect(['Examples:', 'AWS4-HMAC-SHA256'].map((part) => loaded(BIN).includes(part))).toEqual([true, false]);
});
