import { expect, it } from 'vitest';
import { aliasTo, ownedBy, valued } from '../sandbox/dns.js';
import { kindsIn, said, sandboxSuite } from '../sandbox/suite.js';
import { deny, enforce, expectGone, expectKept, expectOnlyOrphanGoes, stuck } from './helpers.js';
import { installExternalDns } from './installs.js';

const OWNED = ownedBy('ingress/shop/web');

/** What points at a load balancer's name, how to make it, and what the finding says. */
const POINTERS = {
  'a failover alias': [
    ({ account }, name) =>
      account.dns.add({
        Name: 'shop.example.com',
        SetIdentifier: 'standby',
        Failover: 'SECONDARY',
        ...aliasTo(`dualstack.${name}.`),
      }),
    'Route 53 A record shop.example.com (standby)',
  ],
  'a CNAME': [
    ({ account }, name) => account.dns.add({ Name: 'www.example.com', ...valued('CNAME', name.toUpperCase()) }),
    'Route 53 CNAME record www.example.com',
  ],
  'a record that external-dns keeps for a DNSEndpoint': [
    ({ account }, name) =>
      account.dns.add(
        { Name: 'crd.example.com', ...aliasTo(name) },
        { Name: 'a-crd.example.com', ...ownedBy('crd/shop/web') },
      ),
    'Route 53 A record crd.example.com',
  ],
  "a CNAME to the owner's own record": [
    ({ account }, name, id) =>
      account.dns.add(
        { Name: 'own.example.com', ...aliasTo(name) },
        { Name: 'a-own.example.com', ...ownedBy(`ingress/${id}`) },
        { Name: 'm.example.com', ...valued('CNAME', 'own.example.com') },
      ),
    'by way of own.example.com',
  ],
  'a CloudFront origin': [
    ({ account }, name) => account.dns.addDistribution(name),
    'an origin of CloudFront distribution',
  ],
  'an ExternalName Service': [
    ({ kube }, name) =>
      kube.service('a/legacy', { spec: { type: 'ExternalName', externalName: `dualstack.${name}.` } }),
    'Service a/legacy publishes or points at',
  ],
  'an external-dns target': [
    ({ kube }, name) =>
      kube.ingress('a/front', {
        annotations: { 'external-dns.alpha.kubernetes.io/target': `a.example.com, ${name.toUpperCase()}.` },
      }),
    'Ingress a/front publishes or points at',
  ],
};

