import { Agent } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { signEksToken } from '../../lib/aws/eks-token.js';
import { addCrowd } from '../sandbox/crowd.js';
import { send } from '../sandbox/http.js';
import { until } from '../sandbox/processes.js';
import { startTraefik } from '../sandbox/traefik.js';
import { answer, createRoute, ENVOY, installGatewayController } from '../scenarios/gateway-api.js';
import { memberOf } from '../scenarios/helpers.js';
import { installProxy } from '../scenarios/proxies.js';
import { range, runBundle, sixteenAtATime, timed } from './run.js';

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Has the status bundle write a new address, straight to the API server. */
async function repair(sandbox, address) {
  sandbox.addEksCluster('prod', { endpoint: sandbox.kube.server.directUrl });
  await sandbox.configure({ status: { repairAfter: '0s', classes: { edge: { addresses: address } } } });
  // Past the window in which a repair that was undone counts as a fight.
  sandbox.advance(11);
  return runBundle(sandbox, 'Status');
}

/** Times bare PATCH requests with the warden's token, which RBAC and the admission policy check as they do a run's. */
async function patchAsWarden(sandbox, ids, hostname) {
  const { kube } = sandbox;
  const agent = new Agent({ keepAlive: true, ca: kube.server.certificate });
  const headers = {
    authorization: `Bearer ${await signEksToken(sandbox.session('warden'), 'prod')}`,
    'content-type': 'application/merge-patch+json',
  };
  const body = Buffer.from(JSON.stringify({ status: { loadBalancer: { ingress: [{ hostname }] } } }));
  async function patch(id) {
    const url = `${kube.server.directUrl}${kube.path('Ingress', id)}/status?fieldManager=test-controller`;
    const reply = await send(url, { method: 'PATCH', agent, headers, body });
    if (reply.status !== 200) throw new Error(`${id}: ${reply.body}`);
  }
  return timed(() => sixteenAtATime(ids, patch)).finally(() => agent.destroy());
}

export async function statuses(sandbox) {
  const { kube } = sandbox;
  const ids = range(0, 1000);
  await kube.service('load/traefik', { publishes: 'traefik.example.com' });
  await sixteenAtATime(ids, (id) => kube.ingress(id, { className: 'edge' }));
  await repair(sandbox, 'warm.example.com');
  const rounds = [];
  for (const round of [1, 2, 3, 4, 5]) {
    const rawAsAdmin = await timed(() =>
      sixteenAtATime(ids, (id) => kube.publish('Ingress', id, [`raw${round}.example.com`])),
    );
    const rawAsWarden = await patchAsWarden(sandbox, ids, `bare${round}.example.com`);
    await sandbox.deployment.stop();
    // The process has loaded the bundle, as Lambda's init does, and has run nothing.
    await sandbox.deployment.invoke('Status', { Records: [] });
    const fresh = await repair(sandbox, `fresh${round}.example.com`);
    const warm = await repair(sandbox, `warm${round}.example.com`);
    rounds.push({
      rawAsAdmin,
      rawAsWarden,
      fresh: fresh.ms,
      freshCpu: fresh.cpuSeconds,
      warm: warm.ms,
      warmCpu: warm.cpuSeconds,
    });
  }
  sandbox.addEksCluster('prod');
  await sandbox.status();
  const quietRun = kube.server.calls.map(({ method }) => method).join(' ');

  await kube.ingressClass('edge', 'traefik.io/ingress-controller');
  const traefik = await startTraefik(sandbox, 'load/traefik');
  await new Promise((resolve) => setTimeout(resolve, 30_000));
  await traefik.stop();
  const traefikIn30s = (await until('the list', () => kube.list('Ingress'))).filter(
    ({ status }) => status.loadBalancer.ingress[0].hostname === 'traefik.example.com',
  ).length;
  const ratio = (run, raw) => median(rounds.map((round) => round[run] / round[raw])).toFixed(2);
  const ratiosTo = (raw) => ({ fresh: ratio('fresh', raw), warm: ratio('warm', raw) });
  return { rounds, toWarden: ratiosTo('rawAsWarden'), toAdmin: ratiosTo('rawAsAdmin'), traefikIn30s, quietRun };
}

