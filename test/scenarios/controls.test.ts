import { expect, it } from 'vitest';
import { putStoredPlan, readStoredPlan } from '../../lib/reconcilers/cleanup/stored-plan.js';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { ENFORCE, enforce, expectGone, expectKept, stuck } from './helpers.js';

const status = { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } };

sandboxSuite('pausing, auditing, and clusters that the caller cannot reach', (sandbox) => {
  const cli = (line, ...more) => sandbox.cli(...line.split(' '), ...more, '--json');

  it('stops a run under way at its next delete, writes nothing while paused, and goes on after resume', async () => {
    const { aws, kube } = sandbox;
    await sandbox.configure({ status, cleanup: ENFORCE });
    const stack = await stuck(sandbox, 'shop/old');
    await kube.ingress('shop/web', { className: 'edge' });
    aws.intercept = async ({ action }) =>
      void (action === 'DeleteLoadBalancer' && (await cli('pause --reason restoring')));
    await sandbox.cleanup(2);
    await sandbox.status();
    expect(sandbox.writes).toEqual(['DeleteLoadBalancer']);
    expect((await cli('status')).json).toMatchObject({
      pauses: [{ reason: 'restoring' }],
      findings: [{ kind: 'paused' }],
    });

    sandbox.advance(24 * 60);
    for (let tick = 0; tick < 2; tick++) await sandbox.tick();
    expect(sandbox.deployment.printed).toContainEqual(expect.objectContaining({ Pauses: 1 }));
    expect(sandbox.messages.forPeople.map(({ subject }) => subject).join()).toContain('has lasted over a day');
    expect(sandbox.writes).toEqual(['DeleteLoadBalancer']);

    expect((await cli('resume --cluster prod')).json).toMatchObject({
      resumed: null,
      remaining: [{ reason: 'restoring' }],
    });
    await cli('resume');
    await sandbox.cleanup();
    await sandbox.status();
    await expectGone(sandbox, stack);
    expect(await kube.addressOf('shop/web')).toBe('edge.example.com');
  });

  it('pauses one cluster for a time, after which an orphan gets its grace again', async () => {
    await enforce(sandbox, { orphanGrace: '10m' });
    const orphan = await sandbox.account.stack('shop/gone');
    await cli('pause --cluster prod --for 22m --reason migration');
    await sandbox.cleanup(5);
    await expectKept(sandbox, orphan);
    await sandbox.cleanup(2);
    await expectGone(sandbox, orphan);
  });

  it('shows what enforcing would do, and afterwards who did what, why, and what it saves', async () => {
    await sandbox.configure({ status, cleanup: { stuckAfter: '0s' } });
    for (const id of ['shop/a', 'shop/b']) await sandbox.kube.ingress(id, { className: 'edge' });
    await sandbox.account.stack('shop/leak');
    await stuck(sandbox, 'shop/old');
    const planned = async (line) => (await cli(line)).json.clusters[0].changes.filter(({ type }) => type === 'delete');
    expect([await planned('plan'), await planned('plan --enforce')]).toMatchObject([
      [],
      [{ object: 'ingress:shop/old' }],
    ]);

    await cli('approve shop/old --cluster prod --yes --reason', 'ticket 7');
    await cli('run');
    const { stdout } = await sandbox.cli('history', '--since', '1h');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => line.split('  ')[2])
        .sort(),
    ).toEqual(['deleted', 'deleting', 'repaired']);
    const { entries } = (await cli('history')).json;
    expect((await cli('history --limit 1')).json.entries).toEqual(entries.slice(-1));
    expect((await cli('report')).json).toMatchObject({
      repaired: { prod: 2 },
      deleted: [{ object: 'ingress:shop/old', by: expect.stringContaining('arn:'), reason: 'ticket 7' }],
      monthlySaving: 23.73,
      leaks: [{ object: 'ingress:shop/leak' }],
      openMonthlyCost: 23.73,
    });
  });

  it("explains, plans and approves from the warden's stored plan when the cluster does not let the caller in", async () => {
    const { account, kube, table } = sandbox;
    await sandbox.configure({});
    const [unused, reclaimed] = [await account.stack('shop/unused'), await account.stack('shop/reclaimed')];
    await account.registerTarget(unused);
    for (const principal of kube.server.access.keys())
      if (principal !== WARDEN_ROLE) kube.server.access.delete(principal);
    expect(await cli('explain shop/unused --cluster prod')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/that you use|let you read/),
    });

    await sandbox.cleanup();
    const explained = await cli('explain shop/unused --cluster prod');
    expect(explained.stderr).toMatch(/plan that the warden stored .* ago/);
    expect(explained.json.stacks[0].guards.filter(({ holds }) => holds)).toMatchObject([{ guard: 'healthy-targets' }]);
    expect(await cli('plan')).toMatchObject({ code: 0, json: { clusters: [{ storedPlan: { complete: true } }] } });

    const stored = await readStoredPlan(table, CLUSTER_ARN);
    const approve = async (change) => {
      await table.write(putStoredPlan(CLUSTER_ARN, { ...stored, ...change }));
      return cli('approve shop/unused shop/reclaimed --cluster prod --yes');
    };
    expect((await approve({ at: Date.now() - 16 * 60_000 })).json.error).toContain('too old');
    expect((await approve({ complete: false })).json.error).toContain('too incomplete');
    expect(await approve({})).toMatchObject({ code: 0 });

    await kube.ingress('shop/other', { className: 'edge', publishes: reclaimed.dnsName });
    await sandbox.cleanup();
    await expectGone(sandbox, unused);
    await expectKept(sandbox, reclaimed);
  });
});
