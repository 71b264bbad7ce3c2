import { expect, it } from 'vitest';
import { toReported } from '../../lib/findings/model.js';
import { stackSubject } from '../../lib/findings/subject.js';
import { reconcileCleanup } from '../../lib/reconcilers/cleanup/reconciler.js';
import { sendOutbox } from '../../lib/reconcilers/run/announce.js';
import { addToOutbox, readOutbox } from '../../lib/store/outbox.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { enforce, expectGone, expectKept, stuck } from './helpers.js';

sandboxSuite('a deletion waits for its notice to reach subscribers', (sandbox) => {
  const notices = () =>
    sandbox.published.flatMap(({ message }) => JSON.parse(message).opened).filter(({ deletesAt }) => deletesAt);

  async function runAfter(minutes) {
    sandbox.advance(minutes);
    return reconcileCleanup(sandbox.platform, await sandbox.job());
  }

  /** Publishes the outbox as the dispatcher does. */
  async function publish(brokenTopic) {
    const { platform, table } = sandbox;
    if (brokenTopic) platform.subscribers.publish[brokenTopic] = () => Promise.reject(new Error('SNS is down'));
    const { changes } = await sendOutbox(platform, platform.subscribers, await readOutbox(table));
    if (changes.length > 0) await table.write(changes);
  }

  it('does not delete in the run that gives notice, even with no wait', async () => {
    await enforce(sandbox);
    const hanging = await stuck(sandbox, 'shop/old');
    await sandbox.cleanupOnce();
    await expectKept(sandbox, hanging);
    await sandbox.cleanupOnce();
    await expectGone(sandbox, hanging);
    expect(notices()).toHaveLength(1);
  });

  it.each(['programs', 'people'])('while the topic for %s is broken, and in the tick that mends it', async (topic) => {
    await enforce(sandbox, { orphanGrace: '6m' });
    const orphan = await sandbox.account.stack('shop/web');
    for (let run = 0; run < 3; run++) {
      await runAfter(5);
      await publish(topic);
    }
    sandbox.advance(5);
    await publish();
    await runAfter(0);
    await expectKept(sandbox, orphan);
    await runAfter(5);
    await expectGone(sandbox, orphan);
    expect(notices()).toHaveLength(1);
  });

  it('publishes the notice among 600 other findings', async () => {
    await enforce(sandbox);
    const orphan = await sandbox.account.stack('shop/web');
    const opened = Array.from({ length: 600 }, (_, index) => {
      const words = { summary: 'A guard holds it.', evidence: ['x'.repeat(400)], next: 'Approve it.' };
      const finding = { kind: 'deletion-held', subject: stackSubject(`ingress:shop/held${index}`), ...words };
      return { ...toReported(finding, 'prod'), cluster: 'prod', since: new Date(sandbox.clock.now()).toISOString() };
    });
    await sandbox.table.write(addToOutbox('0', { cluster: 'prod' }, { opened, closed: [], deletions: [] }));
    await sandbox.cleanupOnce();
    expect(JSON.parse(sandbox.published[0].message).omitted).toBeGreaterThan(0);
    expect(notices()).toMatchObject([{ object: 'ingress:shop/web' }]);
    await sandbox.cleanupOnce();
    await expectGone(sandbox, orphan);
  });

  it('publishes the notice of a snoozed finding', async () => {
    await enforce(sandbox, { mode: 'observe' });
    const orphan = await sandbox.account.stack('shop/web');
    const [{ id }] = (await sandbox.cleanupOnce()).findings;
    expect((await sandbox.cli('snooze', id, '--for', '7d', '--reason', 'known')).code).toBe(0);
    await enforce(sandbox);
    await sandbox.cleanupOnce();
    await expectKept(sandbox, orphan);
    expect(notices()).toMatchObject([{ id }]);
    await sandbox.cleanupOnce();
    await expectGone(sandbox, orphan);
  });

  it('gives notice again when the first one was lost', async () => {
    await enforce(sandbox);
    const orphan = await sandbox.account.stack('shop/web');
    await runAfter(5);
    const queued = await sandbox.table.query('outbox', 'news#');
    await sandbox.table.write(queued.map(({ pk, sk }) => ({ delete: { pk, sk } })));
    await sandbox.cleanupOnce();
    await expectKept(sandbox, orphan);
    expect(notices()).toHaveLength(1);
    await sandbox.cleanupOnce();
    await expectGone(sandbox, orphan);
  });
});
