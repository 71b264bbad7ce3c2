import { expect, it } from 'vitest';
import { until } from '../sandbox/processes.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import {
  answer,
  condition,
  createGateway,
  ENVOY,
  editRoute,
  FABRIC,
  ISTIO,
  installGatewayController,
  program,
} from './gateway-api.js';
import { grantHealing, statusRuns } from './installs.js';

sandboxSuite('the route probe', (sandbox) => {
  const probes = async () =>
    (await sandbox.kube.list('HTTPRoute')).filter(({ metadata }) => metadata.namespace === 'ingress-warden');

  /** Runs status each minute, with a controller that answers the probe and nothing else. */
  async function answeredRuns(controller, count) {
    let report;
    for (let run = 0; run < count; run++) {
      report = await statusRuns(sandbox, 1);
      const conditionsFor = (generation) => [condition('Accepted', 'False', generation, 'NoMatchingParent')];
      for (const { metadata } of await probes())
        await answer(sandbox, `ingress-warden/${metadata.name}`, controller, { conditionsFor });
    }
    return report;
  }

  async function start(controller, options) {
    await installGatewayController(sandbox, controller, options);
    // No workload controller runs here, and the warden waits for a rollout to finish.
    if (controller.container)
      await sandbox.kube.setStatus('Deployment', 'gateways/controller', { observedGeneration: 1 });
    await grantHealing(sandbox, 'gateways/controller');
    await until('the Role', () =>
      sandbox.kube.allows({
        namespace: 'ingress-warden',
        group: 'gateway.networking.k8s.io',
        resource: 'httproutes',
        verb: 'create',
      }),
    );
    await sandbox.configure({ heal: { mode: 'enforce' } });
  }

  async function addLeaderPod() {
    const { kube } = sandbox;
    const { metadata, spec } = await kube.get('Deployment', 'gateways/controller');
    const ownedBy = (kind, { name, uid }) => ({
      labels: spec.selector.matchLabels,
      ownerReferences: [{ apiVersion: 'apps/v1', kind, name, uid, controller: true }],
    });
    const replicaSet = await kube.create(
      'ReplicaSet',
      'gateways/controller-5c8b',
      { spec },
      ownedBy('Deployment', metadata),
    );
    await kube.create(
      'Pod',
      'gateways/controller-5c8b-q7p2m',
      { spec: spec.template.spec },
      ownedBy('ReplicaSet', replicaSet.metadata),
    );
  }

  it.each([
    { ...FABRIC, times: 3 },
    { ...ENVOY, times: 1 },
  ])('of $title is one route whose path changes, sent $times times in 12 minutes', async ({ times, ...controller }) => {
    await start(controller);
    expect([kindsIn(await answeredRuns(controller, 12)), sandbox.writes]).toEqual([[], []]);
    expect(await probes()).toMatchObject([{ metadata: { generation: times } }]);
    expect((await probes())[0].spec).toEqual({
      parentRefs: [
        {
          group: 'gateway.networking.k8s.io',
          kind: 'Gateway',
          namespace: 'shop',
          name: 'edge',
          sectionName: expect.stringContaining('no-such-listener'),
        },
      ],
      rules: [
        { matches: [{ path: { type: 'Exact', value: expect.stringMatching(/^\/ingress-warden-probe\/\d+$/) } }] },
      ],
    });
  });

  it.each([{}, { status: { mode: 'off' } }])('is removed under the settings %j', async (settings) => {
    await start(FABRIC);
    await answeredRuns(FABRIC, 2);
    await sandbox.kube.delete('Gateway', 'shop/edge');
    await sandbox.configure(settings);
    await statusRuns(sandbox, 1);
    expect(await probes()).toEqual([]);
  });

  it('moves to another Gateway when its own is deleted, and is not sent with none', async () => {
    await start(FABRIC);
    await answeredRuns(FABRIC, 2);
    await sandbox.kube.delete('Gateway', 'shop/edge');
    expect([kindsIn(await answeredRuns(FABRIC, 12)), await probes()]).toEqual([[], []]);
    await createGateway(sandbox, 'shop/next', 'edge');
    await program(sandbox, 'shop/next');
    await answeredRuns(FABRIC, 1);
    expect((await probes()).map(({ spec }) => spec.parentRefs[0].name)).toEqual(['next']);
  });

  it('never goes to a controller that has no profile', async () => {
    await start(ISTIO);
    await editRoute(sandbox, 'shop/web');
    expect([kindsIn(await statusRuns(sandbox, 7)), sandbox.kubeWrites]).toEqual([['not-reporting'], []]);
  });

  it('spares a leader that answers it, and names the route that the leader has skipped', async () => {
    await start(ENVOY);
    await answeredRuns(ENVOY, 2);
    await editRoute(sandbox, 'shop/web');
    const report = await answeredRuns(ENVOY, 9);
    expect([kindsIn(report), said(report, 'route-pending')]).toEqual([
      ['route-pending'],
      expect.stringContaining('rollout restart'),
    ]);
  });

  it.each([
    { ...ENVOY, version: 'v1.9.0' },
    { ...FABRIC, version: '2.6.7' },
    { ...ENVOY, version: 'v1.4.2', whyNot: 'version 1.4.2 can delete its proxies' },
    { ...FABRIC, version: '2.6.3', whyNot: 'version 2.6.3 can delete its proxies' },
    { ...FABRIC, version: 'edge', whyNot: 'shows no version' },
  ])('that fails restarts only a safe version: $title $version', async ({ version, whyNot, ...controller }) => {
    await start(controller, { version });
    await addLeaderPod();
    await answeredRuns(controller, 2);
    await editRoute(sandbox, 'shop/web');
    const report = await statusRuns(sandbox, 7);
    const { annotations } = (await sandbox.kube.get('Deployment', 'gateways/controller')).spec.template.metadata;
    expect(said(report, 'stalled-leader')).toContain(whyNot ?? 'the warden asked Kubernetes to restart');
    expect(annotations === undefined).toBe(whyNot !== undefined);
  });
});
