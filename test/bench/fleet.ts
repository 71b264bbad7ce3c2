import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { mapValues } from 'es-toolkit';
import { ParameterStore } from '../../lib/aws/parameter-store.js';
import { TIMING } from '../../lib/config/timing.js';
import { KubeError } from '../../lib/kube/errors.js';
import { json } from '../sandbox/http.js';
import { installProxy } from '../scenarios/proxies.js';
import { secondsToRemedy } from '../simulation/healing.js';
import { Kernel } from '../simulation/kernel.js';
import { NO_FAULTS, Warden } from '../simulation/warden.js';
import { World } from '../simulation/world.js';

const CONCURRENCY = 40;
const CALL_MS = 50;

/** Clusters that all show the one simulated world. */
function simulatedFleet(settings, ids) {
  const kernel = new Kernel();
  const world = new World(kernel);
  const warden = new Warden(world);
  warden.configure(settings, ids);
  warden.cloud.cluster = () => world.cluster;
  return { kernel, world, warden };
}

export function bundles() {
  const fastestStart = (code) => {
    const once = () => {
      const startedAt = performance.now();
      spawnSync(process.execPath, ['--input-type=module', '-e', code], { env: {} });
      return Math.round(performance.now() - startedAt);
    };
    return Math.min(...Array.from({ length: 5 }, once));
  };
  const measure = (folder) => ({
    mb: (readdirSync(folder).reduce((sum, file) => sum + statSync(`${folder}/${file}`).size, 0) / 1e6).toFixed(2),
    loadMs: fastestStart(`await import('./${folder}/index.mjs')`),
  });
  return {
    emptyNodeMs: fastestStart(''),
    ...Object.fromEntries(['dispatch', 'status', 'cleanup'].map((name) => [name, measure(`dist/functions/${name}`)])),
  };
}

/** 1,000 clusters, every tenth hanging: the real SSM reader against the proxy, and the runs in the simulated world. */
export async function fleet(sandbox) {
  const reads = [];
  sandbox.aws.intercept = ({ params }) => {
    const page = Number(params.NextToken ?? 0);
    reads.push(sandbox.clock.now());
    return json({
      Parameters: Array.from({ length: 10 }, (_, index) => ({
        Name: `/w/clusters/c${page * 10 + index}`,
        Value: '{}',
      })),
      NextToken: page < 99 ? String(page + 1) : undefined,
    });
  };
  const ids = (await new ParameterStore(sandbox.session('warden'), sandbox.clock).clusters('/w')).map(({ id }) => id);

  const { kernel, warden } = simulatedFleet({ cleanup: { mode: 'off' } }, ids);
  const around = async ({ side, name, cluster }, perform) => {
    const hangs = side === 'kube' && cluster.endsWith('0');
    await kernel.sleep(hangs ? TIMING.status.callTime : CALL_MS);
    if (hangs) throw new KubeError(name, undefined, 'timed out');
    return perform();
  };
  warden.faults = { ...NO_FAULTS, around };
  const workers = Array(CONCURRENCY).fill(Promise.resolve());
  const queue = [];
  const drain = async () => {
    while (queue.length > 0) await warden.work('status', queue.shift());
  };
  warden.deliver = (reconciler, message) => {
    const worker = queue.length % CONCURRENCY;
    if (reconciler === 'status' && queue.push(message)) workers[worker] = workers[worker].then(drain);
  };
  const healthyRuns = [];
  for (let tick = 0; tick < 5; tick++)
    healthyRuns.push((await warden.tick()).filter(({ outcome }) => outcome === 'complete').length);
  return {
    ssmCalls: reads.length,
    ssmPerSecond: (reads.length / ((reads.at(-1) - reads[0]) / 1000)).toFixed(1),
    concurrency: CONCURRENCY,
    healthyRuns,
  };
}

/** What an hour of one cluster calls and prints: quiet, with one nginx class and one ALB Ingress, and then with a leak. */
export async function cost(sandbox) {
  const { kube, aws, deployment } = sandbox;
  await sandbox.configure({ status: { discover: true } });
  await installProxy(sandbox);
  await kube.ingress('shop/app', {
    className: 'alb',
    finalizers: ['ingress.k8s.aws/resources'],
    publishes: (await sandbox.account.stack('shop/app')).dnsName,
  });
  async function hourAfter(minutes) {
    for (let tick = 0; tick < minutes; tick++) await sandbox.tick();
    aws.calls = [];
    deployment.printed = [];
    for (let tick = 0; tick < 60; tick++) await sandbox.tick();
    const calls = {};
    for (const { service, action } of aws.calls)
      calls[`${service}:${action}`] = (calls[`${service}:${action}`] ?? 0) + 1;
    const metricsRead = aws.calls.flatMap(({ params }) => params.MetricDataQueries ?? []).length;
    return { calls, metricsRead, logBytes: JSON.stringify(deployment.printed).length };
  }
  const quiet = await hourAfter(5);
  await sandbox.account.stack('shop/gone');
  return { quiet, withLeak: await hourAfter(70) };
}

/** 30 simulated clusters in one account and region, each with a stack in question, at ELB's pace and 30 calls a list. */
export async function busyClusters() {
  const ids = Array.from({ length: 30 }, (_, index) => `c${index}`);
  const { kernel, world, warden } = simulatedFleet({ status: { mode: 'off' } }, ids);
  // The hourly listing takes no turn, and asks for no tags that the tagging API has.
  for (let tick = 0; tick < 5; tick++) await warden.tick();
  world.delete(
    world.create('Ingress', 'a/web', {
      className: 'alb',
      finalizers: ['ingress.k8s.aws/resources'],
      terminatingSince: 1,
    }),
  );
  let [now, most] = [0, 0];
  async function around({ name }, perform) {
    if (name !== 'tagsOf') return perform();
    most = Math.max(most, ++now);
    await kernel.sleep(10_000);
    now--;
    return perform();
  }
  warden.faults = { ...NO_FAULTS, around };
  const outcomes = {};
  for (let tick = 0; tick < 30; tick++)
    for (const { reconciler, outcome } of await warden.tick())
      if (reconciler === 'cleanup') outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  return { mostAtATime: most, outcomes };
}

/** The seconds from a leader's failure to its remedy, in the simulation, with the failure at 43 points between two probes. */
export async function remedies() {
  const FAILURES = {
    lost: { state: 'lost', arrivals: true },
    stalled: { state: 'stalled', arrivals: true },
    stalledAndQuiet: { state: 'stalled', arrivals: false },
  };
  const seconds = mapValues(FAILURES, () => []);
  for (const className of ['nginx', 'alb'])
    for (const [name, failure] of Object.entries(FAILURES))
      for (let offset = 1000; offset < 300_000; offset += 7000)
        seconds[name].push(await secondsToRemedy({ className, replicas: 2, ...failure }, offset));
  return mapValues(seconds, (values) => `${Math.min(...values)} to ${Math.max(...values)} s`);
}
