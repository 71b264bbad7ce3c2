import { KubeError } from '../../lib/kube/errors.js';
import { Deployment } from './deployment.js';
import { Kernel } from './kernel.js';
import { NO_FAULTS, Warden } from './warden.js';
import { World } from './world.js';

/** The simulated world, in the words of the five scenarios. */
export function simulatedStage() {
  const world = new World(new Kernel());
  const warden = new Warden(world);
  const failKube = (failing, status) => {
    const around = ({ side, name }, perform) =>
      failing && side === 'kube' ? Promise.reject(new KubeError(`${name} ingresses`, status, 'simulated')) : perform();
    warden.faults = { ...NO_FAULTS, around };
  };
  const addressOf = (id) =>
    world
      .get('Ingress', id)
      ?.statusAddresses.map(({ hostname }) => hostname)
      .join(' ');
  /** Time passes with no tick of the warden. */
  async function runUntil(isDone) {
    for (let step = 0; step < 30 && !isDone(); step++) await world.kernel.runFor(10_000);
  }
  const published = (hostname) => (hostname ? [{ hostname }] : []);
  return {
    configure: (settings) => warden.configure(settings),
    controller({ address, ...install }) {
      function work() {
        for (const ingress of world.list('Ingress'))
          if (ingress.statusAddresses.length === 0) world.publish(ingress, address, 'controller');
      }
      const deployment = new Deployment(world, { ...install, work });
      return {
        async working() {
          await runUntil(() => deployment.holder?.state === 'working' && deployment.pods.length === install.replicas);
          return deployment.holder.name;
        },
        async breakLeader(state) {
          deployment.holder.state = state;
          if (state === 'lost') await world.kernel.runFor(120_000);
        },
      };
    },
    service: (id, address) => world.create('Service', id, { statusAddresses: published(address) }),
    ingress: (id, { publishes, ...fields }) =>
      world.create('Ingress', id, {
        ...fields,
        changedAt: world.kernel.now() - 20_000,
        statusAddresses: published(publishes),
      }),
    lease: (id, holder, { fresh = true } = {}) =>
      world.leases.set(id, {
        id,
        holder,
        duration: 30_000,
        transitions: 0,
        renewedAt: fresh ? undefined : world.kernel.now() - 120_000,
      }),
    stack: (name, members) => ({
      ...world.buildStack(`Ingress ${name}`, members),
      ids: world.partsOf(`Ingress ${name}`).map(({ id }) => id),
    }),
    warn: (id, reason, message) => world.record(world.get('Ingress', id), 'Warning', reason, message),
    deleteIngress: (id) => world.delete(world.get('Ingress', id)),
    setAccess: (granted) => failKube(!granted, 403),
    setOutage: (down) => failKube(down, undefined),
    setLingering(lingering) {
      world.lingerFor = lingering ? Number.POSITIVE_INFINITY : 0;
      world.lingerUntil.clear();
    },
    tick: async () => (await warden.tick()).flatMap(({ actions }) => actions),
    addressOf,
    waitForAddress: (id) => runUntil(() => addressOf(id)),
    finalizersOf: (id) => world.get('Ingress', id)?.finalizers,
    left: ({ ids }) => ids.filter((id) => world.resources.has(id)),
    findings: () =>
      world.table
        .query(`cluster#${warden.fleet.clusters[0].arn}`, 'state#')
        .flatMap(({ body }) => JSON.parse(body).ledger.open.map(({ finding }) => finding)),
  };
}
