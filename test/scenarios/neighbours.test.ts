import { join } from 'node:path';
import { expect, it } from 'vitest';
import { DROP, json } from '../sandbox/http.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import {
  approveCandidate,
  deny,
  ENFORCE,
  enforce,
  expectGone,
  expectKept,
  expectOnlyOrphanGoes,
  FINALIZER,
  stuck,
} from './helpers.js';

// Blue is the sandbox's cluster, prod. Green has adopted one of its ALBs.
sandboxSuite('a neighbouring cluster in the VPC', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));
  const askedForClusters = () => sandbox.aws.calls.filter(({ action }) => action === 'ListClusters').length;

  async function adoptedByGreen() {
    const green = await sandbox.addNeighbour();
    const stack = await sandbox.account.stack('shop/web');
    await green.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER], publishes: stack.dnsName });
    return { green, stack };
  }

  it('keeps what green publishes when blue is destroyed and swept', async () => {
    const { account, aws } = sandbox;
    await sandbox.configure({});
    await sandbox.configure({}, 'green');
    await sandbox.cleanup();
    const { stack } = await adoptedByGreen();
    await account.traffic(stack, 'RequestCount', 100_000, Date.now() - 3_600_000);
    const orphan = await account.stack('plain/orphan');
    aws.clusters.delete('prod');
    const { code, json: result } = await cli('sweep --cluster prod --yes --json');
    expect([code, said({ findings: result.blockers }, 'still-claimed')]).toEqual([
      1,
      expect.stringContaining('Ingress shop/web in cluster green publishes'),
    ]);
    await expectKept(sandbox, stack);
    await expectGone(sandbox, orphan);
  });

  it('refuses to sweep the cluster tag of a live cluster by --vpc, and sweeps another', async () => {
    const { account } = sandbox;
    await sandbox.configure({ clusterTag: 'old' });
    const [live, orphan] = [
      await account.stack('shop/web', { clusterTag: 'old' }),
      await account.stack('shop/web', { clusterTag: 'dead' }),
    ];
    await sandbox.kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] });
    expect(await cli(`sweep --cluster old --vpc ${account.vpcId} --yes`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Cluster prod shares this VPC and cluster tag'),
    });
    expect((await cli(`sweep --cluster dead --vpc ${account.vpcId} --yes`)).code).toBe(0);
    await expectKept(sandbox, live);
    await expectGone(sandbox, orphan);
  });

  it.each(['has no parameter', 'cannot be listed'])(
    'holds a stuck deletion with healthy targets while green %s',
    async (why) => {
      const green = await sandbox.addNeighbour();
      await enforce(sandbox);

      green.server.intercept = () => DROP;
      if (why === 'cannot be listed') deny(sandbox, ({ action }) => action === 'ListClusters');
      const [serving, dead] = [await stuck(sandbox, 'shop/web'), await stuck(sandbox, 'shop/dead')];
      await sandbox.account.registerTarget(serving);
      expect(said(await expectOnlyOrphanGoes(sandbox, serving), 'deletion-held')).toContain('unasked-neighbour');
      await expectGone(sandbox, dead);

      await approveCandidate(sandbox, 'ingress:shop/web');
      await sandbox.cleanup();
      await expectGone(sandbox, serving);
    },
  );

  it.each(['does not answer', 'cannot be described'])('holds an idle ALB while the enrolled green %s', async (why) => {
    await enforce(sandbox);
    await sandbox.configure({}, 'green');
    const green = await sandbox.addNeighbour();
    await sandbox.cleanup(1, 'green');
    const [adopted, orphan] = [await sandbox.account.stack('shop/web'), await sandbox.account.stack('plain/orphan')];
    await green.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER], publishes: adopted.dnsName });
    if (why === 'does not answer') green.server.intercept = () => DROP;
    else deny(sandbox, ({ url }) => url === '/clusters/green');
    expect(said(await sandbox.cleanup(3), 'leak-held', 'ingress:shop/web')).toContain('cluster green cannot be read');
    await expectKept(sandbox, adopted);
    await expectKept(sandbox, orphan);

    green.server.intercept = undefined;
    sandbox.aws.intercept = undefined;
    await sandbox.cleanup(3);
    await expectKept(sandbox, adopted);
    await expectGone(sandbox, orphan);
  });

  it("a standalone sweep keeps what green may own under blue's tag, while green's workloads are unread", async () => {
    const green = await sandbox.addNeighbour();
    await green.workload('kube-system/lbc', { args: ['--cluster-name=prod', '--ingress-class=alb'] });
    await green.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] });
    const [greens, orphan] = [await sandbox.account.stack('shop/web'), await sandbox.account.stack('plain/orphan')];
    green.server.intercept = ({ url }) => (url.includes('/apis/apps/') ? json({}, 403) : undefined);
    await cli(`sweep --cluster prod --standalone --yes --journal ${join(sandbox.scratch, 'neighbours.jsonl')}`);
    await expectKept(sandbox, greens);
    await expectGone(sandbox, orphan);
  });

  it("keeps an idle ALB under a tag that green may share, while green is another warden's", async () => {
    await sandbox.addNeighbour();
    await sandbox.configure({ clusterTag: 'shop', cleanup: ENFORCE });
    const idle = await sandbox.account.stack('shop/web', { clusterTag: 'shop' });
    expect(said(await sandbox.cleanup(3), 'leak-held')).toContain("its cluster tag shop is not this cluster's name");
    await expectKept(sandbox, idle);

    await sandbox.configure({}, 'green');
    await sandbox.cleanup(3);
    await expectGone(sandbox, idle);
  });

  it("holds a stuck deletion with healthy targets while another account's cluster cannot be described", async () => {
    await enforce(sandbox);
    await sandbox.configure({ roleArn: 'arn:aws:iam::444455556666:role/ingress-warden-member' }, 'far');
    const serving = await stuck(sandbox, 'shop/web');
    await sandbox.account.registerTarget(serving);
    deny(sandbox, ({ action }) => action === 'AssumeRole');
    expect(said(await sandbox.cleanup(2), 'deletion-held')).toContain('far of account 444455556666');
    await expectKept(sandbox, serving);

    sandbox.aws.intercept = undefined;
    await sandbox.cleanup(2);
    await expectGone(sandbox, serving);
  });

  it('finishes that deletion once green answers with no claim, whatever clusters other VPCs have', async () => {
    const green = await sandbox.addNeighbour();
    sandbox.addEksCluster('elsewhere', { vpcId: 'vpc-0123' });
    await enforce(sandbox);
    await sandbox.configure({}, 'green');
    // Under a tag of its own, green's Ingress of the same name has a stack of its own.
    await green.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] });
    const stack = await stuck(sandbox, 'shop/web');
    await sandbox.account.registerTarget(stack);
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
  });

  it('asks only when a stack is due, remembers a claim while green is silent, and starts the grace again after it', async () => {
    await enforce(sandbox, { orphanGrace: '8m' });
    await sandbox.configure({}, 'green');
    const { green, stack } = await adoptedByGreen();
    await sandbox.cleanup(2);
    expect(askedForClusters()).toBe(0);
    expect(kindsIn(await sandbox.cleanup())).toEqual(['still-claimed']);

    green.server.intercept = () => DROP;
    expect(said(await sandbox.cleanup(3), 'leak-held')).toContain('cluster green claimed it when it was last asked');
    await green.reset();
    await sandbox.cleanup(3);
    await expectKept(sandbox, stack);
    await sandbox.cleanup();
    await expectGone(sandbox, stack);
  });

  it('cancels a deletion when green binds a target group after the journal entry', async () => {
    const green = await sandbox.addNeighbour();
    await enforce(sandbox);
    await sandbox.configure({}, 'green');
    const stack = await stuck(sandbox, 'shop/web');
    sandbox.aws.intercept = async ({ params }) => {
      if (/event\W+deleting/.test(JSON.stringify(params)))
        await green.create('TargetGroupBinding', 'shop/web', { spec: { targetGroupARN: stack.targets[0] } });
    };
    await sandbox.cleanup();
    await expectKept(sandbox, stack);
    expect((await sandbox.journal()).map(({ event }) => event)).toEqual(['deleting', 'cancelled']);
  });

  it("scan does not call one cluster's load balancer the other's leak", async () => {
    const { account, kube } = sandbox;
    const { green } = await adoptedByGreen();
    await green.workload('kube-system/lbc', { args: ['--cluster-name=prod', '--ingress-class=alb'] });
    const blues = await account.stack('shop/blue');
    await kube.ingress('shop/blue', { className: 'alb', finalizers: [FINALIZER], publishes: blues.dnsName });
    await account.stack('plain/orphan');
    for (const line of ['scan --json', 'scan --cluster prod --json']) {
      const { json: scan } = await cli(line);
      for (const { findings } of scan.clusters)
        expect(findings.map(({ kind, object }) => `${kind} ${object}`)).toEqual([
          'leak ingress:plain/orphan',
          'shared-cluster-tag prod',
        ]);
      expect(scan.monthlyCost).toBe(23.73);
    }
  });
});
