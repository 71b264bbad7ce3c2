import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { TIMING } from '../../../lib/config/timing.js';
import { WriteGate } from '../../../lib/store/gate.js';
import { Lease } from '../../../lib/store/lease.js';
import { PauseWatch, putPause } from '../../../lib/store/pauses.js';
import { Deadline } from '../../../lib/util/deadline.js';
import { messageOf } from '../../../lib/util/text.js';
import { StrictTable } from '../../simulation/strict-table.js';

async function setUp() {
  const clock = { time: 0, now: () => clock.time };
  const table = new StrictTable();
  const lease = await Lease.acquire({
    table: { update: async (...args) => table.update(...args) },
    key: { pk: 'a', sk: 'b' },
    holder: 'run',
    now: 0,
    deadline: new Deadline(clock, TIMING.cleanup),
  });
  return {
    clock,
    table,
    lease,
    pause: new PauseWatch({ table, clock }, { id: 'prod', arn: 'arn' }),
    gate: new WriteGate({ delete: async (id) => `deleted ${id}` }),
  };
}

it.each([
  ['enforce', false, 'deleted web'],
  ['observe', true, 'deleted web'],
  ['observe', false, 'a write was attempted in observe mode'],
  ['off', true, 'a write was attempted in off mode'],
])('in %s mode, with approved %s', async (mode, approved, outcome) => {
  const { gate, lease, pause } = await setUp();
  expect(await gate.open({ lease, pause, mode, approved }).delete('web').catch(messageOf)).toBe(outcome);
});

it.each([
  ['the deadline is near', ({ clock }) => Object.assign(clock, { time: 220_000 }), 'deadline'],
  ['the lease is released', ({ lease }) => lease.release(), 'no longer ours'],
  [
    'the fleet is paused',
    ({ table }) => table.write(putPause({ key: '1', by: 'Ops', reason: 'restore', at: 0 })),
    'Ops paused the whole fleet: restore',
  ],
  [
    'the pauses cannot be read',
    ({ table }) => Object.assign(table, { query: () => Promise.reject(new Error('down')) }),
    'counts as a pause',
  ],
])('stops a writer that it has handed out once %s', async (_, change, message) => {
  const world = await setUp();
  const writer = world.gate.open({ lease: world.lease, pause: world.pause, mode: 'enforce' });
  expect(await writer.delete('first')).toBe('deleted first');
  await change(world);
  await expect(writer.delete('web')).rejects.toThrow(message);
});

it('lets no write compile that does not pass it', () => {
  const folder = 'node_modules/.cache/gate';
  const lines = [
    "import type { ClusterAccess, KubeAccess } from '../../../lib/reconcilers/run/platform.js';",
    'declare const access: ClusterAccess & KubeAccess, permit: Parameters<typeof access.cloudGate.open>[0];',
    "access.cloudGate.open(permit).deleteTargetGroup('gated');",
    "access.cloud.deleteTargetGroup('on the reader');",
    "access.cloudGate.deleteTargetGroup('on the closed gate');",
    'access.kube.setFinalizers;',
  ];
  mkdirSync(folder, { recursive: true });
  writeFileSync(`${folder}/ungated.mts`, lines.join('\n'));
  writeFileSync(
    `${folder}/tsconfig.json`,
    JSON.stringify({ extends: '../../../tsconfig.json', include: [], files: ['ungated.mts'] }),
  );
  const { stdout } = spawnSync('npx', ['tsc', '-p', folder, '--pretty', 'false'], { encoding: 'utf8' });
  expect(
    [...stdout.matchAll(/\((\d+),\d+\): error/g)].map(([, line]) => Number(line)),
    stdout,
  ).toEqual([4, 5, 6]);
});
