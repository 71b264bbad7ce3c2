import { SSM } from '@aws-sdk/client-ssm';
import { expect, it, onTestFinished } from 'vitest';
import { REGION } from '../sandbox/aws-proxy.js';
import { WARDEN_ROLE } from '../sandbox/deployment.js';
import { freePort } from '../sandbox/processes.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { deny, ENFORCE, expectGone, expectKept, stuck } from './helpers.js';

const edge = { repairAfter: '0s', classes: { edge: { addresses: 'edge.example.com' } } };
const MEMBER = { account: '444455556666', region: 'ap-southeast-2' };
const roleArn = 'arn:aws:iam::444455556666:role/ingress-warden-member';

sandboxSuite('a fleet', (sandbox) => {
  const logged = () =>
    sandbox.deployment.printed.filter(({ message }) => message === 'finding opened').map(({ finding }) => finding);

  it('runs clusters in two accounts and regions beside an unreachable one and a broken parameter', async () => {
    const far = await sandbox.startCluster('far');
    onTestFinished(far.server.stop);
    await far.reset();
    far.server.access.set(roleArn, ['ingress-warden']);
    const account = await sandbox.openMemberAccount(roleArn, MEMBER.region);
    sandbox.addEksCluster('far', { ...MEMBER, vpcId: account.vpcId, server: far.server });
    sandbox.addEksCluster('private', { endpoint: `https://127.0.0.1:${await freePort()}` });

    await sandbox.configure({ status: edge }, 'prod', 'SecureString');
    await sandbox.configure(
      { status: edge, cleanup: ENFORCE, region: MEMBER.region, roleArn, externalId: 'fleet', clusterTag: 'prod' },
      'far',
    );
    await sandbox.configure({}, 'private');
    // More than one page of parameters.
    for (let index = 0; index < 10; index++) await sandbox.configure('cleanup: {mdoe: enforce}', `broken${index}`);
    for (const cluster of [sandbox.kube, far]) await cluster.ingress('shop/web', { className: 'edge' });
    const farStack = await stuck({ account, kube: far }, 'shop/old');
    const homeStack = await sandbox.account.stack('shop/old');

    for (let tick = 0; tick < 11; tick++) await sandbox.tick();
    expect([await sandbox.kube.addressOf('shop/web'), await far.addressOf('shop/web')]).toEqual([
      'edge.example.com',
      'edge.example.com',
    ]);
    expect([await account.left(farStack), await sandbox.account.left(homeStack)]).toEqual([[], homeStack.ids]);
    expect(sandbox.aws.calls.find(({ action }) => action === 'AssumeRole')).toMatchObject({
      region: REGION,
      params: { ExternalId: 'fleet' },
    });
    expect(said({ findings: logged() }, 'invalid-parameter', '/ingress-warden/clusters/broken9')).toContain(
      'cleanup.mdoe: unknown key; did you mean "mode"?',
    );
    expect(sandbox.messages.forPrograms).toContainEqual(
      expect.objectContaining({ cluster: 'far', deletions: [expect.objectContaining({ stack: 'ingress:shop/old' })] }),
    );
  });

  it('enrols, sweeps and forgets a short-lived cluster in a second account, and pages nobody', async () => {
    const { alarms, aws, clock, kube } = sandbox;
    const account = await sandbox.openMemberAccount(roleArn, MEMBER.region);
    const cleanup = { ...ENFORCE, afterClusterDeletion: true };
    await sandbox.configureFleet('ci', { match: { tags: { env: 'ci' } }, regions: [MEMBER.region], roleArn, cleanup });
    const createdAt = Math.floor(clock.now() / 1000);
    const place = { ...MEMBER, vpcId: account.vpcId, createdAt };
    const become = (status) => sandbox.addEksCluster('ci-7', { ...place, status, tags: { env: 'ci' } });
    sandbox.addEksCluster('payments', { ...place, tags: { env: 'prod' } });
    const notEnrolled = await account.stack('shop/gone', { clusterTag: 'payments' });
    const enrolled = async () => (await sandbox.fleet()).clusters.map(({ id }) => id);

    become('CREATING');
    expect([await alarms.firedIn(1), await enrolled()]).toEqual([[], []]);
    // It never grants access, as a CI job would not bother to.
    become('ACTIVE');
    sandbox.advance(3);
    expect([await alarms.firedIn(1), await enrolled()]).toEqual([[], ['ci-7']]);
    expect((await sandbox.cli('cluster', 'list', '--json')).json.clusters).toMatchObject([{ id: 'ci-7', fleet: 'ci' }]);
    const leaked = await account.stack('shop/web', { clusterTag: 'ci-7' });
    become('DELETING');
    expect(await alarms.firedIn(2)).toEqual([]);
    await expectKept({ account }, leaked);

    aws.clusters.delete('ci-7');
    expect(await alarms.firedIn(10)).toEqual([]);
    await expectGone({ account }, leaked);
    await expectKept({ account }, notEnrolled);
    expect(
      sandbox.messages.forPrograms.flatMap(({ opened }) => opened).filter(({ severity }) => severity !== 'info'),
    ).toEqual([]);
    expect(kube.server.calls.filter(({ method }) => method !== 'GET')).toEqual([]);

    sandbox.advance(8 * 24 * 60);
    expect(await sandbox.job('ci-7')).toBeUndefined();
  });

  it("does not sweep a fleet's deleted cluster once that was switched off, even after the fleet is removed", async () => {
    const configure = (afterClusterDeletion) =>
      sandbox.configureFleet('all', { match: { names: '*' }, cleanup: { ...ENFORCE, afterClusterDeletion } });
    await configure(true);
    await sandbox.tick();
    sandbox.aws.clusters.delete('prod');
    sandbox.advance(3);
    await sandbox.tick();
    expect(await sandbox.job()).toMatchObject({ origin: 'record' });
    await configure(false);
    await sandbox.tick();
    await sandbox.client(SSM).deleteParameter({ Name: '/ingress-warden/fleets/all' });
    expect(await sandbox.job()).toBeUndefined();
  });

  it('gives a cluster time to grant access, and then makes one finding of it', async () => {
    const { aws, clock, kube } = sandbox;
    aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    await sandbox.configureFleet('all', { match: { names: 'p*' } });
    sandbox.addEksCluster('prod', { createdAt: Math.floor(clock.now() / 1000) });
    kube.server.access.delete(WARDEN_ROLE);
    await sandbox.tick();
    expect(logged()).toEqual([]);
    sandbox.advance(15);
    await sandbox.status();
    await sandbox.cleanup();
    const { json } = await sandbox.cli('status', '--json');
    expect(json.clusters).toMatchObject([{ cluster: 'prod', fleet: 'all', findings: [{ kind: 'not-granted' }] }]);

    kube.server.access.set(WARDEN_ROLE, ['ingress-warden']);
    expect((await sandbox.cli('run', '--json')).json).toMatchObject({ ok: true, findings: [] });
    aws.lambdaLimit = 10;
    const { checks } = (await sandbox.cli('doctor', '--json')).json;
    expect(checks).toContainEqual({ subject: 'fleet all', name: 'The warden lists its clusters', ok: true });
    expect(checks.filter(({ ok }) => !ok)).toMatchObject([
      { detail: 'The account allows 10 runs at a time, and the warden can use 21.' },
    ]);
  });

  it("keeps a fleet's clusters when they cannot be listed, and says so", async () => {
    await sandbox.configureFleet('all', { match: { names: '*' } });
    await sandbox.tick();
    deny(sandbox, ({ action }) => action === 'ListClusters');
    sandbox.advance(3);
    await sandbox.tick();
    expect(said({ findings: logged() }, 'fleet-unlisted')).toContain('ListClusters');
    expect((await sandbox.fleet()).clusters).toMatchObject([{ id: 'prod' }]);
  });

  it.each(['CREATING', 'DELETING'])('skips a cluster that is %s, with no finding', async (status) => {
    await sandbox.configure({});
    sandbox.addEksCluster('prod', { status, endpoint: `https://127.0.0.1:${await freePort()}` });
    expect([await sandbox.status(), await sandbox.cleanup()]).toMatchObject(
      Array(2).fill({ outcome: 'skipped', findings: [] }),
    );
  });

  it('names a missing access entry', async () => {
    await sandbox.configure({});
    sandbox.kube.server.intercept = () => ({ status: 401, body: '{"message":"Unauthorized"}' });
    expect(said(await sandbox.status(), 'cluster-unauthorized')).toContain('access entry');
  });

  it('names a missing verb', async () => {
    await sandbox.configure({});
    await sandbox.kube.grant('enforce', ['ingressclasses']);
    expect(said(await sandbox.status(), 'cluster-forbidden')).toContain('list ingressclasses');
  });
});
