import { answerLbcProbes } from './probes.js';
import { SKEW } from './witness.js';

const SECOND = 1000;
const STEP = 10 * SECOND;
const LEASE_DURATION = 15 * SECOND;
/** A node that has died shows as not Ready after this long, and its pods are deleted after five minutes. */
const NODE_GRACE = 40 * SECOND;

/**
 * One controller's Deployment, with what Kubernetes does to its pods, and their election.
 * A pod is `working`, `stalled` (it renews and does nothing), `lost` (it never campaigns again), `leaseless` (nor
 * does this one, but it goes on working) or `dead`, with its node.
 */
export class Deployment {
  pods = [];
  revision = 1;
  /** The state in which new pods start. */
  newPods = 'working';
  /** Until then, no pod reaches the API server. */
  cutOffUntil = 0;
  /** The least number of Ready pods that its disruption budget asks for, if it has one. */
  minAvailable = undefined;
  onStop = () => {};

  /** `work` is what a working leader does every few seconds. */
  constructor(world, { id, args, image = 'mirror', lease, replicas, startsNewPodFirst = true, work }) {
    const [namespace, name] = id.split('/');
    Object.assign(this, { world, namespace, name, args, image, leaseId: lease, replicas, startsNewPodFirst, work });
    world.deployments.push(this);
    for (let count = 0; count < replicas; count++) this.addPod(0);
    this.step();
    (async () => {
      for (;;) await world.kernel.sleep(STEP).then(() => this.step());
    })();
  }

  get now() {
    return this.world.kernel.now();
  }

  isReady = ({ readyAt }) => readyAt <= this.now;
  isNodeReady = ({ diedAt }) => !(diedAt + NODE_GRACE <= this.now);

  /** The pods that serve, as far as the API server can tell. */
  get serving() {
    return this.pods.filter((pod) => this.isReady(pod) && !pod.goneAt && this.isNodeReady(pod));
  }

  get holder() {
    return this.pods.find(({ name }) => name === this.world.leases.get(this.leaseId)?.holder);
  }

  get worksWithoutLease() {
    return this.pods.some(({ state, goneAt }) => state === 'leaseless' && !goneAt);
  }

  /** It would answer a probe: a pod that works holds the Lease, will take it as soon as it can, or needs none. */
  get isHealthy() {
    const { holder } = this;
    if (this.worksWithoutLease) return true;
    // The holder's clock stamps the Lease, so within the skew no other clock can tell that it has lapsed.
    const isRenewed = this.now - this.world.leases.get(this.leaseId)?.renewedAt <= LEASE_DURATION + SKEW;
    if (isRenewed && holder && holder.state !== 'working' && !holder.goneAt) return false;
    if (holder?.state === 'stalled' && !holder.goneAt) return false;
    return this.pods.some(({ state, goneAt }) => state === 'working' && !goneAt);
  }

  get workload() {
    const { namespace, name, args, image, replicas, revision, startsNewPodFirst } = this;
    return {
      kind: 'Deployment',
      namespace,
      name,
      uid: name,
      resourceVersion: String(revision),
      replicas,
      selector: {},
      hostNetwork: false,
      containers: [{ image, args, env: {}, envFromPrefixes: [], mountPaths: [] }],
      rollout: this.pods.some((pod) => pod.revision < revision && !pod.goneAt) ? 'under-way' : undefined,
      startsNewPodFirst,
      createdAt: 0,
      waitsForLoadBalancer: true,
    };
  }

  addPod(startTime) {
    const letters = [...String(++this.world.serial).padStart(5, '0')].map((digit) => 'bcdfghjklm'[digit]).join('');
    const { revision, newPods: state } = this;
    this.pods.push({
      name: `${this.name}-7d9f-${letters}`,
      revision,
      state,
      createdAt: this.now,
      readyAt: this.now + startTime,
    });
  }

  stop(pod) {
    pod.goneAt ??= this.now + STEP;
    this.onStop(pod);
  }

  restart() {
    this.revision++;
  }

  step() {
    this.replacePods();
    if (this.now < this.cutOffUntil) return;
    if (this.elect()?.state !== 'working' && !this.worksWithoutLease) return;
    this.workedAt = this.now;
    this.work();
  }