export async function scale(sandbox) {
  const create = (ids) => sixteenAtATime(ids, (id) => sandbox.kube.ingress(id, { className: 'edge' }));
  await sandbox.kube.service('load/anything');
  await create(range(0, 1000));
  await repair(sandbox, 'warm.example.com');
  const thousand = await repair(sandbox, 'first.example.com');
  await create(range(1000, 10_000));
  // A process that has done nothing else, since the peak is the process's own.
  await sandbox.deployment.stop();
  const tenThousand = await repair(sandbox, 'second.example.com');
  return { thousand, tenThousand, ratio: (tenThousand.ms / thousand.ms).toFixed(1) };
}

export async function crowdedStatus(sandbox) {
  await sandbox.configure({ status: { repairAfter: '0s' } });
  addCrowd(sandbox, { loadBalancers: 2000, targetGroups: 6000 });
  const { intercept } = sandbox.aws;
  sandbox.aws.intercept = (call, reply) => (call.service === 'tagging' ? sleep(400) : intercept(call, reply));
  await sandbox.account.stack('shop/web');
  await sandbox.kube.ingress('shop/web', { className: 'alb', finalizers: ['ingress.k8s.aws/resources'] });
  return { repair: await runBundle(sandbox, 'Status'), quiet: await runBundle(sandbox, 'Status') };
}

export async function annotations(sandbox) {
  const options = { className: 'edge', annotations: { 'example.com/notes': 'x'.repeat(250_000) } };
  await sandbox.kube.service('load/anything');
  await sixteenAtATime(range(0, 500), (id) => sandbox.kube.ingress(id, options));
  await sandbox.deployment.stop();
  return { status: await repair(sandbox, 'edge.example.com'), cleanup: await runBundle(sandbox, 'Cleanup') };
}

export async function standingFindings(sandbox) {
  await sandbox.configure({ status: { repairAfter: '0s' } });
  await sandbox.account.stack('team', { members: ['load/other'] });
  await sandbox.kube.service('load/anything', { spec: { type: 'ClusterIP' } });
  await sixteenAtATime(range(0, 5000), (id) => sandbox.kube.ingress(id, memberOf('team')));
  const runs = [];
  for (const minutes of [0, 20, 1, 1, 1, 1]) {
    sandbox.advance(minutes);
    const { ms, cpuSeconds, openFindings } = await runBundle(sandbox, 'Status');
    const writes = sandbox.aws.calls.filter(({ service, action }) => service === 'dynamodb' && action !== 'Query');
    runs.push({
      ms,
      cpuSeconds,
      openFindings,
      bytesWritten: JSON.stringify(writes.map(({ params }) => params)).length,
    });
  }
  return runs;
}

/** A quiet run over ten times as many ALBs, beside one proxy. */
export async function entryPoints(sandbox) {
  const { account, kube } = sandbox;
  await sandbox.configure({});
  await installProxy(sandbox);
  const runs = {};
  for (const [from, to] of [
    [0, 19],
    [19, 199],
  ]) {
    for (const id of range(from, to)) {
      const { dnsName } = await account.stack(id, { bare: true });
      await kube.ingress(id, { className: 'alb', finalizers: ['ingress.k8s.aws/resources'], publishes: dnsName });
    }
    sandbox.advance(6);
    const finding = await runBundle(sandbox, 'Status');
    sandbox.advance(1);
    runs[to + 1] = { finding, quiet: await runBundle(sandbox, 'Status') };
  }
  return runs;
}

/** A quiet run over ten times as many routes, each in a process of its own. */
export async function routes(sandbox) {
  await sandbox.configure({});
  await installGatewayController(sandbox, ENVOY);
  await sandbox.kube.service('load/anything', { spec: { type: 'ClusterIP' } });
  const runs = {};
  for (const [from, to] of [
    [0, 1000],
    [1000, 10_000],
  ]) {
    await sixteenAtATime(range(from, to), (id) => createRoute(sandbox, id).then(() => answer(sandbox, id, ENVOY)));
    sandbox.addEksCluster('prod', { endpoint: sandbox.kube.server.directUrl });
    sandbox.advance(1);
    await sandbox.deployment.stop();
    runs[to] = await runBundle(sandbox, 'Status');
  }
  return runs;
}
