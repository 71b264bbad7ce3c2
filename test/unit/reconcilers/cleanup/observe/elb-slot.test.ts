import { expect, it } from 'vitest';
import { TIMING } from '../../../../../lib/config/timing.js';
import { takeElbSlot } from '../../../../../lib/reconcilers/cleanup/observe/elb-slot.js';
import { MemoryTable } from '../../../../../lib/store/memory-table.js';
import { Deadline } from '../../../../../lib/util/deadline.js';
import { Kernel } from '../../../../simulation/kernel.js';

/** Plays runs, each given as the second at which it starts and its seconds of work. Returns when each held a turn. */
async function play(runs) {
  const clock = new Kernel();
  const memory = new MemoryTable();
  const table = { query: async (...args) => memory.query(...args), update: async (...args) => memory.update(...args) };
  const startedAt = clock.now();
  const second = () => (clock.now() - startedAt) / 1000;
  const held = runs.map(async ([startsAt, work], index) => {
    await clock.sleep(startsAt * 1000);
    const leased = { lease: { deadline: new Deadline(clock, TIMING.cleanup) } };
    const turn = await takeElbSlot({ id: `run-${index}`, table, clock, leased }, { account: '1', region: 'eu-west-1' });
    const from = second();
    await clock.sleep(work * 1000);
    await turn.release();
    return [from, second()];
  });
  const [times] = await Promise.all([Promise.all(held), clock.runFor(300_000)]);
  return times;
}

it('lets two runs finish while a third waits a little', async () => {
  expect(
    await play([
      [0, 120],
      [0, 120],
      [61, 20],
    ]),
  ).toEqual([
    [0, 120],
    [0, 120],
    [121, 141],
  ]);
});

it('leaves the work to the next run when no turn comes in two and a half minutes', async () => {
  await expect(
    play([
      [0, 200],
      [0, 200],
      [10, 20],
    ]),
  ).rejects.toThrow('deadline');
});