sandboxSuite('what points at a load balancer from outside', (sandbox) => {
  const dnsCalls = () => sandbox.aws.calls.filter(({ service }) => ['route53', 'cloudfront'].includes(service));

  it('each kind of pointer holds an idle orphan', async () => {
    await enforce(sandbox);
    await installExternalDns(sandbox);
    const stacks = [];
    for (const [point] of Object.values(POINTERS)) {
      stacks.push(await sandbox.account.stack(`shop/web${stacks.length}`));
      await point(sandbox, stacks.at(-1).dnsName, `shop/web${stacks.length - 1}`);
    }
    const { findings } = await expectOnlyOrphanGoes(sandbox, ...stacks);
    for (const [index, [, words]] of Object.values(POINTERS).entries())
      expect(findings.find(({ object }) => object === `ingress:shop/web${index}`).evidence.join()).toContain(words);
  });

  it('a VPC origin holds the load balancer that it is bound to, whatever its domain name', async () => {
    await enforce(sandbox);
    const stack = await sandbox.account.stack('shop/web');
    const origin =
      '<Origin><Id>web</Id><DomainName>any.example.com</DomainName><VpcOriginConfig><VpcOriginId>vo_1</VpcOriginId></VpcOriginConfig></Origin>';
    // The emulator has no VPC origins.
    const replies = {
      ListDistributions: `<DistributionList><Items><DistributionSummary><Id>E1</Id><Origins><Items>${origin}</Items></Origins></DistributionSummary></Items></DistributionList>`,
      ListVpcOrigins: `<VpcOriginList><Items><VpcOriginSummary><Id>vo_1</Id><OriginEndpointArn>${stack.arn}</OriginEndpointArn></VpcOriginSummary></Items></VpcOriginList>`,
    };
    sandbox.aws.intercept = ({ action }) => replies[action] && { status: 200, body: replies[action] };
    expect(said(await expectOnlyOrphanGoes(sandbox, stack), 'leak-held')).toContain('CloudFront distribution E1');
  });

  it('reads DNS only while a stack awaits its deletion, once a run, to the last page', async () => {
    const { account } = sandbox;
    const [named, other] = [await account.stack('shop/web'), await account.stack('shop/other')];
    // The first page ends in the middle of one name's weighted records.
    const weighted = (index, target) => ({
      Name: 'w.example.com',
      SetIdentifier: `set${index}`,
      Weight: 1,
      ...valued('CNAME', target),
    });
    await account.dns.add(
      ...Array.from({ length: 296 }, (_, index) => ({ Name: `a${index}.example.com`, ...valued('A', '192.0.2.1') })),
      ...[1, 2, 3, 4].map((index) => weighted(index, 'elsewhere.example.net')),
      weighted(5, named.dnsName),
    );
    // The emulator leaves this part of the position out.
    sandbox.aws.intercept = async ({ action }, answer) => {
      if (action !== 'ListResourceRecordSets') return undefined;
      const reply = await answer();
      return {
        ...reply,
        body: String(reply.body).replace('<NextRecordName>', '<NextRecordIdentifier>set3</NextRecordIdentifier>$&'),
      };
    };
    await enforce(sandbox, { mode: 'observe', orphanGrace: '1h' });
    await sandbox.cleanup();
    expect(dnsCalls()).toEqual([]);
    await enforce(sandbox);
    await sandbox.cleanupOnce();
    expect(dnsCalls().map(({ action }) => action)).toEqual([
      'ListHostedZones',
      'ListResourceRecordSets',
      'ListResourceRecordSets',
      'ListDistributions',
      'ListVpcOrigins',
    ]);
    expect(dnsCalls()[2].url).toMatch(/identifier=set3.*name=w\.example\.com.*type=CNAME/);
    await sandbox.cleanup();
    await expectKept(sandbox, named);
    await expectGone(sandbox, other);
  });

  it('deletes past a record of external-dns, and past any record once asked to, and reports each until it is gone', async () => {
    const { account } = sandbox;
    await enforce(sandbox);
    await installExternalDns(sandbox, '--txt-prefix=extdns-');
    const [orphan, hanging] = [await account.stack('shop/web'), await stuck(sandbox, 'shop/old')];
    const [mirrored, , byHand] = await account.dns.add(
      { Name: 'web.example.com', ...aliasTo(orphan.dnsName) },
      { Name: 'extdns-cname-web.example.com', ...OWNED },
      { Name: 'old.example.com', ...aliasTo(hanging.dnsName) },
    );
    const report = await sandbox.cleanup(3);
    await expectGone(sandbox, orphan, hanging);
    expect(said(report, 'dns-dangling', 'ingress:shop/web')).toContain('kept by external-dns');
    expect(said(report, 'dns-dangling', 'ingress:shop/old')).toContain(`points at ${hanging.dnsName}`);

    await account.dns.remove(mirrored);
    expect((await sandbox.cleanup()).findings.map(({ object }) => object)).toEqual(['ingress:shop/old']);
    await account.dns.remove(byHand);
    expect((await sandbox.cleanup()).findings).toEqual([]);
  });

  it('when reads are denied, names the missing actions once, holds orphans and finishes stuck deletions', async () => {
    deny(
      sandbox,
      ({ service, action }) => ['route53', 'cloudfront', 'wafv2'].includes(service) || action === 'ListClusters',
    );
    await enforce(sandbox);
    const orphans = [await sandbox.account.stack('shop/web'), await sandbox.account.stack('shop/api')];
    const hanging = await stuck(sandbox, 'shop/old');
    const report = await sandbox.cleanup(2);
    await expectKept(sandbox, ...orphans);
    await expectGone(sandbox, hanging);
    expect([report.outcome, kindsIn(report)]).toEqual(['complete', ['leak-held', 'leak-held', 'missing-permission']]);
    expect(report.findings.find(({ kind }) => kind === 'missing-permission').evidence).toEqual([
      'cloudfront:ListDistributions',
      'cloudfront:ListVpcOrigins',
      'eks:ListClusters',
      'route53:ListHostedZones',
      'route53:ListResourceRecordSets',
    ]);
    expect((await sandbox.cli('restore', 'shop/old', '--cluster', 'prod')).stderr).toContain('lacks the web ACL');

    sandbox.aws.intercept = undefined;
    expect((await sandbox.cleanup()).findings).toEqual([]);
    await expectGone(sandbox, ...orphans);
  });
});
