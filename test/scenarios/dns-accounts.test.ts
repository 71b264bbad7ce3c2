import { expect, it } from 'vitest';
import { ACCOUNT, awsError } from '../sandbox/aws-proxy.js';
import { aliasTo, ownedBy } from '../sandbox/dns.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { approveCandidate, deny, enforce, expectGone, expectKept, expectOnlyOrphanGoes, stuck } from './helpers.js';
import { installExternalDns } from './installs.js';

const DNS_ACCOUNT = '444455556666';
const READER = `arn:aws:iam::${DNS_ACCOUNT}:role/ingress-warden-member`;
const THROUGH_ROLE = `--aws-assume-role=arn:aws:iam::${DNS_ACCOUNT}:role/external-dns`;

sandboxSuite('DNS in another account', (sandbox) => {
  const nlb = (name) => sandbox.account.stack(`shop/${name}`, { prefix: 'service.k8s.aws', type: 'network' });
  const notices = () =>
    sandbox.published.flatMap(({ message }) => JSON.parse(message).opened).filter(({ deletesAt }) => deletesAt);

  /** external-dns writes to the other account's zone, which this returns. */
  async function centralDns() {
    await installExternalDns(sandbox, THROUGH_ROLE);
    const { dns } = await sandbox.openMemberAccount(READER);
    await dns.add({ Name: 'a-live.example.com', ...ownedBy('ingress/shop/live') });
    return dns;
  }

  it('holds orphans until dnsRoles covers the account, and then only those that a record points at', async () => {
    await enforce(sandbox);
    const dns = await centralDns();
    const [named, idle, hanging] = [await nlb('db'), await nlb('idle'), await stuck(sandbox, 'shop/old')];
    await dns.add({ Name: 'db.example.com', ...aliasTo(named.dnsName) });
    const report = await sandbox.cleanup(2);
    await expectKept(sandbox, named, idle);
    await expectGone(sandbox, hanging);
    expect(said(report, 'leak-held', 'service:shop/db')).toMatch(
      /dns-elsewhere.*role\/external-dns.*cleanup\.dnsRoles/s,
    );

    await enforce(sandbox, { dnsRoles: [READER] });
    const covered = await sandbox.cleanup(2);
    await expectKept(sandbox, named);
    await expectGone(sandbox, idle);
    expect(said(covered, 'leak-held')).toMatch(new RegExp(`db.example.com in zone \\w+ of account ${DNS_ACCOUNT}`));
    expect(notices().find(({ object }) => object === 'service:shop/idle').evidence[0]).toBe(
      `DNS read: Route 53 (0 zones) and CloudFront of account ${ACCOUNT}, Route 53 (1 zone) and CloudFront of account ${DNS_ACCOUNT}. Not read: any other DNS`,
    );
  });

  it("reports external-dns's record in the other account as dangling, until it is gone", async () => {
    await enforce(sandbox, { dnsRoles: [READER] });
    const [dns, orphan] = [await centralDns(), await nlb('db')];
    const [record] = await dns.add(
      { Name: 'db.example.com', ...aliasTo(orphan.dnsName) },
      { Name: 'a-db.example.com', ...ownedBy('service/shop/db') },
    );
    expect(said(await sandbox.cleanup(3), 'dns-dangling')).toContain(DNS_ACCOUNT);
    await expectGone(sandbox, orphan);
    await dns.remove(record);
    expect((await sandbox.cleanup()).findings).toEqual([]);
  });

  it('holds orphans while a DNS role cannot be assumed, even with ignoreUnreadDns', async () => {
    await enforce(sandbox, { dnsRoles: [READER], ignoreUnreadDns: true });
    const orphan = await nlb('db');
    deny(sandbox, ({ action }) => action === 'AssumeRole');
    const report = await sandbox.cleanup(2);
    await expectKept(sandbox, orphan);
    expect(said(report, 'missing-permission')).toContain(`sts:AssumeRole on ${READER}`);
    sandbox.aws.intercept = undefined;
    await sandbox.cleanup(2);
    await expectGone(sandbox, orphan);
  });

  it.each([
    ['another provider', ['--provider=cloudflare'], 'the provider cloudflare'],
    ['no TXT record in a readable zone', [], 'no TXT record of the owner prod'],
  ])('with %s, an orphan goes only by approval or with ignoreUnreadDns', async (_, flags, words) => {
    await enforce(sandbox);
    await installExternalDns(sandbox, ...flags);
    const [approved, other] = [await nlb('db'), await nlb('idle')];
    await approveCandidate(sandbox, 'service:shop/db');
    expect(said(await sandbox.cleanup(2), 'leak-held')).toContain(words);
    await expectGone(sandbox, approved);
    await expectKept(sandbox, other);

    await enforce(sandbox, { ignoreUnreadDns: true });
    await sandbox.cleanup(2);
    await expectGone(sandbox, other);
    expect(notices()[0].evidence[0]).toMatch(new RegExp(`Not read: external-dns.*${words}`));
  });

  it('holds orphans while the workloads cannot be read', async () => {
    await enforce(sandbox);
    const orphan = await nlb('db');
    const forbidden = { status: 403, headers: { 'content-type': 'application/json' }, body: '{"kind":"Status"}' };
    sandbox.kube.server.intercept = ({ url }) => (url.includes('/deployments') ? forbidden : undefined);
    expect(said(await sandbox.cleanup(2), 'leak-held')).toContain("the cluster's workloads cannot be read");
    await expectKept(sandbox, orphan);
    sandbox.kube.server.intercept = undefined;
    await sandbox.cleanup(2);
    await expectGone(sandbox, orphan);
  });

  it('judges a deleted cluster by its record', async () => {
    await enforce(sandbox, { afterClusterDeletion: true });
    await centralDns();
    await sandbox.cleanup();
    sandbox.aws.clusters.delete('prod');
    const orphan = await nlb('db');
    expect(said(await sandbox.cleanup(2), 'leak-held')).toContain('dns-elsewhere');
    await expectKept(sandbox, orphan);
    await enforce(sandbox, { afterClusterDeletion: true, dnsRoles: [READER] });
    await sandbox.cleanup(2);
    await expectGone(sandbox, orphan);
  });

  it('a VPC origin holds its load balancer although no distribution of this account uses it', async () => {
    await enforce(sandbox);
    const stack = await sandbox.account.stack('shop/web');
    const body = `<VpcOriginList><Items><VpcOriginSummary><Id>vo_1</Id><OriginEndpointArn>${stack.arn}</OriginEndpointArn></VpcOriginSummary></Items></VpcOriginList>`;
    sandbox.aws.intercept = ({ action }) => (action === 'ListVpcOrigins' ? { status: 200, body } : undefined);
    expect(said(await expectOnlyOrphanGoes(sandbox, stack), 'leak-held')).toContain('CloudFront VPC origin vo_1');
  });

  it('a sweep takes the role, or leave to ignore what it cannot read, as flags', async () => {
    const sweep = async (...flags) => (await sandbox.cli('sweep', '--cluster', 'prod', '--yes', ...flags)).code;
    await sandbox.configure({});
    const [dns, named, idle] = [await centralDns(), await nlb('db'), await nlb('idle')];
    await dns.add({ Name: 'db.example.com', ...aliasTo(named.dnsName) });
    expect([await sweep(), await sweep('--dns-role', 'dns')]).toEqual([1, 2]);
    await expectKept(sandbox, named, idle);
    expect(await sweep('--dns-role', READER)).toBe(1);
    await expectKept(sandbox, named);
    await expectGone(sandbox, idle);
    expect(await sweep('--ignore-unread-dns')).toBe(0);
    await expectGone(sandbox, named);
  });

  it('doctor names the account that is not covered, and a role that does not work', async () => {
    sandbox.aws.invoke = (event) => sandbox.deployment.invoke('Dispatch', event);
    const dnsChecks = async () => {
      const { json } = await sandbox.cli('doctor', '--cluster', 'prod', '--json');
      return json.checks.filter(({ name }) => /DNS|Route 53/.test(name));
    };
    await enforce(sandbox);
    await centralDns();
    expect(await dnsChecks()).toMatchObject([{ ok: false, fix: expect.stringContaining('cleanup.dnsRoles') }]);
    await enforce(sandbox, { dnsRoles: [READER] });
    expect(await dnsChecks()).toMatchObject([{ ok: true }, { ok: true }]);
    sandbox.aws.intercept = (call) =>
      call.action === 'ListResourceRecordSets' ? awsError(call, 'AccessDenied', 403) : undefined;
    expect(await dnsChecks()).toMatchObject([{ ok: false, detail: expect.stringContaining(READER) }, { ok: true }]);
  });
});