  replacePods() {
    this.pods = this.pods.filter(({ goneAt }) => !(goneAt <= this.now));
    for (const pod of this.pods) if (pod.diedAt + 300 * SECOND <= this.now) pod.goneAt ??= this.now;
    const live = this.pods.filter(({ goneAt }) => !goneAt);
    const old = live.filter(({ revision }) => revision < this.revision);
    const current = live.filter((pod) => !old.includes(pod));
    const mayStopOld = !this.startsNewPodFirst || old.length + current.filter(this.isReady).length > this.replicas;
    if (old.length > 0 && mayStopOld) this.stop(old[0]);
    else if (current.length < this.replicas && live.length <= this.replicas) this.addPod(2 * STEP);
  }

  /** Returns the pod that leads. */
  elect() {
    const { world, leaseId: id, now } = this;
    const campaigns = (pod) => pod && ['working', 'stalled'].includes(pod.state) && this.isReady(pod) && !pod.goneAt;
    const lease = world.leases.get(id) ?? { id, duration: LEASE_DURATION, transitions: 0, renewedAt: 0 };
    const leader = campaigns(this.holder)
      ? this.holder
      : now - lease.renewedAt > LEASE_DURATION && this.pods.find(campaigns);
    if (!leader) return undefined;
    const handover = leader !== this.holder && {
      holder: leader.name,
      acquiredAt: now,
      transitions: lease.transitions + 1,
    };
    world.leases.set(id, { ...lease, ...handover, renewedAt: now });
    return leader;
  }
}

/** The part of the product's KubeReader and KubeWriter that healing uses. */
export function healingClientsOf(world) {
  const podNamed = (name) => world.deployment.pods.find((pod) => pod.name === name);
  const disruptionsAllowed = ({ serving, minAvailable = 0 }) => serving.length - minAvailable;
  return {
    podsMatchingLabels: ({ namespace }) =>
      world.deployment.pods.map((pod) => ({
        namespace,
        name: pod.name,
        uid: pod.name,
        labels: {},
        ownerUid: 'replica-set',
        createdAt: pod.createdAt,
        node: `node of ${pod.name}`,
        ready: world.deployment.isReady(pod),
        terminating: Boolean(pod.goneAt),
      })),
    pod: () => undefined,
    replicaSetsOf: () => ['replica-set'],
    disruptionBudgets: () =>
      world.deployment.minAvailable
        ? [{ name: 'budget', selector: {}, disruptionsAllowed: disruptionsAllowed(world.deployment) }]
        : [],
    isNodeReady: (node) =>
      world.deployment.pods.some((pod) => node.endsWith(pod.name) && world.deployment.isNodeReady(pod)),
    evictPod({ uid }) {
      if (!podNamed(uid)) return { result: 'changed' };
      if (world.deployment.minAvailable && disruptionsAllowed(world.deployment) < 1)
        return { result: 'refused', reason: 'budget' };
      world.deployment.stop(podNamed(uid));
      return { result: 'done' };
    },
    restartDeployment({ resourceVersion }) {
      if (resourceVersion !== world.deployment.workload.resourceVersion) return { result: 'changed' };
      world.deployment.restart();
      return { result: 'done' };
    },
  };
}

/** How each of two controllers is installed, and what its leader does. */
export const CONTROLLERS = {
  nginx: (world) => ({
    id: 'net/nginx',
    args: ['/nginx-ingress-controller', '--election-id=leader', '--publish-service=net/nginx'],
    lease: 'net/leader',
    work() {
      for (const ingress of world.list('Ingress'))
        if (ingress.statusAddresses.length === 0) world.publish(ingress, 'nginx.example.com', 'controller');
    },
  }),
  alb: (world) => ({
    id: 'kube-system/lbc',
    args: ['--cluster-name=prod', '--ingress-class=alb'],
    lease: 'kube-system/aws-load-balancer-controller-leader',
    work() {
      answerLbcProbes(world);
      const isNew = ({ finalizers, isProbe, isPassedOver }) => finalizers.length === 0 && !isProbe && !isPassedOver;
      for (const ingress of world.list('Ingress').filter(isNew)) {
        const begun = world.update(ingress, {
          finalizers: ['ingress.k8s.aws/resources'],
          finalizersWrittenAt: world.kernel.now(),
        });
        world.publish(begun, world.buildStack(`Ingress ${ingress.id}`, [ingress.id]).dnsName, 'controller');
      }
    },
  }),
};
