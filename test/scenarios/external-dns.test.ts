import { expect, it } from 'vitest';
import { aliasTo, ownedBy } from '../sandbox/dns.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { enforce, expectGone, expectKept, expectOnlyOrphanGoes } from './helpers.js';
import { installExternalDns } from './installs.js';

sandboxSuite("which records are external-dns's", (sandbox) => {
  /** The orphan shop/NAME, with a record that points at it and a TXT record that names its Ingress. */
  async function orphanBehind(name, recordName, txtName, owner) {
    const stack = await sandbox.account.stack(`shop/${name}`);
    await sandbox.account.dns.add(
      { Name: recordName, ...aliasTo(stack.dnsName) },
      { Name: txtName, ...ownedBy(`ingress/shop/${name}`, owner) },
    );
    return stack;
  }

  it("a leftover TXT record with a similar name, or another cluster's, does not expose a hand-made record", async () => {
    await enforce(sandbox);
    await installExternalDns(sandbox);
    const kept = [
      await orphanBehind('apex', 'example.com', 'cname-old.example.com'),
      await orphanBehind('web', 'web.example.com', 'cname-web-preview.example.com'),
      await orphanBehind('api', 'api.example.com', 'cname-api.example.com', 'staging'),
    ];
    const own = await orphanBehind('sale', 'sale.example.com', 'cname-sale.example.com');
    const report = await sandbox.cleanup(2);
    await expectKept(sandbox, ...kept);
    await expectGone(sandbox, own);
    expect(said(report, 'leak-held', 'ingress:shop/apex')).toContain('Route 53 A record example.com');
  });

  it('a TXT record proves nothing in a cluster that has no external-dns', async () => {
    await enforce(sandbox);
    await expectOnlyOrphanGoes(sandbox, await orphanBehind('web', 'web.example.com', 'cname-web.example.com'));
  });

  it("a deleted cluster's records are known by the external-dns that its teardown uninstalled", async () => {
    await enforce(sandbox, { afterClusterDeletion: true });
    await installExternalDns(sandbox, '--txt-prefix=k8s.');
    await sandbox.cleanup();
    await sandbox.kube.delete('Deployment', 'dns/external-dns');
    await sandbox.cleanup();
    sandbox.aws.clusters.delete('prod');
    const own = await orphanBehind('sale', 'sale.example.com', 'k8s.a-sale.example.com');
    const byHand = await orphanBehind('web', 'web.example.com', 'a-web.example.com');
    await sandbox.cleanup(2);
    await expectGone(sandbox, own);
    await expectKept(sandbox, byHand);
  });
});
