import { enrol, parseFleet } from '../../lib/config/fleet.js';
import { parseCluster } from '../../lib/config/parse.js';
import { KubeError } from '../../lib/kube/errors.js';
import { RECONCILERS } from '../../lib/operator/run.js';
import { dispatch, isStale } from '../../lib/runtime/dispatcher.js';
import { WriteGate } from '../../lib/store/gate.js';
import { CLOUD_WRITES, cloudOf, greenOf, KUBE_WRITES, kubeOf } from './clients.js';
import { HOME } from './world.js';

export const NO_FAULTS = { skew: () => 0, deliveries: () => [0], around: (_call, perform) => perform() };

const GREEN_CONFIG = parseCluster('green', '{}', HOME);
const listed = (createdAt) => ({ name: 'prod', createdAt, tags: {}, active: true, describedAt: 0 });
const none = () => [];
const EMPTY_CLUSTER = {
  ingressClasses: none,
  classGroups: () => new Map(),
  bindings: none,
  gateways: none,
  services: none,
};

/** The real dispatcher and reconcilers on a simulated world. Every call that they make passes through `faults`, then `checks`. */
export class Warden {
  faults = NO_FAULTS;
  checks = { call: (_call, perform) => perform() };
  reports = [];
  runs = 0;

  constructor(world) {
    Object.assign(this, { world, kernel: world.kernel, cloud: cloudOf(world), kube: kubeOf(world) });
  }

  configure(settings, ids = ['prod']) {
    this.fleet = parseFleet(
      ids.map((id) => ({ id, name: id, value: JSON.stringify(settings) })),
      HOME,
    );
    this.parameters = this.fleet;
  }

  /** The cluster has no parameter of its own. The dispatcher finds it, and loses it when it is deleted. */
  configureByFleet(settings) {
    const value = JSON.stringify({ ...settings, match: { names: 'pro?' } });
    this.parameters = parseFleet([], HOME, [{ id: 'all', name: 'all', value }]);
    this.fleet = enrol(this.parameters, {
      listings: { [HOME.region]: { clusters: [listed(this.world.cluster?.createdAt)] } },
      givenIds: [],
    });
  }

  /** Without `faults`, each call meets those of its own moment. */
  platform(faults, sweep) {
    const { world, kernel } = this;
    const run = { id: `run-${++this.runs}`, skew: (faults ?? this.faults).skew(), sweep };
    const through = (side, target, names, before = () => {}, cluster = undefined) => {
      const wrap =
        (name) =>
        async (...args) => {
          const call = { run, side, name, args, cluster };
          before();
          return (faults ?? this.faults).around(call, () => {
            if (side === 'kube' && run.connectedTo !== world.cluster)
              throw new KubeError(name, undefined, 'the cluster is gone');
            if (side === 'kube' && kernel.now() < world.awayUntil) throw new KubeError(name, undefined, 'an outage');
            if (side === 'green' && !world.green.answers) throw new KubeError(name, undefined, 'green is silent');
            return this.checks.call(call, () => target[name](...args));
          });
        };
      return Object.fromEntries(names.map((name) => [name, wrap(name)]));
    };
    const access = (config, deadline) => {
      const inTime = () => deadline.requireTimeToWork();
      const clientsOf = (side, writes) => {
        const reads = Object.keys(this[side]).filter((name) => !writes.includes(name));
        const [reader, writer] = [reads, writes].map((names) => through(side, this[side], names, inTime, config.id));
        return [reader, new WriteGate(writer)];
      };
      const [cloud, cloudGate] = clientsOf('cloud', CLOUD_WRITES);
      const [kube, kubeGate] = clientsOf('kube', KUBE_WRITES);
      async function* pages(kind) {
        const all = await kube.list(kind);
        for (let from = 0; from < all.length; from += 4) {
          if (from > 0) await kube.nextPage();
          yield all.slice(from, from + 4);
        }
      }
      const { askGreen } = through('green', greenOf(world), ['askGreen'], inTime);
      const greenKube = {
        ...EMPTY_CLUSTER,
        async *ingresses() {
          yield await askGreen();
        },
      };
      async function* workloads() {
        yield await kube.listWorkloads();
      }
      return {
        neighbour: () => ({ cloud, connectKube: () => ({ kube: greenKube }) }),
        cloud,
        cloudGate,
        connectKube(cluster) {
          run.connectedTo = cluster;
          return {
            kube: { ...kube, workloads, ingresses: () => pages('Ingress'), services: () => pages('Service') },
            kubeGate,
          };
        },
        close() {},
      };
    };
    const clock = { now: () => kernel.now() + run.skew, sleep: kernel.sleep };
    return {
      clock,
      access,
      ...through('eks', { listClusters: () => (world.cluster ? [listed(world.cluster.createdAt)] : []) }, [
        'listClusters',
      ]),
      enrolledClusters: async () => [...this.fleet.clusters, ...(world.green?.enrolled ? [GREEN_CONFIG] : [])],
      table: {
        name: 'warden',
        ...through('table', world.table, ['query', 'update', 'write']),
        scroll: (pk, range) => world.table.scroll(pk, range),
      },
      log: { info() {}, warn() {} },
      newRunId: () => run.id,
      subscribers: {
        place: { ...HOME, prefix: '/ingress-warden' },
        publish: {
          programs: async ({ message }) => this.checks.noteMessage?.(JSON.parse(message)),
          people: async () => {},
        },
      },
    };
  }

  async work(reconciler, message) {
    const platform = this.platform();
    if (isStale(reconciler, message, platform.clock.now())) return;
    this.reports.push(
      await RECONCILERS[reconciler](platform, message.job).catch((error) => ({
        outcome: 'failed',
        error: error.message,
        actions: [],
      })),
    );
  }

  /** The queue: it may deliver a message late, twice or never. */
  deliver(reconciler, message) {
    if (this.skipsStatus && reconciler === 'status') return;
    for (const delay of this.faults.deliveries()) this.kernel.sleep(delay).then(() => this.work(reconciler, message));
  }

  /** Dispatches, and lets time pass. Returns the reports of the runs that ended in that time. */
  async tick(duration = 60_000) {
    const enqueue = async (reconciler, messages) => {
      for (const message of messages) this.deliver(reconciler, message);
    };
    const platform = this.platform();
    const { listClusters } = platform;
    dispatch(platform, { at: this.kernel.now(), parameters: this.parameters, listClusters, enqueue }).catch(() => {});
    await this.kernel.runFor(duration);
    return this.reports.splice(0);
  }
}
