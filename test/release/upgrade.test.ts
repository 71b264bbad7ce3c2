import { expect, it } from 'vitest';
import { sandboxSuite } from '../sandbox/suite.js';
import { denyBeyondReleasedPolicy, expectGone, expectKept } from '../scenarios/helpers.js';
import { lostFrom, released } from './compare.js';
import { playToEnd, playToMidway, scanTable } from './scenario.js';

/** Sentences for people may be reworded. Times, run ids and what AWS names at random differ from play to play. */
const FREE_TO_DIFFER = [
  ...['summary', 'evidence', 'next', 'detail', 'reason', 'reasons', 'message', 'error', 'decidedBy', 'claims'],
  ...['value', 'manifest', 'snapshot', 'at', 'since', 'lastCompleteRun', 'run'],
];

sandboxSuite('an upgrade from the release', (sandbox) => {
  const notifications = () => sandbox.messages.forPrograms;

  it('prints all that each command and notification printed, with the same exit status', {
    timeout: 300_000,
  }, async () => {
    const played = await playToMidway(sandbox);
    const announced = (messages) => messages.flatMap(({ opened }) => opened);
    const before = released('notifications', played);
    expect(Object.keys(notifications()[0])).toEqual(expect.arrayContaining(Object.keys(before[0])));
    expect(lostFrom(announced(before), announced(notifications()), FREE_TO_DIFFER)).toEqual([]);
    await playToEnd(sandbox, played);
    const commands = released('commands', played);
    for (const [line, { code, json }] of Object.entries(played.printed))
      expect(code, `${line} printed ${JSON.stringify(json)}`).toBe(commands[line].code);
    expect(lostFrom(commands, played.printed, FREE_TO_DIFFER)).toEqual([
      // A corrected result: the release left what a dead cluster costs out of the total.
      '.scan.json.monthlyCost was 47.46 and is 71.19',
    ]);
  });

  it('goes on from the released table, queue message, ClusterRole and member policy', {
    timeout: 300_000,
  }, async () => {
    const { aws, clock, deployment, kube, table } = sandbox;
    const played = await playToMidway(sandbox);
    const { orphan, approved, stuck, classic, live } = played.stacks;
    const { at, items } = released('table', played);
    await table.write((await scanTable(sandbox)).map(({ pk, sk }) => ({ delete: { pk, sk } })));
    await table.write(items.map((put) => ({ put })));
    Object.assign(aws, { lingering: false, interfaces: [], calls: [] });
    // Only the stored state now knows that this Ingress was rejected.
    await kube.delete('Event', 'shop/rejected.rejected');
    const [conflict] = (await sandbox.findings()).filter(({ kind }) => kind === 'class-conflict');

    await kube.grant('enforce', [], 'test/release/format-1');
    denyBeyondReleasedPolicy(sandbox);
    clock.ahead = at - Date.now();
    const Records = [{ body: JSON.stringify({ ...released('queue-message', played), at }) }];
    for (const name of ['Status', 'Cleanup']) await deployment.invoke(name, { Records });
    expect(deployment.crashes).toEqual([]);
    await expectGone(sandbox, stuck, classic);
    await expectKept(sandbox, orphan, approved, live);
    expect((await sandbox.findings()).map(({ kind }) => kind)).toContain('missing-permission');
    expect([await kube.get('Ingress', 'shop/stuck'), await kube.addressOf('shop/rejected')]).toEqual([undefined, '']);
    expect(await sandbox.findings()).toContainEqual(
      expect.objectContaining({ object: conflict.object, since: conflict.since }),
    );
    const announcedAgain = notifications().flatMap(({ opened }) => opened.map(({ kind }) => kind));
    expect(announcedAgain.filter((kind) => ['leak', 'class-conflict', 'ingress-rejected'].includes(kind))).toEqual([]);

    expect((await sandbox.findings()).map(({ kind }) => kind)).toContain('outdated-role');
    aws.intercept = undefined;
    // The reads that were denied are new guards, and so the approval has lapsed. Under the new policy it stands.
    await table.write(items.filter(({ sk }) => sk.startsWith('approval#')).map((put) => ({ put })));

    // The released timer is four minutes old, so the hour of grace ends sooner than an hour from now.
    const cleanUpAt = (minutes) => {
      clock.ahead = at + (minutes - 5) * 60_000 - Date.now();
      return sandbox.cleanup();
    };
    for (const minutes of [14, 28, 42, 54]) await cleanUpAt(minutes);
    await expectKept(sandbox, orphan);
    await expectGone(sandbox, approved);
    await cleanUpAt(58);
    await expectGone(sandbox, orphan);
  });
});
