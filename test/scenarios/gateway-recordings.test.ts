import { expect, it } from 'vitest';
import { replay } from '../recordings/replay.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { ALL_POWERS } from '../stories/steps.js';
import { afterStallAfter, statusRuns } from './installs.js';

const EVERY_POWER = { ...ALL_POWERS, status: { ...ALL_POWERS.status, gateways: true } };

const PROGRAMS = [
  { release: 'envoy-gateway-1.9.0', title: 'Envoy Gateway', gateway: 'shop/envoy' },
  { release: 'nginx-gateway-fabric-2.6.7', title: 'NGINX Gateway Fabric', gateway: 'shop/nginx' },
];

sandboxSuite('beside what the real controllers of Gateway API left', (sandbox) => {
  it.each(PROGRAMS)('says nothing about a healthy $release', async ({ release, title }) => {
    await sandbox.configure(EVERY_POWER);
    const { leases } = await replay(sandbox, `${release}-healthy`);
    const findings = [...(await afterStallAfter(sandbox)).findings, ...(await sandbox.cleanup()).findings];
    expect([findings, sandbox.writes]).toEqual([[], []]);

    // The silence means something only if the warden knows the controller.
    await sandbox.configure({});
    await sandbox.kube.lease(leases[0].id, leases[0].holder, { fresh: false });
    expect(said(await afterStallAfter(sandbox), 'no-leader', title)).toContain(leases[0].id);
  });

  it.each(PROGRAMS)(
    'names a deaf $release after the stall time, and its route',
    async ({ release, title, gateway }) => {
      await sandbox.configure({});
      await replay(sandbox, `${release}-deaf`);
      expect(kindsIn(await statusRuns(sandbox, 2))).toEqual([]);

      const report = await afterStallAfter(sandbox);
      expect([kindsIn(report), sandbox.writes]).toEqual([['stalled-leader'], []]);
      const text = said(report, 'stalled-leader', title);
      // The other routes were answered, although Envoy Gateway keeps an old entry on one of them.
      expect([...new Set(text.match(/\w+Route shop\/[\w-]+/g))]).toEqual([`HTTPRoute ${gateway}-web`]);
    },
  );
});
