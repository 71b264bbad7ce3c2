import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { SSM } from '@aws-sdk/client-ssm';
import { expect, inject, it } from 'vitest';
import { REGION } from '../sandbox/aws-proxy.js';
import { writeKubeconfig } from '../sandbox/control-plane.js';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { json } from '../sandbox/http.js';
import { start } from '../sandbox/processes.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { itWith, sandboxSuite } from '../sandbox/suite.js';

const Name = '/ingress-warden/clusters/prod';

sandboxSuite("changing a cluster's settings and grant", (sandbox) => {
  function set(text, ...flags) {
    const file = join(sandbox.scratch, 'settings.yaml');
    writeFileSync(file, text);
    return sandbox.cli('cluster', 'set', 'prod', '--file', file, ...flags);
  }
  const stored = async () =>
    (await sandbox.client(SSM).getParameters({ Names: [Name], WithDecryption: true })).Parameters[0]?.Value;
  const isGranted = async (resource) =>
    (await sandbox.kube.get('ClusterRole', 'ingress-warden')).rules.some(({ resources }) =>
      resources.includes(resource),
    );

  it('shows what changes, and changes nothing in a dry run or without consent', async () => {
    await sandbox.configure('status: {mode: observe}');
    await sandbox.kube.grant('observe');
    const text = '# reviewed\ncleanup: {orphanGrace: 5m}\n';
    expect((await set(text, '--dry-run', '--json')).json).toMatchObject({
      changedKeys: [
        { key: 'status.mode', from: 'observe', to: 'enforce' },
        { key: 'cleanup.orphanGrace', from: '1h', to: '5m' },
      ],
      warnings: [{ key: 'cleanup.orphanGrace' }],
      applied: false,
    });
    expect(await set(text)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('status.mode: observe -> enforce'),
    });
    expect([await stored(), await isGranted('ingresses/status')]).toEqual(['status: {mode: observe}', false]);

    expect((await set(text, '--yes')).code).toBe(0);
    expect([await stored(), await isGranted('ingresses/status')]).toEqual([text, true]);
    expect(await set(text, '--yes')).toMatchObject({ code: 0, stderr: expect.stringContaining('No setting changes') });
  });

  it('keeps the old parameter when the grant fails', async () => {
    const { server } = sandbox.kube;
    await sandbox.configure('status: {mode: observe}');
    server.access.set(WARDEN_ROLE, ['viewers']);
    expect(await set('{}', '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--kubernetes-groups viewers ingress-warden'),
    });
    server.access.delete(WARDEN_ROLE);
    server.intercept = ({ url }) => (url.includes('/clusterroles') ? json({ message: 'forbidden' }, 403) : undefined);
    expect(await set('{}', '--yes')).toMatchObject({ code: 1, stderr: expect.stringContaining('an access entry') });
    expect(await stored()).toBe('status: {mode: observe}');
  });

  it('does not overwrite a change that it has not shown', async () => {
    await sandbox.configure('{}');
    sandbox.aws.intercept = async ({ action }) => {
      if (action === 'DescribeCluster') await sandbox.configure('heal: {mode: off}');
    };
    expect(await set('page: false', '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Someone changed'),
    });
    expect([await stored(), sandbox.kubeWrites]).toEqual(['heal: {mode: off}', []]);
  });

  it("grants what the fleet's settings need, and says when a cluster leaves its fleet", async () => {
    await sandbox.configureFleet('ci', { match: { names: ['prod'] }, status: { services: true } });
    await sandbox.kube.grant('observe');
    expect((await set('page: false', '--dry-run')).stdout).toMatch(/services: true -> false.*leaves the fleet ci/s);
    expect((await set('fleet: ci', '--yes')).code).toBe(0);
    expect([await stored(), await isGranted('services/status')]).toEqual(['fleet: ci', true]);
  });

  it("keeps a SecureString's type and key, and with --skip-grant leaves the cluster alone", async () => {
    const ssm = sandbox.client(SSM);
    await ssm.putParameter({ Name, Value: '{}', Type: 'SecureString', KeyId: 'alias/team' });
    expect((await set('page: false', '--yes', '--skip-grant')).code).toBe(0);
    const { Parameters } = await ssm.describeParameters({ ParameterFilters: [{ Key: 'Name', Values: [Name] }] });
    expect([Parameters, await stored(), sandbox.kubeWrites]).toMatchObject([
      [{ Type: 'SecureString', KeyId: 'alias/team' }],
      'page: false',
      [],
    ]);
  });

  it('applies only the RBAC in another account, through a context', async () => {
    const roleArn = WARDEN_ROLE.replace(/role\/.*/, 'role/member');
    await sandbox.kube.grant('observe');
    const env = { KUBECONFIG: writeKubeconfig(sandbox) };
    expect((await set(`roleArn: ${roleArn}`, '--yes', '--context', CLUSTER_ARN, env)).code).toBe(0);
    expect([await isGranted('ingresses/status'), sandbox.kube.server.access.has(roleArn)]).toEqual([true, false]);
  });

  it.each([
    ['cleanup: {mode: on}', 1, 'settings.yaml: cleanup.mode'],
    ['fleet: nope', 1, 'no valid fleet parameter "nope"'],
    ['name: other', 1, 'names the same cluster'],
    ['name: nope', 1, 'EKS knows no cluster nope'],
    ['match: {names: ci-*}', 2, "is a fleet's parameter"],
    ['roleArn: arn:aws:iam::444455556666:role/member', 2, 'Pass --context'],
  ])('refuses %s, and stores nothing', async (text, code, message) => {
    await sandbox.configure({}, 'other');
    expect(await set(text, '--yes')).toMatchObject({ code, stderr: expect.stringContaining(message) });
    expect(await stored()).toBeUndefined();
  });

  itWith('aws', 'kubectl')('a printed script can run twice, and stops at a real error', async () => {
    const { kube, aws } = sandbox;
    const tools = inject('tools');
    const env = {
      ...sandbox.environment('operator'),
      PATH: [dirname(tools.aws), dirname(tools.kubectl), process.env.PATH].join(delimiter),
      HOME: sandbox.scratch,
      AWS_DEFAULT_REGION: REGION,
      KUBECONFIG: writeKubeconfig(sandbox),
    };
    const run = ({ stdout }) => start('sh', ['-c', stdout], env).ended;
    const fails = (text) => ({ code: expect.toSatisfy((code) => code > 0), stderr: expect.stringContaining(text) });
    kube.server.access.delete(WARDEN_ROLE);
    const add = await sandbox.cli('cluster', 'add', 'prod');
    expect([await run(add), await run(add)]).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect([await stored(), kube.server.access.get(WARDEN_ROLE)]).toEqual([
      expect.stringContaining('discover: true'),
      ['ingress-warden'],
    ]);

    const grant = await sandbox.cli('cluster', 'grant');
    await kube.grant('observe');
    await sandbox.configure('page: false');
    expect(await run(add)).toMatchObject(fails('ParameterAlreadyExists'));
    kube.server.access.set(WARDEN_ROLE, ['ingress-warden-old']);
    expect(await run(grant)).toMatchObject(fails('without the group ingress-warden'));
    aws.intercept = ({ action }) =>
      action === 'CreateAccessEntry'
        ? json({ message: 'no' }, 403, { 'x-amzn-errortype': 'AccessDeniedException' })
        : undefined;
    expect(await run(grant)).toMatchObject(fails('AccessDeniedException'));
    expect([await stored(), await isGranted('ingresses/status')]).toEqual(['page: false', false]);
  });
});
