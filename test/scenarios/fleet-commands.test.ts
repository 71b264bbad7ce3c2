import { countBy } from 'es-toolkit';
import { expect, it } from 'vitest';
import { aboutStack, isJournalItem, JournalWriter } from '../../lib/store/journal.js';
import { DAY } from '../../lib/util/time.js';
import { awsError } from '../sandbox/aws-proxy.js';
import { aliasTo } from '../sandbox/dns.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { kindsIn, sandboxSuite } from '../sandbox/suite.js';

const NAMES = ['prod', 'a', 'b', 'c'];

sandboxSuite('commands for a whole fleet', (sandbox) => {
  /** Runs a command, and counts its AWS calls by action. */
  async function counted(line) {
    const from = sandbox.aws.calls.length;
    const { json } = await sandbox.cli(...line.split(' '), '--json');
    const made = sandbox.aws.calls.slice(from);
    return { json, made, calls: countBy(made, ({ action }) => action) };
  }

  async function addClusters() {
    for (const name of NAMES.slice(1)) sandbox.addAlias(name);
    for (const name of NAMES) await sandbox.configure({ cleanup: { orphanGrace: '0s' } }, name);
  }

  /** Each cluster has a leak, and a record points at that of `c`. */
  async function addLeaks() {
    let stack;
    for (const clusterTag of NAMES) stack = await sandbox.account.stack('shop/web', { clusterTag, bare: true });
    await sandbox.account.dns.add({ Name: 'shop.example.com', ...aliasTo(stack.dnsName) });
  }
  const kindsByCluster = ({ clusters }) => Object.fromEntries(clusters.map((one) => [one.cluster, kindsIn(one)]));

  it('doctor has the function read the parameters once, and the next doctor sees a change', async () => {
    const { aws, deployment } = sandbox;
    aws.invoke = (event) => deployment.invoke('Dispatch', event);
    await addClusters();
    const { made } = await counted('doctor');
    const listed = made.filter(({ who, action }) => who === 'warden' && action === 'GetParametersByPath');
    expect(listed.map(({ params }) => params.Path)).toEqual(['/ingress-warden/clusters', '/ingress-warden/fleets']);

    await sandbox.configure({ name: 'missing' }, 'a');
    expect((await counted('doctor --cluster a')).json.checks).toContainEqual(
      expect.objectContaining({ subject: 'a', name: 'EKS knows the cluster', ok: false }),
    );
  });

  it("does not let a caller who repeats a doctor's id keep old settings", async () => {
    const check = () => sandbox.deployment.invoke('Dispatch', { check: 'prod', doctorRun: sandbox.account.vpcId });
    await sandbox.configure({});
    await check();
    await sandbox.unconfigure();
    sandbox.advance(5);
    expect(await check()).toMatchObject([{ name: 'The warden has enrolled it', ok: false }]);
  });

  it('scan and plan list the clusters and read DNS once, and still judge each leak by itself', async () => {
    await addClusters();
    await addLeaks();
    const scan = await counted('scan');
    expect(kindsByCluster(scan.json)).toEqual({ prod: ['leak'], a: ['leak'], b: ['leak'], c: ['leak-held'] });
    await sandbox.cli('run');
    for (const { calls } of [scan, await counted('plan')]) {
      expect(calls).toMatchObject({ ListHostedZones: 1, ListResourceRecordSets: 1, ListDistributions: 1 });
      expect(calls.ListClusters).toBe(1);
      expect(calls.DescribeCluster).toBeLessThanOrEqual(4 * NAMES.length);
    }
  });

  it("does not let one cluster's failed read of DNS hold the leaks of the others", async () => {
    await addClusters();
    await addLeaks();
    let failures = 1;
    sandbox.aws.intercept = (call) =>
      call.action === 'ListHostedZones' && failures-- > 0 ? awsError(call, 'AccessDenied', 403) : undefined;
    const { json } = await counted('scan');
    expect(kindsByCluster(json)).toEqual({ prod: ['leak-held'], a: ['leak'], b: ['leak'], c: ['leak-held'] });
  });

  /** The changes that journal a deletion in a cluster. */
  const deletedIn = (name, daysAgo) =>
    new JournalWriter({ id: name, arn: CLUSTER_ARN.replace(/prod$/, name) }, 'run', sandbox.clock).entry({
      at: Date.now() - daysAgo * DAY,
      event: 'deleted',
      subject: aboutStack('ingress:shop/web'),
      decidedBy: 'the rule',
      resources: ['sg-1'],
      evidence: [],
    });
  const byOlderRelease = (changes) => changes.filter(({ put }) => isJournalItem(put));
  const clustersIn = (entries) => entries.map(({ cluster }) => cluster);
  const journalsRead = ({ made }) =>
    made.flatMap(({ params }) => /journal#arn:[^"]*\/(\w+)/.exec(JSON.stringify(params))?.[1] ?? []).sort();

  it('report and history read only the journals that have the entries asked for', async () => {
    const { table, deployment } = sandbox;
    await deployment.dispatch();
    await table.write([...deletedIn('old', 90), ...deletedIn('recent', 10), ...deletedIn('latest', 1)]);
    const [report, history] = [await counted('report'), await counted('history --limit 1')];
    expect([clustersIn(report.json.deleted), journalsRead(report), report.calls.Scan]).toEqual([
      ['recent', 'latest'],
      ['latest', 'recent'],
      undefined,
    ]);
    expect([clustersIn(history.json.entries), journalsRead(history)]).toEqual([['latest'], ['latest']]);
    expect(clustersIn((await counted('history --cluster old')).json.entries)).toEqual(['old']);
  });

  it('finds the entries of an earlier release before, while and after the dispatcher indexes them', async () => {
    const { table, deployment } = sandbox;
    const history = async () => {
      const { json, calls } = await counted('history');
      return [clustersIn(json.entries), calls.Scan];
    };
    await table.write(byOlderRelease(deletedIn('old', 90)));
    expect(await history()).toEqual([['old'], 1]);
    await deployment.dispatch();
    expect(await history()).toEqual([['old'], undefined]);

    // A run that began before the upgrade ends after it.
    await sandbox.configure({});
    await table.write(byOlderRelease(deletedIn('prod', 0)));
    expect(await history()).toEqual([['old', 'prod'], undefined]);
    await sandbox.unconfigure();
    sandbox.advance(61);
    await deployment.dispatch();
    expect(await history()).toEqual([['old', 'prod'], undefined]);
  });
});
