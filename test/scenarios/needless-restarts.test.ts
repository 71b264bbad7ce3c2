import { expect, it } from 'vitest';
import { json } from '../sandbox/http.js';
import { standInStage } from '../sandbox/stand-in-stage.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { ALL_POWERS } from '../stories/steps.js';
import { lbcWorkload } from '../stories/workloads.js';
import { afterStallAfter, grantHealing, installLbc, installNginx, LBC_LEASE, statusRuns } from './installs.js';

sandboxSuite('a controller that works, or that a restart cannot cure', (sandbox) => {
  const probes = async () =>
    (await sandbox.kube.list('Ingress')).filter(({ metadata }) => metadata.namespace === 'ingress-warden');
  const evictions = () => sandbox.kube.server.calls.filter(({ url }) => url.includes('/eviction'));
  const isProbeWrite = ({ method, url }, verb) => method === verb && url.includes('/ingress-warden/ingresses');
  const REFUSED = json({ message: 'admission webhook "policy.example.com" denied the request: no' }, 400);
  let stage;

  async function startLbc(settings) {
    stage = standInStage(sandbox);
    await sandbox.configure(settings);
    const lbc = await stage.install(lbcWorkload({ version: '3.5.0', replicas: 2 }));
    await lbc.leader();
    await minutes(2);
    return lbc;
  }

  async function minutes(count, eachMinute = () => {}) {
    let report;
    for (let minute = 0; minute < count; minute++) {
      await eachMinute(minute);
      await stage.beforeNextTick(5);
      sandbox.advance(0.1);
      report = await sandbox.status();
    }
    return report;
  }

  async function startNginx() {
    await installNginx(sandbox);
    await sandbox.kube.lease('net/leader', 'nginx-7d9f-x2x4k');
    await grantHealing(sandbox, 'net/nginx');
    await sandbox.configure({ probe: { every: '1m' } });
    await statusRuns(sandbox, 1);
    return (await probes())[0];
  }

  it('keeps a stall open while one probe is refused', async () => {
    const lbc = await startLbc({ probe: { every: '1m' } });
    lbc.goDeaf();
    expect(criticalIn(await minutes(7))).toEqual(['stalled-leader']);
    sandbox.kube.server.intercept = (call) => (isProbeWrite(call, 'POST') ? REFUSED : undefined);
    await minutes(1);
    sandbox.kube.server.intercept = undefined;
    for (let minute = 0; minute < 3; minute++) expect(criticalIn(await minutes(1))).toEqual(['stalled-leader']);
  });

  it("does not evict a leader that builds Ingresses while its probes' Events are lost", async () => {
    const { server } = sandbox.kube;
    await startLbc(ALL_POWERS);
    server.intercept = async ({ method, url }, answer) => {
      if (method === 'GET' && url.includes('/events')) return json({ items: [], metadata: {} });
      if (!/\/v1\/ingresses(\?|$)/.test(url)) return undefined;
      // The sandbox's clock runs ahead of the API server's, so each Ingress is dated by the minute that made it.
      const list = JSON.parse((await answer()).body);
      for (const { metadata } of list.items.filter((item) => item.metadata.labels?.at)) {
        metadata.creationTimestamp = new Date(Number(metadata.labels.at)).toISOString();
        for (const entry of metadata.managedFields) entry.time = metadata.creationTimestamp;
      }
      return json(list);
    };
    const build = async (minute) => {
      await stage.ingress(`shop/web${minute}`, { className: 'alb' });
      await sandbox.kube.patch('Ingress', `shop/web${minute}`, {
        metadata: { labels: { at: `${sandbox.clock.now()}` } },
      });
    };
    expect([criticalIn(await minutes(12, build)), evictions()]).toEqual([[], []]);

    await minutes(7);
    expect(evictions()).toHaveLength(1);
  });

  it('restarts no leaderless controller whose probe cannot be sent', async () => {
    await startNginx();
    await sandbox.configure({ heal: { mode: 'enforce', dataPlane: true } });
    await sandbox.kube.lease('net/leader', 'nginx-7d9f-x2x4k', { fresh: false });
    sandbox.kube.server.intercept = (call) =>
      isProbeWrite(call, 'PATCH') ? json({ message: 'forbidden' }, 403) : undefined;
    expect(said(await afterStallAfter(sandbox), 'no-leader')).toContain('its last probe could not be sent');
  });

  it('makes the kept probe again when its IngressClass is removed', async () => {
    const before = await startNginx();
    expect(before.spec.ingressClassName).toBe('nginx');
    await sandbox.kube.delete('IngressClass', 'nginx');
    await statusRuns(sandbox, 1);
    const [{ spec, metadata }] = await probes();
    expect([spec.ingressClassName, metadata.annotations['kubernetes.io/ingress.class']]).toEqual([undefined, 'nginx']);
  });

  it('makes the kept probe again when the policy refuses it for the annotation of another tool', async () => {
    const { metadata } = await startNginx();
    const id = `ingress-warden/${metadata.name}`;
    await sandbox.kube.patch('Ingress', id, { metadata: { annotations: { 'example.com/owner': 'platform' } } });
    sandbox.kube.server.intercept = (call) => (isProbeWrite(call, 'PATCH') ? REFUSED : undefined);
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
    expect((await sandbox.kube.get('Ingress', id)).metadata.annotations).not.toHaveProperty(['example.com/owner']);
  });

  it('says so while probes are refused', async () => {
    const { metadata } = await startNginx();
    sandbox.kube.server.intercept = (call) =>
      isProbeWrite(call, 'PATCH') || isProbeWrite(call, 'POST') ? REFUSED : undefined;
    expect(said(await statusRuns(sandbox, 1), 'probes-blocked')).toContain('policy.example.com');
    expect((await probes())[0].metadata.uid).toBe(metadata.uid);
    sandbox.kube.server.intercept = undefined;
    expect(kindsIn(await statusRuns(sandbox, 1))).toEqual([]);
  });

  it('stops making probes that it may not delete, says so, and goes on when it may', async () => {
    await startLbc({ probe: { every: '1m' } });
    sandbox.kube.server.intercept = (call) => (isProbeWrite(call, 'DELETE') ? REFUSED : undefined);
    expect(said(await minutes(9), 'probes-blocked')).toContain('deleting a probe was refused');
    expect(await probes()).toHaveLength(6);
    sandbox.kube.server.intercept = undefined;
    expect(kindsIn(await minutes(2))).toEqual([]);
    expect(await probes()).toHaveLength(1);
  });

  it("leaves another warden's probe alone, and removes its own", async () => {
    const { metadata, spec } = await startNginx();
    const foreign = metadata.name.replace(/[0-9a-f]{8}/, '0a1b2c3d');
    await sandbox.kube.create('Ingress', `ingress-warden/${foreign}`, { spec }, { labels: metadata.labels });
    await sandbox.configure({});
    await statusRuns(sandbox, 2);
    expect((await probes()).map((probe) => probe.metadata.name)).toEqual([foreign]);
  });

  it.each([
    ['crash', 'CrashLoopBackOff', /CrashLoopBackOff.*exit code 1.*logs lbc-5c8b-q7p2m -c controller --previous/s],
    ['cannot be pulled', 'ImagePullBackOff', /ImagePullBackOff.*describe pod\S? ?lbc-5c8b-q7p2m/s],
  ])('names pods that %s, and restarts nothing', async (_, reason, words) => {
    const { kube } = sandbox;
    await installLbc(sandbox);
    await kube.lease(LBC_LEASE, 'lbc-5c8b-q7p2m_1', { fresh: false });
    const ownedBy = ({ metadata: { name, uid } }, kind) => ({
      labels: { app: 'lbc' },
      ownerReferences: [{ apiVersion: 'apps/v1', kind, name, uid, controller: true }],
    });
    const deployment = await kube.get('Deployment', 'platform/lbc');
    const { selector, template } = deployment.spec;
    const replicaSet = await kube.create(
      'ReplicaSet',
      'platform/lbc-5c8b',
      { spec: { selector, template } },
      ownedBy(deployment, 'Deployment'),
    );
    await kube.create('Pod', 'platform/lbc-5c8b-q7p2m', { spec: template.spec }, ownedBy(replicaSet, 'ReplicaSet'));
    const lastState = { terminated: { exitCode: 1, reason: 'Error' } };
    const container = { name: 'controller', image: 'lbc', imageID: '', ready: false, restartCount: 1, lastState };
    await kube.setStatus('Pod', 'platform/lbc-5c8b-q7p2m', {
      containerStatuses: [{ ...container, state: { waiting: { reason } } }],
    });
    await grantHealing(sandbox, 'platform/lbc');
    await sandbox.configure({ heal: { mode: 'enforce' }, probe: { every: 'off' } });
    const report = await afterStallAfter(sandbox);
    expect([criticalIn(report), sandbox.writes]).toEqual([['no-leader'], []]);
    expect(said(report, 'no-leader')).toMatch(words);
  });
});
