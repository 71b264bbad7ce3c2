import { expect, it } from 'vitest';
import { sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept } from '../scenarios/helpers.js';
import { LATEST, lostFrom, movedToNow, RELEASES, released } from './compare.js';
import { buildControlledWorld, readControls } from './controls.js';
import { buildMidwayWorld, playToEnd, playToMidway, scanTable } from './scenario.js';

/** Sentences for people may be reworded. Times, run ids and what AWS names at random differ from play to play. */
const FREE_TO_DIFFER = [
  ...['summary', 'evidence', 'next', 'detail', 'reason', 'reasons', 'message', 'error', 'decidedBy', 'claims', 'why'],
  ...['value', 'manifest', 'snapshot', 'at', 'since', 'lastCompleteRun', 'run', 'createdAt', 'deletesAt'],
];

/** A finding's id follows from its subject, and some subjects have a name that is drawn at random. */
const FREE_OF_IDS = [...FREE_TO_DIFFER, 'id'];

/** Two recordings were not made at the same pace, so their snoozes end seconds apart. */
const FREE_OF_ENDS = [...FREE_TO_DIFFER, 'snoozedUntil'];

/** 0637078 had no probes and fewer guards, and kept a remedy in a finding of its own. Its next run adds these. */
const NEWER_THAN_FORMAT_1 =
  /\.probes lost|\.findings\[]\.(remedyAt|expected|severity) |\.guards\[]\.guard was (\S*auto-scaling|controller-refuses)/;

sandboxSuite('an upgrade from a release', (sandbox) => {
  const notifications = () => sandbox.messages.forPrograms;

  it('prints all that each command and notification printed, with the same exit status', {
    timeout: 300_000,
  }, async () => {
    const played = await playToMidway(sandbox);
    await sandbox.deployment.dispatch();
    expect(sandbox.deployment.crashes).toEqual([]);
    const announced = (messages) => messages.flatMap(({ opened = [] }) => opened);
    const before = released(LATEST, 'notifications', played);
    expect(Object.keys(notifications()[0])).toEqual(expect.arrayContaining(Object.keys(before[0])));
    expect(lostFrom(announced(before), announced(notifications()), FREE_OF_IDS)).toEqual([]);
    await playToEnd(sandbox, played);
    expect(lostFrom(released(LATEST, 'commands', played), played.printed, FREE_OF_IDS)).toEqual([
      // The changelog has this: the parameter is of a cluster that the warden never saw.
      '.run --cluster broken.json.findings[].severity was critical and is warning',
    ]);
  });

  async function replaceTable({ at, items }) {
    await sandbox.table.write((await scanTable(sandbox)).map(({ pk, sk }) => ({ delete: { pk, sk } })));
    await sandbox.table.write(items.map((put) => ({ put })));
    sandbox.clock.ahead = at - Date.now();
    return at;
  }

  it.each(RELEASES.slice(1))('shows and honours the remedies, approvals, snoozes and pauses of %s', async (release) => {
    const world = await buildControlledWorld(sandbox);
    await replaceTable(movedToNow(released(release, 'controls', world)));
    // Each release stored the same story, so the commands must print what the latest release printed of it.
    const { printed } = movedToNow(released(LATEST, 'controls', world));
    const lost = lostFrom(printed, await readControls(sandbox), release === LATEST ? FREE_TO_DIFFER : FREE_OF_ENDS);
    expect(lost.filter((path) => release === LATEST || !NEWER_THAN_FORMAT_1.test(path))).toEqual([]);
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
    // No release kept a receipt for a notice of deletion, so that is sent once more. Nothing else is announced again.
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
