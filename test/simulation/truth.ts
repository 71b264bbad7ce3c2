import { BY_HAND } from './actors.js';
import { heldBy, isGroup, isServed, namesakeOf, wantedBy } from './keys.js';
import { BINDING } from './world.js';

/** How one stack stands, by the world's own truth. Nothing here, or in the checks, uses the product's code. */
export function truthOf(world, key) {
  const parts = world.partsOf(key);
  const balancer = parts.find(({ type }) => type === 'balancer');
  const objects = [...world.objects.values()];
  const live = objects.filter(({ terminatingSince }) => !terminatingSince);
  const holds = (object) => heldBy(object).includes(key);
  const publishes = ({ statusAddresses }) =>
    balancer !== undefined && statusAddresses.some(({ hostname }) => hostname === balancer.dnsName);
  const wants = (object) => wantedBy(object) === key;
  const claimants = live.filter(
    (object) => holds(object) || publishes(object) || (wants(object) && isServed(object) && object.kind !== 'Gateway'),
  );
  const boundByHand = ({ id }) =>
    world.list(BINDING).some((binding) => !binding.key && !binding.terminatingSince && binding.targetGroupArn === id);
  return {
    key,
    parts,
    balancer,
    claimants,
    /** No approval outweighs these. */
    owners: claimants.filter((object) => holds(object) || (wants(object) && (publishes(object) || !isGroup(key)))),
    /** Claimants and namesakes: with any of these, deleting takes an approval. */
    objectors: live.filter((object) => claimants.includes(object) || `${object.kind} ${object.id}` === namesakeOf(key)),
    terminating: objects.filter((object) => object.terminatingSince && holds(object)),
    kept: parts.some((part) => part.protected || 'ingress-warden/keep' in part.tags),
    healthy: parts.some(({ targets }) => targets === 'healthy'),
    hasTargets: parts.some(({ targets }) => targets),
    pointedAt: (world.records.get(balancer?.dnsName) ?? 'external-dns') !== 'external-dns',
    usedByGreen: Boolean(world.green?.publishes.has(balancer?.dnsName)),
    greenOwesAnswer: Boolean(world.green?.enrolled && !world.green.answers),
    greenIsSilent: Boolean(world.green && !(world.green.enrolled && world.green.answers)),
    bound: parts.some((part) => part.member && boundByHand(part)),
    /** The same stack exists in the VPC under another cluster tag, so ours may be the wrong one. */
    doubtful: world.bystanders.some((other) => other.key === key && other.vpcId === 'vpc-1'),
    /** The security group that somebody else's rule names. */
    pinned: parts.find(({ id }) => world.rules.some(({ peer, description }) => peer === id && description === BY_HAND)),
  };
}

export const allStacks = (world) =>
  [
    ...new Set([
      ...[...world.resources.values()].map(({ key }) => key),
      ...[...world.objects.values()].flatMap(heldBy),
      ...[...world.bindings.values()].flatMap(({ key }) => key ?? []),
    ]),
  ].map((key) => truthOf(world, key));

/** Whether an object publishes the name of a load balancer for which it holds no finalizer. */
export const hasStrayName = (world, object) =>
  [...world.resources.values()].some(
    ({ key, dnsName }) => dnsName && dnsName === object.statusAddresses[0]?.hostname && !heldBy(object).includes(key),
  );
