import { expect, it } from 'vitest';
import { reconcileCleanup } from '../../lib/reconcilers/cleanup/reconciler.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { aliasTo, valued } from '../sandbox/dns.js';
import { said, sandboxSuite } from '../sandbox/suite.js';
import { approveCandidate, ENFORCE, expectGone, expectKept } from './helpers.js';

const CLUSTERS = ['prod', 'blue', 'teal'];

sandboxSuite('the clusters of an account share one read of Route 53', (sandbox) => {
  const zoneListings = () => sandbox.aws.calls.filter(({ action }) => action === 'ListHostedZones').length;
  const run = (id) => sandbox.runAndPublish(reconcileCleanup, id);

  /** Gives each cluster an orphan, and returns those with the records that hold them. */
  async function heldOrphans() {
    const orphans = {};
    for (const cluster of CLUSTERS) {
      if (cluster !== 'prod') sandbox.addAlias(cluster);
      await sandbox.configure({ cleanup: ENFORCE }, cluster);
      const stack = await sandbox.account.stack(`shop/${cluster}`, { clusterTag: cluster });
      const [record] = await sandbox.account.dns.add({ Name: `${cluster}.example.com`, ...aliasTo(stack.dnsName) });
      orphans[cluster] = { ...stack, record };
    }
    await round();
    return orphans;
  }

  /** One interval. Returns the last cluster's report. */
  async function round() {
    sandbox.advance(5);
    let report;
    for (const cluster of CLUSTERS) report = await run(cluster);
    return report;
  }

  it('reads the zones once an interval, and stores no value that leads nowhere', async () => {
    const orphans = await heldOrphans();
    await sandbox.account.dns.add({ Name: 'example.com', ...valued('TXT', '"verification=s3cret"') });
    sandbox.aws.calls.length = 0;
    await round();
    expect(said(await round(), 'leak-held')).toContain('teal.example.com');
    expect(sandbox.aws.calls.filter(({ service }) => service === 'route53')).toHaveLength(4);
    await expectKept(sandbox, ...Object.values(orphans));
    expect(JSON.stringify(sandbox.aws.calls.map(({ params }) => params))).not.toContain('s3cret');
  });

  it('has runs of the same tick wait for the one that reads', async () => {
    await heldOrphans();
    sandbox.advance(5);
    sandbox.aws.calls.length = 0;
    // The sandbox's own clock would skip the wait.
    const clock = { now: sandbox.clock.now, sleep: () => new Promise((resolve) => setTimeout(resolve, 200)) };
    const reports = await Promise.all(
      CLUSTERS.map(async (id) => reconcileCleanup({ ...sandbox.platform, clock }, await sandbox.job(id))),
    );
    expect([reports.map(({ outcome }) => outcome), zoneListings()]).toEqual([Array(3).fill('complete'), 1]);
  });

  it('reads afresh before a deletion, so a record that is newer than the copy holds', async () => {
    const { blue, teal } = await heldOrphans();
    await sandbox.account.dns.remove(blue.record, teal.record);
    await round();
    sandbox.advance(5);
    await run('prod');
    await sandbox.account.dns.add({ ...blue.record, Name: 'new.example.com' });
    expect(said(await run('blue'), 'leak-held')).toContain('new.example.com');
    await run('teal');
    await expectKept(sandbox, blue);
    await expectGone(sandbox, teal);
  });

  it('does not end an approval over a record that is only in the copy', async () => {
    const { prod } = await heldOrphans();
    sandbox.advance(5);
    await run('blue');
    await sandbox.account.dns.remove(prod.record);
    await approveCandidate(sandbox, 'shop/prod');
    await run('prod');
    await expectGone(sandbox, prod);
  });

  it('shares a failed read too, which holds every orphan', async () => {
    const orphans = await heldOrphans();
    await sandbox.account.dns.remove(orphans.teal.record);
    sandbox.aws.intercept = (call) => (call.service === 'route53' ? awsError(call, 'SandboxFault') : undefined);
    sandbox.aws.calls.length = 0;
    expect(said(await round(), 'leak-held')).toContain('Route 53 cannot be read');
    expect(zoneListings()).toBe(1);
    sandbox.aws.intercept = undefined;
    await round();
    await round();
    await expectGone(sandbox, orphans.teal);
  });
});
