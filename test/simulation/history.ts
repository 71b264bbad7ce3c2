import { allStacks, truthOf } from './truth.js';

const CONDITIONS = ['kept', 'bound', 'healthy', 'hasTargets', 'pointedAt', 'usedByGreen', 'greenIsSilent'];

/** What has been true, and since when. Steps count the warden's calls, since many fall in one instant. */
export class History {
  step = 0;
  /** Each name that each source has ever had, and each Ingress name that each stack has ever routed. */
  everPublished = new Set();
  everRouted = new Set();
  everOwnerless = new Set();
  everUsedByGreen = new Set();
  /** When each resource was first seen to exist with no live claim. */
  unclaimedSince = new Map();
  /** By key: the step since which each of the conditions in `watch` has held without a break. */
  since = new Map();
  /** For each stack whose deletion an owner has asked for: the resources that it had then, by that owner's UID. */
  askedFor = new Map();
  /** Each has the step and time of its start, and of its end once it has one. */
  pauses = [];
  approvals = [];
  sweeps = [];

  constructor(world) {
    this.world = world;
  }

  /** Call it after every change to the world. */
  watch() {
    const { world, step } = this;
    for (const { hostname } of world.get('Service', 'net/nginx')?.statusAddresses ?? [])
      this.everPublished.add(`nginx ${hostname}`);
    this.stacks = allStacks(world);
    for (const stack of this.stacks) {
      const { key, parts, balancer, claimants, objectors, terminating } = stack;
      if (stack.usedByGreen) this.everUsedByGreen.add(key);
      const ownerless = objectors.length + terminating.length === 0;
      if (ownerless) this.everOwnerless.add(key);
      for (const { id, member, dnsName } of parts) {
        if (dnsName) this.everPublished.add(`${key} ${dnsName}`);
        if (member) this.everRouted.add(`${key} ${member.split('/')[1]}`);
        if (claimants.length === 0 && !this.unclaimedSince.has(id)) this.unclaimedSince.set(id, world.kernel.now());
      }
      const before = this.since.get(key) ?? {};
      const lasting = (name, holds) => (holds ? (before[name] ?? step) : undefined);
      this.since.set(key, {
        ...Object.fromEntries(CONDITIONS.map((name) => [name, lasting(name, stack[name])])),
        greenAnswers: lasting('greenAnswers', !stack.greenIsSilent),
        unclaimed: lasting('unclaimed', objectors.length === 0),
        abandoned: lasting('abandoned', balancer && ownerless && !this.everUsedByGreen.has(key)),
      });
      for (const { uid } of terminating) {
        if (!this.askedFor.has(key)) this.askedFor.set(key, new Map());
        if (!this.askedFor.get(key).has(uid)) this.askedFor.get(key).set(uid, new Set(parts.map(({ id }) => id)));
      }
    }
  }

  /** What an operator could see when saying yes to these resources and terminating objects. */
  shown(name, resources, releases) {
    const { world } = this;
    const key = world.resources.get(resources[0])?.key;
    const truth = key ? truthOf(world, key) : { objectors: [] };
    return {
      name,
      resources,
      releases,
      cluster: world.cluster,
      objectors: truth.objectors.map(({ uid }) => uid),
      truth,
      bursts: truth.balancer?.bursts,
      at: world.kernel.now(),
    };
  }

  withdraw(name) {
    for (const approval of this.approvals) if (approval.name === name) approval.withdrawnAt ??= this.step;
  }
}
