import { expect, it } from 'vitest';
import { DROP, json } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { standInStage } from '../sandbox/stand-in-stage.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { ALL_POWERS, ticksUntil, ticksUntilQuiet } from '../stories/steps.js';
import { lbcWorkload, nginxIncWorkload } from '../stories/workloads.js';
import { FINALIZER } from './helpers.js';
import { grantHealing, installNginx, PUBLIC, statusRuns } from './installs.js';

sandboxSuite('probes', (sandbox) => {
  const NGINX = nginxIncWorkload({ name: 'public', lock: 'leader' });
  const probes = async () =>
    (await sandbox.kube.list('Ingress')).filter(({ metadata }) => metadata.namespace === 'ingress-warden');
  let stage;

  async function start(workload = lbcWorkload({ version: '3.5.0', replicas: 2 })) {
    stage = standInStage(sandbox);
    await sandbox.configure(ALL_POWERS);
    const controller = await stage.install(workload);
    await controller.leader();
    return controller;
  }

  /** Returns the last minute's report. The stand-in answers in between. */
  async function minutes(count) {
    let report;
    for (let minute = 0; minute < count; minute++) {
      await stage.beforeNextTick(5);
      sandbox.advance(0.1);
      report = await sandbox.status();
    }
    return report;
  }

  it('cure a deaf leader on a quiet cluster within 13 minutes', async () => {
    const lbc = await start();
    await minutes(2);
    lbc.goDeaf();
    const actions = await ticksUntil(stage, 11, 'a remedy', (done) => done.length > 0);
    expect(actions).toMatchObject([{ type: 'evicted-pod' }]);
    await until('the pod to go', () => stage.kubelet.log.some((line) => line.startsWith('stopped')));
    await ticksUntilQuiet(stage, 2);
  });

  it('spare a leader whose queue is three minutes long', async () => {
    const { kube } = sandbox;
    const lbc = await start();
    await minutes(2);
    lbc.goDeaf();
    await stage.ingress('shop/web', { className: 'alb' });
    const deafAt = sandbox.clock.now();
    const answeredLate = new Set();
    for (let minute = 0; minute < 10; minute++) {
      await minutes(1);
      for (const { metadata } of await probes()) {
        if (sandbox.clock.now() - Date.parse(metadata.annotations['ingress-warden/probe-sent']) < 170_000) continue;
        const reason = metadata.annotations['alb.ingress.kubernetes.io/group.name']
          ? 'FailedLoadGroupID'
          : 'FailedBuildModel';
        await kube.event(`ingress-warden/${metadata.name}`, 'Warning', reason, 'invalid');
        answeredLate.add(metadata.name);
      }
    }
    // The leader is spared because it answered, and not because it was never asked.
    expect(answeredLate.size).toBeGreaterThan(0);
    const [{ lastAnswered }] = (await sandbox.cli('status', '--json')).json.clusters[0].probes;
    expect(Date.parse(lastAnswered)).toBeGreaterThan(deafAt);
    expect(sandbox.writes).toEqual([]);
  });

  it('keep a stall open through a failed read, and not once they are switched off and gone', async () => {
    const { server } = sandbox.kube;
    const lbc = await start();
    await sandbox.configure({ probe: { every: '1m' } });
    await minutes(2);
    lbc.goDeaf();
    expect(kindsIn(await minutes(7))).toEqual(['stalled-leader']);
    server.intercept = ({ url }) => (url.includes('/events') ? json({}, 500) : undefined);
    await minutes(1);
    server.intercept = undefined;
    for (let minute = 0; minute < 6; minute++) expect(kindsIn(await minutes(1))).toEqual(['stalled-leader']);

    await sandbox.configure({});
    for (const { metadata } of await probes()) await sandbox.kube.delete('Ingress', `ingress-warden/${metadata.name}`);
    expect(kindsIn(await minutes(2))).toEqual([]);
  });

  it('do not erase an answer that comes late in the run', async () => {
    const { kube } = sandbox;
    await installNginx(sandbox);
    await kube.lease('net/leader', 'nginx-7d9f-x2x4k');
    await grantHealing(sandbox, 'net/nginx');
    await sandbox.configure({ probe: { every: '5m' } });
    await statusRuns(sandbox, 1);
    const id = `ingress-warden/${(await probes())[0].metadata.name}`;
    kube.server.intercept = async ({ url, method }) =>
      void (method === 'PATCH' && !url.includes('/status') && (await kube.publish('Ingress', id, [PUBLIC])));
    await statusRuns(sandbox, 1);
    expect(await kube.addressOf(id)).toBe(PUBLIC);
  });

  it('spare a leader that passed over an old Ingress, or cannot delete an ALB', async () => {
    const { account, kube } = sandbox;
    await start();
    // The stand-in leaves alone what has no class. The warden takes both for LBC's by their finalizer.
    await kube.ingress('shop/old', { finalizers: [FINALIZER], annotations: { 'kubernetes.io/ingress.class': 'old' } });
    const { dnsName } = await account.stack('shop/target');
    await kube.ingress('shop/target', { className: 'gone', finalizers: [FINALIZER], publishes: dnsName });
    await kube.delete('Ingress', 'shop/target');
    await minutes(12);
    expect([sandbox.writes, (await sandbox.findings()).filter(({ kind }) => kind.includes('leader'))]).toEqual([
      [],
      [],
    ]);
  });

  function loseLease() {
    const lostAt = new Date(sandbox.clock.now()).toISOString();
    sandbox.kube.server.amend = ({ url }, reply) => {
      if (!url.includes('/leases/leader')) return reply;
      const lease = JSON.parse(reply.body);
      return json({ ...lease, spec: { ...lease.spec, renewTime: lostAt } });
    };
  }

  it('go first after a pause in which a controller lost its Lease', async () => {
    await start(NGINX);
    await minutes(2);
    await sandbox.cli('pause', '--reason', 'maintenance');
    loseLease();
    await minutes(4);
    await sandbox.cli('resume');
    expect([said(await minutes(2), 'no-leader'), sandbox.writes]).toEqual([
      expect.stringContaining('still does its work'),
      [],
    ]);
  });

  it('hold back a remedy while the API server does not reply to them', async () => {
    await start(NGINX);
    await minutes(2);
    loseLease();
    const { server } = sandbox.kube;
    const { intercept } = server;
    server.intercept = (call, forward) =>
      call.method !== 'GET' && call.url.includes('/ingress-warden/') ? DROP : intercept?.(call, forward);
    expect([said(await minutes(5), 'no-leader'), sandbox.writes]).toEqual([
      expect.stringContaining('its last probe could not be sent: the API server did not reply'),
      [],
    ]);
  });

  it('spare NGINX Inc that has lost its Lease and still answers, and page nobody', async () => {
    await start(NGINX);
    await minutes(2);
    loseLease();
    const report = await minutes(9);
    expect([said(report, 'no-leader'), criticalIn(report), sandbox.writes]).toEqual([
      expect.stringContaining('still does its work'),
      [],
      [],
    ]);
  });

  it('stop in a pause, and are removed when probing stops, though the controller is dead', async () => {
    const lbc = await start();
    await minutes(1);
    await stage.waitFor('its finalizer', async () => (await probes())[0].metadata.finalizers);
    lbc.goDeaf();
    await sandbox.cli('pause', '--reason', 'maintenance');
    const before = sandbox.probeWrites.filter((write) => !write.includes('dryRun'));
    await minutes(7);
    expect(sandbox.probeWrites.filter((write) => !write.includes('dryRun'))).toEqual(before);

    await sandbox.cli('resume');
    await sandbox.configure({ status: { mode: 'off' }, cleanup: { mode: 'enforce' } });
    await minutes(1);
    expect([await probes(), (await sandbox.cleanup()).findings]).toEqual([[], []]);
  });

  it("on a release's grant, say what to apply, and heal no stall", async () => {
    const { kube } = sandbox;
    const lbc = await start();
    await kube.delete('RoleBinding', 'ingress-warden/ingress-warden-probe');
    await until(
      'RBAC',
      async () => !(await kube.allows({ namespace: 'ingress-warden', resource: 'services', verb: 'create' })),
    );
    lbc.goDeaf();
    await stage.ingress('shop/web', { className: 'alb' });
    const report = await minutes(8);
    expect(said(report, 'stalled-leader')).toMatch(/after a failed probe.*cluster grant --cluster prod/);
    expect([said(report, 'missing-permission'), sandbox.writes]).toEqual([
      expect.stringContaining('create ingresses'),
      [],
    ]);
  });

  it('are not sent to a controller that does not watch their namespace', async () => {
    await start({ ...NGINX, args: [...NGINX.args, '-watch-namespace=shop'] });
    await minutes(2);
    expect([(await sandbox.cli('status')).stdout, await probes()]).toEqual([
      expect.stringMatching(/cannot be probed: it watches only shop.*set probe.namespace/),
      [],
    ]);
  });

  it('are sent by doctor, which shows the answer and removes its own', async () => {
    await start(NGINX);
    sandbox.aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    let result;
    const doctor = sandbox.cli('doctor', '--json').then((ended) => {
      result = ended;
    });
    await Promise.all([doctor, stage.waitFor('doctor', () => result)]);
    expect(result.json.checks.filter(({ name }) => name.endsWith('answers a probe'))).toMatchObject([{ ok: true }]);
    expect(await probes()).toEqual([]);
    await minutes(2);
    expect((await sandbox.cli('status')).stdout).toMatch(/public.* last answered a probe/);
  });
});
