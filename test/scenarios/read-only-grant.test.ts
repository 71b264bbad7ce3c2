import { expect, it } from 'vitest';
import { objectsIn } from '../sandbox/cluster.js';
import { json } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { expectGone, expectKept, FINALIZER, stuck } from './helpers.js';

sandboxSuite('approving under a read-only grant', (sandbox) => {
  const cli = (line) => sandbox.cli(...line.split(' '));
  const OBSERVING = { status: { mode: 'observe' }, cleanup: { stuckAfter: '0s' } };

  it.each([
    ['enforces nothing', OBSERVING],
    ['has outgrown its grant', { cleanup: { stuckAfter: '0s' } }],
  ])('refuses a stuck deletion where the parameter %s, with a step that works', async (_, settings) => {
    const { kube } = sandbox;
    await sandbox.configure(settings);
    await kube.grant('observe');
    const stack = await stuck(sandbox, 'shop/web');
    const { code, stderr } = await cli('approve shop/web --yes');
    expect([code, stderr]).toEqual([1, expect.stringContaining('patch ingresses')]);
    await sandbox.cleanup(2);
    await expectKept(sandbox, stack);
    expect(await kube.finalizersOf('Ingress', 'shop/web')).toEqual([FINALIZER]);

    const grant = await cli(`${/ingress-warden (cluster grant.*)/.exec(stderr)[1]} --json`);
    await kube.apply(objectsIn(grant.json.manifest));
    await until('RBAC', () => kube.allows({ group: 'networking.k8s.io', resource: 'ingresses', verb: 'patch' }));
    expect((await cli('approve shop/web --yes')).code).toBe(0);
    await sandbox.cleanup(2);
    await expectGone(sandbox, stack);
    expect(await kube.get('Ingress', 'shop/web')).toBeUndefined();
  });

  it('doctor and the run name the grant that finishes an approval given before the grant was narrowed', async () => {
    sandbox.aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    const fixes = async () => (await cli('doctor --json')).json.checks.map(({ fix }) => fix).join();
    await sandbox.configure(OBSERVING);
    await stuck(sandbox, 'shop/web');
    expect([(await cli('approve shop/web --yes')).code, await fixes()]).toEqual([
      0,
      expect.not.stringContaining('grant'),
    ]);
    await sandbox.kube.grant('observe');
    expect(await fixes()).toContain('--allow-approvals');
    expect(said(await sandbox.cleanup(2), 'cluster-forbidden')).toContain('--allow-approvals');
  });

  it('deletes an approved leak, which takes no write in the cluster', async () => {
    await sandbox.configure(OBSERVING);
    await sandbox.kube.grant('observe');
    const leak = await sandbox.account.stack('shop/gone');
    expect((await cli('approve shop/gone --yes')).code).toBe(0);
    await sandbox.cleanup(2);
    await expectGone(sandbox, leak);
  });

  it('a sweep deletes nothing for a caller who may not remove the finalizer', async () => {
    const { kube } = sandbox;
    const operator = sandbox.identities.get('OPERATOR').principal;
    await sandbox.configure(OBSERVING);
    await kube.grant('observe');
    const stack = await stuck(sandbox, 'shop/web');
    kube.server.access.set(operator, ['ingress-warden']);
    const sweep = 'sweep --cluster prod --yes';
    expect(await cli(sweep)).toMatchObject({ code: 1, stderr: expect.stringContaining('patch ingresses') });
    await expectKept(sandbox, stack);
    await kube.grant('enforce');
    expect((await cli(sweep)).code).toBe(0);
    await expectGone(sandbox, stack);
  });

  it('goes by the parameter for a caller who may not ask about RBAC', async () => {
    await stuck(sandbox, 'shop/web');
    sandbox.kube.server.intercept = ({ url }) =>
      url.includes('/subjectaccessreviews') ? json({ message: 'forbidden' }, 403) : undefined;
    await sandbox.configure(OBSERVING);
    expect(await cli('approve shop/web --yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('status.mode'),
    });
    await sandbox.configure({ cleanup: OBSERVING.cleanup });
    expect((await cli('approve shop/web --yes')).code).toBe(0);
  });
});
