import { expect, it } from 'vitest';
import { DROP, json } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { standInStage } from '../sandbox/stand-in-stage.js';
import { criticalIn, kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { waitForAddress } from '../stories/steps.js';
import { lbcWorkload } from '../stories/workloads.js';

sandboxSuite('healing a stalled leader', (sandbox) => {
  const journal = async () => (await sandbox.journal()).map(({ event }) => event);
  const evictions = () => sandbox.kube.server.calls.filter(({ url }) => url.includes('/eviction'));
  let stage;
  let lbc;

  /** Returns each minute's reports. The stand-in answers its probes in between. */
  async function minutes(count, runs = 1) {
    const reports = [];
    for (let minute = 0; minute < count; minute++) {
      await stage.beforeNextTick(5);
      sandbox.advance(0.1);
      reports.push(...(await Promise.all(Array.from({ length: runs }, () => sandbox.status()))));
    }
    return reports;
  }
  const actionsIn = (reports) => reports.flatMap(({ actions }) => actions);

  /** Its leader answers a probe, goes deaf, and is given an Ingress. Returns that pod's name. */
  async function stall(heal = { mode: 'enforce' }) {
    stage = standInStage(sandbox);
    await sandbox.configure({ heal, probe: { every: '5m' } });
    lbc = await stage.install(lbcWorkload({ version: '3.5.0', replicas: 2 }));
    const first = await lbc.leader();
    await minutes(2);
    lbc.goDeaf();
    await stage.ingress('shop/web', { className: 'alb' });
    return first;
  }

  it('says what it would do, and in enforce mode evicts the leader, with one Event and one metric', async () => {
    const first = await stall({});
    expect(said((await minutes(7)).at(-1), 'stalled-leader')).toContain(
      `remedy: evict Pod kube-system/${first}, once heal.mode is enforce`,
    );
    expect(sandbox.writes).toEqual([]);

    await sandbox.configure({ heal: { mode: 'enforce' } });
    expect(await stage.tick()).toMatchObject([{ type: 'evicted-pod', object: `Pod kube-system/${first}` }]);
    expect([
      (await sandbox.kube.list('Event')).filter(({ reason }) => reason === 'LeaderEvicted').length,
      sandbox.deployment.printed.filter(({ Remedies }) => Remedies === 1).length,
    ]).toEqual([1, 1]);
    await waitForAddress(stage, 'shop/web');
    expect([kindsIn((await minutes(2)).at(-1)), await journal()]).toEqual([[], ['healing', 'healed']]);
  });

  it("takes a budget's refusal as final, and names it", async () => {
    const { kube } = sandbox;
    await stall();
    async function addBudget() {
      const spec = { minAvailable: 2, selector: { matchLabels: { app: 'lbc' } } };
      await kube.create('PodDisruptionBudget', 'kube-system/strict', { spec });
      await until(
        'its status',
        async () => (await kube.get('PodDisruptionBudget', 'kube-system/strict')).status.expectedPods,
      );
    }
    // It comes after the warden has looked, so that the API server itself refuses.
    kube.server.intercept = async ({ url }) => void (url.includes('/eviction') && (await addBudget()));
    expect(said((await minutes(8)).at(-1), 'stalled-leader')).toMatch(
      /the last remedy was refused: .*budget strict needs 2/,
    );
    sandbox.advance(25);
    expect(said((await minutes(7)).at(-1), 'stalled-leader')).toContain(
      'the disruption budget kube-system/strict allows no eviction',
    );
    expect([evictions().length, sandbox.writes.length, stage.kubelet.log.length]).toEqual([1, 1, 2]);
    expect(await journal()).toEqual(['healing', 'cancelled']);
  });

  it('acts once when two runs race, and gives up when the successors stall too', async () => {
    await stall({ mode: 'enforce', cooldown: '10m' });
    async function raceUntilRemedy() {
      for (let minute = 0; minute < 15; minute++) {
        for (const pod of stage.kubelet.processes.values()) pod.isDeaf = true;
        const before = await lbc.leader();
        const remedies = actionsIn(await minutes(1, 2));
        if (remedies.length === 0) continue;
        await until('its successor', () => !stage.kubelet.processes.has(before) && stage.kubelet.processes.size === 2);
        return { minute, remedies: remedies.length };
      }
    }
    expect([await raceUntilRemedy(), await raceUntilRemedy(), await raceUntilRemedy()]).toEqual([
      { minute: expect.toBeOneOf([5, 6]), remedies: 1 },
      { minute: expect.toBeOneOf([9, 10]), remedies: 1 },
      undefined,
    ]);
    const report = await sandbox.status();
    expect(criticalIn(report)).toEqual(['healing-gave-up', 'stalled-leader']);
    expect(said(report, 'healing-gave-up')).toContain('rollout restart deployment/lbc');
    expect(said(report, 'stalled-leader')).toContain('two remedies have not fixed it');
    expect([evictions().length, await journal()]).toEqual([2, ['healing', 'healing']]);

    // The limits outlast `status.mode: off`, but not a cluster that is re-created meanwhile.
    await sandbox.configure({ status: { mode: 'off' } });
    await minutes(1);
    sandbox.addEksCluster('prod', { createdAt: 1_700_000_500 });
    await sandbox.configure({ heal: { mode: 'enforce' } });
    expect(kindsIn(await sandbox.status())).not.toContain('healing-gave-up');
  });

  it('does not count a remedy that a failed read kept it from sending', async () => {
    const { server } = sandbox.kube;
    const first = await stall();
    const isLookAtProbes = ({ method, url }) => method === 'GET' && url.includes('/ingress-warden/ingresses?');
    server.intercept = (call) => (isLookAtProbes(call) ? json({}, 500) : undefined);
    for (let minute = 0; minute < 8 && (await journal()).length === 0; minute++) await minutes(1);
    expect([evictions(), await journal()]).toEqual([[], ['healing', 'cancelled']]);
    server.intercept = undefined;
    expect(actionsIn(await minutes(1))).toMatchObject([{ object: `Pod kube-system/${first}` }]);
  });

  it('counts a remedy whose eviction got no answer, and tries again only after the cooldown', async () => {
    const { server } = sandbox.kube;
    const first = await stall({ mode: 'enforce', cooldown: '10m' });
    server.intercept = ({ url }) => (url.includes('/eviction') ? DROP : undefined);
    await minutes(8);
    server.intercept = undefined;
    expect(said((await minutes(4)).at(-1), 'stalled-leader')).toContain('got no answer');
    expect([evictions().length, stage.kubelet.log.length, await journal()]).toEqual([1, 2, ['healing']]);

    expect(actionsIn(await minutes(6))).toMatchObject([{ object: `Pod kube-system/${first}` }]);
    await waitForAddress(stage, 'shop/web');
    expect(kindsIn((await minutes(2)).at(-1))).toEqual([]);
  });
});
