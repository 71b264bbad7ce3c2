import pMap from 'p-map';
import { lookUp } from '../../lib/operator/lookup.js';
import { DnsGraph } from '../../lib/reconcilers/cleanup/ownership/dns-graph.js';
import { approvalFor } from '../../lib/reconcilers/cleanup/report/proposals.js';
import { putApproval } from '../../lib/store/approvals.js';
import { addCrowd } from '../sandbox/crowd.js';
import { CLUSTER_ARN } from '../sandbox/sandbox.js';
import { enforce, isElb, memberOf, stuck } from '../scenarios/helpers.js';
import { ALB, candidateOf } from '../unit/fixtures.js';
import { range, runBundle, sixteenAtATime, timed } from './run.js';

export async function quietCleanup(sandbox) {
  const { account, kube, aws } = sandbox;
  await sandbox.configure({ cleanup: { mode: 'enforce' } });
  await kube.service('load/anything');
  const create = async (id) => {
    const Tags = Object.entries({ 'elbv2.k8s.aws/cluster': 'prod', 'ingress.k8s.aws/stack': id }).map(
      ([Key, Value]) => ({ Key, Value }),
    );
    await account.elb.createLoadBalancer({ Name: id.replace('/', '-'), Subnets: account.subnets, Tags });
    await kube.ingress(id, { className: 'alb', finalizers: ['ingress.k8s.aws/resources'] });
  };
  await pMap(range(0, 1000), create, { concurrency: 4 });
  const { outcome } = await sandbox.cleanup();
  return { outcome, loadBalancers: aws.index.size, elbCalls: aws.calls.filter(isElb).length };
}

export async function approved(sandbox) {
  const { account, aws, clock } = sandbox;
  await sandbox.configure({});
  const stacks = await pMap(range(0, 100), (id, index) => account.stack(id, { name: `load-${index}` }), {
    concurrency: 2,
  });
  const { found } = await lookUp({ platform: sandbox.platform }, await sandbox.job(), range(0, 100));
  for (const { proposals } of found)
    await sandbox.table.write(
      putApproval(CLUSTER_ARN, approvalFor(proposals[0], { by: 'the benchmark', at: clock.now() })),
    );
  const runs = [];
  while (runs.at(-1)?.outcome !== 'complete' && runs.length < 6) {
    const times = [];
    aws.intercept = (call) => void (isElb(call) && times.push(clock.now()));
    const { outcome } = await sandbox.cleanup();
    runs.push({
      outcome,
      elbCalls: times.length,
      perSecondAfterBurst: Number(((times.length - 10) / ((times.at(-1) - times[0]) / 1000)).toFixed(2)),
    });
  }
  const left = await account.left({ ids: stacks.flatMap((stack) => stack.ids) });
  return { runs, elbCallsEach: runs.reduce((sum, { elbCalls }) => sum + elbCalls, 0) / 100, left: left.length };
}

export async function leavingMembers(sandbox) {
  const { account, kube } = sandbox;
  await enforce(sandbox);
  await account.stack('team', { members: ['load/staying'] });
  for (const id of ['load/staying', ...range(0, 60)]) await kube.ingress(id, memberOf('team'));
  for (const id of range(0, 60)) await kube.delete('Ingress', id);
  const run = await runBundle(sandbox, 'Cleanup');
  const eventLists = kube.server.calls.filter(({ method, url }) => method === 'GET' && url.includes('/events')).length;
  return { ...run, ruleReads: sandbox.aws.calls.filter(({ action }) => action === 'DescribeRules').length, eventLists };
}

/** The run that is measured is the one that deletes, which comes after the one that announces. */
async function giveNotice(sandbox) {
  await sandbox.cleanupOnce();
  sandbox.advance(5);
}

export async function crowdedCleanup(sandbox) {
  await enforce(sandbox);
  addCrowd(sandbox, { loadBalancers: 2000, targetGroups: 2000 });
  const stack = await stuck(sandbox, 'shop/web');
  await giveNotice(sandbox);
  return { ...(await runBundle(sandbox, 'Cleanup')), left: await sandbox.account.left(stack) };
}

export async function manyServices(sandbox) {
  const { kube } = sandbox;
  await enforce(sandbox);
  for (const id of range(0, 10)) await stuck(sandbox, id);
  await giveNotice(sandbox);
  await sixteenAtATime(range(0, 20_000), (id) => kube.service(id, { spec: { type: 'ClusterIP', clusterIP: 'None' } }));
  const run = await runBundle(sandbox, 'Cleanup');
  return {
    ...run,
    servicePages: kube.server.calls.filter(({ url }) => url.startsWith('/api/v1/services?')).length,
    left: (await kube.list('Ingress')).length,
  };
}

/** Every host has a record and a TXT record, and all point at one ownerless load balancer. */
export async function manyHosts() {
  const { stack } = candidateOf([ALB]);
  const recordsOf = (host) => [
    { name: `${host}.example.com.`, type: 'A', target: ALB.loadBalancer.dnsName, values: [] },
    {
      name: `cname-${host}.example.com.`,
      type: 'TXT',
      values: [`"heritage=external-dns,external-dns/resource=ingress/load/${host}"`],
    },
  ];
  const results = {};
  for (const hosts of [300, 3000, 30_000]) {
    const records = range(0, hosts).flatMap((id) => recordsOf(id.replace('/', '-')));
    results[`msFor${hosts}`] = await timed(() =>
      new DnsGraph([{ id: 'Z1', records }], [], []).pointersAt(stack, ALB.loadBalancer, []),
    );
  }
  return results;
}
