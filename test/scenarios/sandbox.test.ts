import { expect, it } from 'vitest';
import { signEksToken } from '../../lib/aws/eks-token.js';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { send } from '../sandbox/http.js';
import { sandboxSuite } from '../sandbox/suite.js';

sandboxSuite('the sandbox', (sandbox) => {
  it('applies a changed access entry to a token that the API server has already seen', async () => {
    const { url, certificate, access } = sandbox.kube.server;
    const headers = { authorization: `Bearer ${await signEksToken(sandbox.session('warden'), 'prod')}` };
    const list = async () => (await send(url + sandbox.kube.path('Ingress'), { ca: certificate, headers })).status;
    expect(await list()).toBe(200);
    access.delete(WARDEN_ROLE);
    expect(await list()).toBe(401);
    access.set(WARDEN_ROLE, ['nobody']);
    expect(await list()).toBe(403);
  });

  it('is reset to the shipped grant and no objects, however a test has changed them', async () => {
    const { kube } = sandbox;
    await kube.ingress('shop/web');
    await kube.node('node-a');
    await kube.patch('ClusterRole', 'ingress-warden', { rules: [] });
    await sandbox.reset();
    expect([await kube.list('Ingress'), await kube.list('Node')]).toEqual([[], []]);
    expect(await kube.allows({ resource: 'services', subresource: 'status', verb: 'patch' })).toBe(true);
  });

  it('gives each of two invocations at once its own result', async () => {
    await sandbox.configure({});
    const [ofTick, ofDoctor] = await Promise.all([
      sandbox.deployment.dispatch(),
      sandbox.deployment.invoke('Dispatch', { check: 'prod' }),
    ]);
    expect(ofTick).toBeUndefined();
    expect(ofDoctor).toContainEqual({ name: 'The API server accepts the token', ok: true });
  });
});
