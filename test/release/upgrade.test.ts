import { expect, it } from 'vitest';
import { sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept } from '../scenarios/helpers.js';
import { lostFrom, movedToNow, RELEASES, released } from './compare.js';
import { buildControlledWorld, readControls } from './controls.js';
import { buildMidwayWorld, playToEnd, playToMidway, scanTable } from './scenario.js';

/** Sentences for people may be reworded. Times, run ids and what AWS names at random differ from play to play. */
const FREE_TO_DIFFER = [
  ...['summary', 'evidence', 'next', 'detail', 'reason', 'reasons', 'message', 'error', 'decidedBy', 'claims'],
  ...['value', 'manifest', 'snapshot', 'at', 'since', 'lastCompleteRun', 'run', 'createdAt'],
];

/** A finding's id follows from its subject, and some subjects have a name that is drawn at random. */
const FREE_OF_IDS = [...FREE_TO_DIFFER, 'id'];

sandboxSuite('an upgrade from a release', (sandbox) => {
  const notifications = () => sandbox.messages.forPrograms;

  it('prints all that each command and notification printed, with the same exit status', {
    timeout: 300_000,
  }, async () => {
    const played = await playToMidway(sandbox);
    await sandbox.deployment.dispatch();
    expect(sandbox.deployment.crashes).toEqual([]);
    const announced = (messages) => messages.flatMap(({ opened = [] }) => opened);
    for (const before of RELEASES.map((release) => released(release, 'notifications', played))) {
      expect(Object.keys(notifications()[0])).toEqual(expect.arrayContaining(Object.keys(before[0])));
      expect(lostFrom(announced(before), announced(notifications()), FREE_OF_IDS)).toEqual([]);
    }
    await playToEnd(sandbox, played);
    const [first, second] = RELEASES.map((release) =>
      lostFrom(released(release, 'commands', played), played.printed, FREE_OF_IDS),
    );
    // The changelog has each of these.
    const removed = ['.scan.json.unverified was array and is undefined'];
    expect(first).toEqual([...removed, '.scan.json.monthlyCost was 47.46 and is 71.19']);
    expect(second).toEqual([
      ...removed,
      '.approve shop/approved --cluster prod --yes.json.approvals[].traffic was 500 and is 0',
    ]);
  });

  async function replaceTable({ at, items }) {
    await sandbox.table.write((await scanTable(sandbox)).map(({ pk, sk }) => ({ delete: { pk, sk } })));
    await sandbox.table.write(items.map((put) => ({ put })));
    sandbox.clock.ahead = at - Date.now();
    return at;
  }

  it('shows the remedies, approvals, snoozes and pauses that 0637078 stored, and honours them', async () => {
    const world = await buildControlledWorld(sandbox);
    const recorded = movedToNow(released('0637078', 'controls', world));
    await replaceTable(recorded);
    // A remedy is no longer a finding of its own. The next run shows it on its controller's.
    for (const cluster of recorded.printed.status.clusters)
      cluster.findings = cluster.findings.filter(({ kind }) => kind !== 'remedy-applied');
    expect(lostFrom(recorded.printed, await readControls(sandbox), FREE_TO_DIFFER)).toEqual([]);
    await sandbox.cleanup();
    await expectKept(sandbox, world.orphan);
    expect(await sandbox.cli('resume', '--cluster', 'prod')).toMatchObject({ code: 0 });
    await sandbox.cleanup();
    await expectGone(sandbox, world.orphan);
  });

  it.each(RELEASES)('goes on from the table of %s', async (release) => {
    const { aws, clock, kube } = sandbox;
    const played = await buildMidwayWorld(sandbox);
    const { orphan, approved, stuck, classic, live } = played.stacks;
    const at = await replaceTable(movedToNow(released(release, 'table', played)));
    Object.assign(aws, { lingering: false, interfaces: [] });
    sandbox.published = [];
    // Only the stored state now knows that this Ingress was rejected.
    await kube.delete('Event', 'shop/rejected.rejected');
    const [conflict] = (await sandbox.findings()).filter(({ kind }) => kind === 'class-conflict');

    await sandbox.status();
    await sandbox.cleanup();
    await expectGone(sandbox, stuck, classic, approved);
    await expectKept(sandbox, orphan, live);
    expect([await kube.get('Ingress', 'shop/stuck'), await kube.addressOf('shop/rejected')]).toEqual([undefined, '']);
    expect(await sandbox.findings()).toContainEqual(
      expect.objectContaining({ object: conflict.object, since: conflict.since }),
    );
    const news = sandbox.published.map(({ message }) => JSON.parse(message));
    expect(news.flatMap(({ closed }) => closed).map(({ object }) => object)).toContain('ingress:shop/approved');
    // The one that is announced again has news: no release gave the time of a deletion.
    const known = ['leak', 'class-conflict', 'ingress-rejected'];
    expect(news.flatMap(({ opened }) => opened).filter(({ kind }) => known.includes(kind))).toMatchObject([
      { object: 'ingress:shop/orphan', deletesAt: expect.any(String) },
    ]);

    // The released timer is four minutes old, so the hour of grace ends sooner than an hour from now.
    const cleanUpAt = (minutes) => {
      clock.ahead = at + (minutes - 5) * 60_000 - Date.now();
      return sandbox.cleanup();
    };
    for (const minutes of [14, 28, 42, 54]) await cleanUpAt(minutes);
    await expectKept(sandbox, orphan);
    await cleanUpAt(58);
    await expectGone(sandbox, orphan);
  });
});
