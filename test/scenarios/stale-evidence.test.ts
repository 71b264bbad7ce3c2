import { expect, it } from 'vitest';
import { withAccess } from '../../lib/operator/clusters/access.js';
import { dryRunStatus } from '../../lib/reconcilers/status/reconciler.js';
import { json } from '../sandbox/http.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { approveCandidate, expectGone, FINALIZER, stuck } from './helpers.js';
import { afterStallAfter, installLbc, installNginx, LBC_LEASE, PUBLIC, statusRuns } from './installs.js';

sandboxSuite('what is left from another time', (sandbox) => {
  it.each([
    ['moved to a class that is not known', 'traefik', false],
    ['names no class', undefined, false],
    ['is still in the class of a running LBC', 'alb', true],
  ])("replaces the address of an Ingress with LBC's finalizer that %s: %#", async (_, className, isReplaced) => {
    const stack = await sandbox.account.stack('shop/web');
    if (isReplaced) await installLbc(sandbox);
    await sandbox.kube.ingress('shop/web', { className, finalizers: [FINALIZER], publishes: 'proxy.example.com' });
    await sandbox.configure({});
    await statusRuns(sandbox, 3);
    expect(await sandbox.kube.addressOf('shop/web')).toBe(isReplaced ? stack.dnsName : 'proxy.example.com');
  });

  it('moves no address to a source that no pod runs with, and does once the rollout is over', async () => {
    const { kube } = sandbox;
    async function rollOut(address, status) {
      const args = ['/nginx-ingress-controller', '--election-id=leader', `--publish-status-address=${address}`];
      const containers = [{ name: 'controller', image: 'registry.example.com/mirrored:1', args }];
      const { metadata } = await kube.patch('Deployment', 'net/nginx', {
        spec: { template: { spec: { containers } } },
      });
      await kube.setStatus('Deployment', 'net/nginx', { observedGeneration: metadata.generation, ...status });
    }
    const finished = { replicas: 1, updatedReplicas: 1, readyReplicas: 1 };
    await installNginx(sandbox);
    await rollOut('old.example.com', finished);
    await kube.ingress('shop/web', { className: 'nginx', publishes: 'old.example.com' });
    await sandbox.configure({ status: { discover: true } });
    await statusRuns(sandbox, 1);

    await rollOut('new.example.com', { ...finished, replicas: 2 });
    await statusRuns(sandbox, 6);
    expect(await kube.addressOf('shop/web')).toBe('old.example.com');

    await kube.setStatus('Deployment', 'net/nginx', finished);
    await statusRuns(sandbox, 5);
    expect(await kube.addressOf('shop/web')).toBe('new.example.com');
  });

  it.each([
    ["the workload's Service", PUBLIC, false],
    ["the entry's Service", 'retired.example.com', true],
  ])('fills a status from a disputed entry only if the controller writes it: %s', async (_, written, isFilled) => {
    const { kube } = sandbox;
    await installNginx(sandbox);
    await kube.service('net/retired', { publishes: 'retired.example.com' });
    await kube.ingress('shop/web', { className: 'nginx', publishes: written });
    await kube.ingress('shop/new', { className: 'nginx' });
    await sandbox.configure({ status: { classes: { nginx: { publishService: 'net/retired' } } } });
    expect(kindsIn(await statusRuns(sandbox, 3))).toEqual(['parameter-mismatch']);
    expect((await kube.addressOf('shop/new')) === 'retired.example.com').toBe(isFilled);
  });

  it('pages for no leader whose clock is two minutes slow, until it stops renewing', async () => {
    await installLbc(sandbox);
    await sandbox.configure({});
    sandbox.advance(5);
    for (let minute = 0; minute < 5; minute++) {
      await sandbox.kube.lease(LBC_LEASE, 'lbc-5c8b-q7p2m_1', { renewedAt: sandbox.clock.now() - 120_000 });
      expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    }
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual(['no-leader']);
  });

  it.each([
    ['is renewed by a slow clock', true, []],
    ['does not change', false, ['no-leader']],
  ])('has a dry run read a Lease twice that %s', async (_, isRenewed, kinds) => {
    await installLbc(sandbox);
    await sandbox.configure({});
    sandbox.advance(5);
    const renew = () => sandbox.kube.lease(LBC_LEASE, 'lbc-5c8b-q7p2m_1', { renewedAt: sandbox.clock.now() - 120_000 });
    await renew();
    sandbox.kube.server.intercept = async ({ url }) => void (isRenewed && url.includes('/leases/') && (await renew()));
    const [{ platform }, job] = [sandbox, await sandbox.job()];
    expect(kindsIn(await withAccess(platform, job.config, (access) => dryRunStatus(platform, job, access)))).toEqual(
      kinds,
    );
  });

  it('gives a controller that was just restored with its old Lease time to take it', async () => {
    await installLbc(sandbox);
    await sandbox.kube.lease(LBC_LEASE, 'lbc-5c8b-q7p2m_1', { renewedAt: sandbox.clock.now() - 86_400_000 });
    await sandbox.configure({});
    for (let minute = 0; minute < 3; minute++) expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    expect(kindsIn(await statusRuns(sandbox, 2))).toEqual(['no-leader']);
  });

  it.each(['the rule', 'an approval'])('keeps a stall open after deleting its ALB by %s', async (by) => {
    await installLbc(sandbox);
    await sandbox.configure({ cleanup: { mode: by === 'the rule' ? 'enforce' : 'observe', stuckAfter: '10m' } });
    const stack = await stuck(sandbox, 'shop/web');
    expect(criticalIn(await afterStallAfter(sandbox))).toEqual(['stalled-leader']);
    if (by === 'an approval') await approveCandidate(sandbox, 'ingress:shop/web');
    for (let run = 0; run < 3; run++) {
      await sandbox.cleanup();
      expect(said(await sandbox.status(), 'stalled-leader')).toContain('shop/web');
    }
    await expectGone(sandbox, stack);

    await sandbox.kube.lease(LBC_LEASE, 'lbc-5c8b-b2b4k_1', { transitions: 1 });
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it('closes a stall when the leader finishes the deletion itself', async () => {
    await installLbc(sandbox);
    await sandbox.configure({ cleanup: { mode: 'enforce' } });
    const stack = await stuck(sandbox, 'shop/web');
    expect(criticalIn(await afterStallAfter(sandbox))).toEqual(['stalled-leader']);
    await sandbox.account.deleteStack(stack);
    await sandbox.kube.patch('Ingress', 'shop/web', { metadata: { finalizers: [] } });
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it.each([
    ['has built another since', true, []],
    ['has done nothing since', false, ['stalled-leader']],
  ])('judges an old unanswered Ingress on the first day: LBC %s', async (_, hasBuilt, pages) => {
    const { account, kube, clock } = sandbox;
    const [monthAgo, weekAgo] = [30, 7].map((days) => new Date(clock.now() - days * 86_400_000).toISOString());
    await installLbc(sandbox);
    await kube.ingress('shop/old', { className: 'alb' });
    if (hasBuilt) {
      const { dnsName } = await account.stack('shop/web');
      await kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER], publishes: dnsName });
    }
    // The API server sets these times itself, so they are moved in its answer.
    kube.server.intercept = async ({ url }, answer) => {
      if (!/\/v1\/ingresses(\?|$)/.test(url)) return undefined;
      const reply = await answer();
      const list = JSON.parse(reply.body);
      for (const { metadata } of list.items) {
        metadata.creationTimestamp = metadata.name === 'old' ? monthAgo : weekAgo;
        for (const entry of metadata.managedFields) entry.time = metadata.creationTimestamp;
      }
      return json(list);
    };
    await sandbox.configure({});
    expect(criticalIn(await afterStallAfter(sandbox))).toEqual(pages);
  });

  it.each([
    ['1h', ['stalled-leader']],
    ['10m', []],
  ])('takes silence for an unanswered Ingress only while an Event would last: %s', async (eventTtl, pages) => {
    sandbox.addEksCluster('prod', { kubeApiServerConfig: { eventTtl } });
    await installLbc(sandbox);
    await sandbox.kube.ingress('shop/web', { className: 'alb', finalizers: [FINALIZER] });
    await sandbox.configure({});
    sandbox.advance(30);
    expect(criticalIn(await afterStallAfter(sandbox))).toEqual(pages);
  });
});
