import { expect, it } from 'vitest';
import { reconcileStatus } from '../../lib/reconcilers/status/reconciler.js';
import { DROP } from '../sandbox/http.js';
import { sandboxSuite } from '../sandbox/suite.js';
import { ENFORCE, expectGone, expectKept } from './helpers.js';
import { grantHealing, installLbc } from './installs.js';

sandboxSuite("a cluster's own parameter beside a fleet", (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));
  const match = { names: 'p*' };
  const edge = { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } };
  const probes = async () => (await sandbox.kube.list('Ingress')).map(({ metadata }) => metadata.name);

  async function addressAfterTick() {
    await sandbox.tick();
    return sandbox.kube.addressOf('shop/web');
  }

  async function startProbing() {
    await installLbc(sandbox);
    await grantHealing(sandbox, 'platform/lbc');
    await sandbox.configure({ probe: { every: '1m' } });
    await sandbox.status();
    expect(await probes()).not.toEqual([]);
  }

  it('writes no status under an observing fleet until it says enforce', async () => {
    await sandbox.kube.ingress('shop/web', { className: 'edge' });
    await sandbox.configureFleet('all', { match, status: { mode: 'observe' } });
    await sandbox.configure({ page: false, status: edge });
    expect([await addressAfterTick(), await addressAfterTick(), (await cli('run')).code]).toEqual(['', '', 0]);
    expect(sandbox.writes).toEqual([]);
    await sandbox.configure({ status: { ...edge, mode: 'enforce' } });
    expect(await addressAfterTick()).toBe('edge.example.com');
  });

  it('follows the fleet that it names', async () => {
    await sandbox.kube.ingress('shop/web', { className: 'edge' });
    await sandbox.configureFleet('all', { match, status: { ...edge, mode: 'observe' } });
    await sandbox.configure({ fleet: 'all', page: false });
    expect([await addressAfterTick(), await addressAfterTick()]).toEqual(['', '']);
    await sandbox.configureFleet('all', { match, status: edge });
    expect(await addressAfterTick()).toBe('edge.example.com');
    expect((await cli('cluster list --json')).json.clusters).toMatchObject([{ id: 'prod', baseFleet: 'all' }]);
  });

  it('cluster remove names the enforcing fleet that takes over, before it asks', async () => {
    const leak = await sandbox.account.stack('shop/gone', { bare: true });
    await sandbox.configureFleet('all', { match, cleanup: ENFORCE });
    await sandbox.configure({});
    await sandbox.tick();
    expect(await cli('cluster remove prod')).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/fleet all then governs.*cleanup.mode enforce.*deleted without an approval/s),
    });
    await sandbox.cleanup(2);
    await expectKept(sandbox, leak);

    expect((await cli('cluster remove prod --yes --json')).json.governedBy).toMatchObject({
      fleet: 'all',
      cleanup: 'enforce',
    });
    await sandbox.cleanup(2);
    await expectGone(sandbox, leak);
  });

  it('cluster remove leaves no probe, not even from a run that was already queued', async () => {
    await startProbing();
    const queued = await sandbox.job();
    const { code, json } = await cli('cluster remove prod --yes --json');
    expect([code, json.governedBy, await probes(), await sandbox.job()]).toEqual([0, null, [], undefined]);
    sandbox.advance(1);
    await reconcileStatus(sandbox.platform, queued);
    expect(await probes()).toEqual([]);
  });

  it('cluster remove keeps the parameter while it cannot remove the probes, and its advice works', async () => {
    const { server } = sandbox.kube;
    const refused = { code: 1, stderr: expect.stringContaining('Set probe.every to off') };
    await startProbing();
    await cli('pause --reason test');
    expect(await cli('cluster remove prod --yes')).toMatchObject(refused);
    await cli('resume');
    server.intercept = () => DROP;
    expect(await cli('cluster remove prod --yes')).toMatchObject(refused);
    expect(await probes()).not.toEqual([]);

    server.intercept = undefined;
    await sandbox.configure({});
    await sandbox.status();
    server.intercept = () => DROP;
    expect([(await cli('cluster remove prod --yes')).code, await probes()]).toEqual([0, []]);
  });
});
