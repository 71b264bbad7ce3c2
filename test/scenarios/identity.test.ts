import { expect, it } from 'vitest';
import { reconcileCleanup } from '../../lib/reconcilers/cleanup/reconciler.js';
import { jobsOf } from '../../lib/runtime/jobs.js';
import { readRecords } from '../../lib/store/records.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { ENFORCE, enforce, expectGone, expectKept, FINALIZER } from './helpers.js';
import { installLbc } from './installs.js';

const CLEANUP = { ...ENFORCE, afterClusterDeletion: true };

sandboxSuite('a cluster is not its id', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));
  const pointAt = (name) =>
    sandbox.configure({
      name,
      cleanup: CLEANUP,
      status: { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } },
    });

  async function cleanUpAll(runs) {
    const findings = [];
    for (let run = 0; run < runs; run++) {
      sandbox.advance(5);
      findings.length = 0;
      for (const { config } of jobsOf(await sandbox.fleet(), await readRecords(sandbox.table, sandbox.clock.now())))
        findings.push(...(await sandbox.runAndPublish(reconcileCleanup, config.id)).findings);
    }
    return { findings };
  }

  /** The id prod names blue, which is seen, leaks a stack and is deleted. Green is the sandbox's own cluster, in the same VPC. */
  async function loseBlue() {
    sandbox.addEksCluster('blue');
    await pointAt('blue');
    await sandbox.cleanup();
    sandbox.aws.clusters.delete('blue');
    return sandbox.account.stack('shop/web', { clusterTag: 'blue' });
  }

  it("a command that was printed for blue's leak reaches blue, after the id has moved to green", async () => {
    const { account } = sandbox;
    const blues = await loseBlue();
    const greens = await account.stack('shop/web', { name: 'greens' });
    for (const stack of [blues, greens]) await account.registerTarget(stack);
    const [command] = /approve .*/.exec(said(await sandbox.cleanup(), 'leak-held'));
    await pointAt('prod');
    expect((await cli(`${command} --yes`)).code).toBe(0);
    await cleanUpAll(1);
    await expectGone(sandbox, blues);
    await expectKept(sandbox, greens);
  });

  it('a command for a cluster that is forgotten does not reach another that had its id', async () => {
    const blues = await loseBlue();
    await sandbox.unconfigure();
    for (const line of ['approve shop/web', 'sweep'])
      expect(await cli(`${line} --cluster prod@00000000 --yes`)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('There is no parameter or record for prod@00000000'),
      });
    await expectKept(sandbox, blues);
  });

  it("the commands that only read go by a pinned id too, and show nothing of a successor's", async () => {
    const { account } = sandbox;
    await installLbc(sandbox);
    await sandbox.configure({ probe: { every: '5m' }, cleanup: { afterClusterDeletion: true } });
    await account.stack('shop/web');
    const [pinned] = /prod@\w+/.exec(said(await sandbox.cleanup(), 'leak'));
    expect((await cli(`report --cluster ${pinned} --json`)).json.leaks).toMatchObject([{ object: 'ingress:shop/web' }]);
    for (const command of ['history', 'report', 'restore shop/web'])
      expect(await cli(`${command} --cluster prod@00000000`)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('prod names another cluster now'),
      });

    sandbox.addEksCluster('prod', { vpcId: (await sandbox.openAccount()).vpcId, createdAt: 1_700_000_500 });
    await sandbox.cleanup();
    await sandbox.status();
    const { clusters } = (await cli('status --json')).json;
    expect(clusters.map(({ cluster, probes }) => [cluster, probes.length])).toEqual([
      ['prod', 1],
      [pinned, 0],
    ]);
  });

  it.each(['before', 'after'])('a pause of the id %s it moves covers both clusters', async (when) => {
    const blues = await loseBlue();
    if (when === 'before') await cli('pause --cluster prod --reason cutover');
    await pointAt('prod');
    if (when === 'after') await cli('pause --cluster prod --reason cutover');
    await sandbox.kube.ingress('shop/api', { className: 'edge' });
    await cleanUpAll(3);
    await sandbox.status();
    expect(sandbox.writes).toEqual([]);

    await cli('resume --cluster prod');
    await cleanUpAll(2);
    await sandbox.status();
    await expectGone(sandbox, blues);
    expect(await sandbox.kube.addressOf('shop/api')).toBe('edge.example.com');
  });

  it.each(['the scheduled runs', 'a sweep'])('%s can clear the old VPC of a name that is used again', async (by) => {
    const { account, kube } = sandbox;
    await pointAt('prod');
    await sandbox.cleanup();
    const old = await account.stack('shop/web');
    const elsewhere = await sandbox.openAccount();
    sandbox.addEksCluster('prod', { vpcId: elsewhere.vpcId, createdAt: 1_700_000_500 });
    const current = await elsewhere.stack('shop/web', { name: 'current' });
    await kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER], publishes: current.dnsName });
    if (by === 'a sweep') {
      expect((await cli(`sweep --cluster prod --vpc ${account.vpcId} --yes`)).code).toBe(0);
    } else {
      const { findings } = await cleanUpAll(2);
      expect(findings).toContainEqual(
        expect.objectContaining({ kind: 'leak', cluster: expect.stringMatching(/^prod@/) }),
      );
      await cleanUpAll(1);
    }
    await expectGone(sandbox, old);
    await expectKept(sandbox, current);
  });

  it('a short pause does not end one that has no end, and resume names both', async () => {
    await enforce(sandbox);
    const orphan = await sandbox.account.stack('shop/web');
    await cli('pause --reason restore');
    await cli('pause --for 10m --reason upgrade');
    await sandbox.cleanup(5);
    await expectKept(sandbox, orphan);
    expect((await cli('resume')).stdout).toMatch(/Ended: .*restore\nEnded: .*upgrade/);
    await sandbox.cleanup(2);
    await expectGone(sandbox, orphan);
  });
});
