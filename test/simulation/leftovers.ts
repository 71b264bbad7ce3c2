import { BINDING_FINALIZER } from './controllers.js';
import { heldBy } from './keys.js';
import { hourlyAtMost } from './signs-of-use.js';
import { BUSY_ABOVE, busiestHour } from './traffic.js';
import { hasStrayName, truthOf } from './truth.js';
import { BINDING } from './world.js';

// The promise of progress: what a warden that had converged would not have left.
// `approving` means that an operator says yes to all that can be approved.

/** Whether a guard that only an approval overrides may hold the stack. */
function mayBeInUse(stack, { now, everUsedByGreen }) {
  const { key, balancer, terminating, healthy, hasTargets, pointedAt, usedByGreen, greenIsSilent } = stack;
  if (usedByGreen || stack.greenOwesAnswer || (greenIsSilent && (healthy || everUsedByGreen.has(key)))) return true;
  if (terminating.length > 0) return hourlyAtMost({ truth: stack, bursts: balancer?.bursts, at: now }) > 0;
  return healthy || pointedAt || busiestHour(balancer, now) > (hasTargets ? 0 : BUSY_ABOVE);
}

function mustGo(stack, terms) {
  const { owners, objectors, terminating, kept, bound } = stack;
  if (kept || bound || owners.length > 0) return false;
  const breakerMayHold = terminating.length === 0 && terms.breakerMayHold;
  return terms.approving || !(objectors.length > 0 || breakerMayHold || mayBeInUse(stack, terms));
}

/** Rules do not name their Ingress, so one for the member's host counts as the member's unless a sibling has that host too. */
function hasRemains({ parts, claimants }, { id, name }) {
  const sharesRoute = claimants.some((other) => other.name === name);
  return parts.some(({ member }) => member === id || (member?.split('/')[1] === name && !sharesRoute));
}

function mustBeReleased(world, stack, object, terms) {
  if (stack.doubtful || hasStrayName(world, object)) return false;
  // The finalizer of the group whose name it publishes goes last.
  const published = stack.balancer && stack.balancer.dnsName === object.statusAddresses[0]?.hostname;
  if (stack.owners.length > 0 && published && heldBy(object).length > 1) return false;
  return stack.owners.length > 0
    ? terms.approving || !hasRemains(stack, object)
    : mustGo(stack, terms) && !stack.pinned;
}

function rightAddressOf(world, ingress) {
  const [key, second] = heldBy(ingress);
  if (ingress.className === 'nginx') return world.get('Service', 'net/nginx')?.statusAddresses[0]?.hostname;
  return !second && world.partsOf(key).some(({ member }) => member === ingress.id)
    ? world.balancerOf(key)?.dnsName
    : undefined;
}

const isDeleted = ({ parts, pinned, kept }) => !kept && parts.every((part) => part === pinned);

function leftBindings({ world, history, deletedAt }) {
  return world.list(BINDING).flatMap(({ id, key, targetGroupArn, finalizers, ...binding }) => {
    if (world.resources.has(targetGroupArn)) return [];
    if (binding.terminatingSince) return finalizers.includes(BINDING_FINALIZER) ? [`binding ${id} hangs`] : [];
    const wentWhole =
      key && isDeleted(truthOf(world, key)) && history.since.get(key).unclaimed < deletedAt.get(targetGroupArn);
    return wentWhole ? [`binding ${id} outlives its stack`] : [];
  });
}

const nlbIn = (description) => description?.split('/nlb/client=')[1];

export function leftovers(checks, approving) {
  const { world, history, settings } = checks;
  const terms = {
    approving,
    breakerMayHold: history.everOwnerless.size > settings.maxOrphans,
    now: world.kernel.now(),
    everUsedByGreen: history.everUsedByGreen,
  };
  const ofStack = (stack) => [
    ...stack.parts.filter((part) => mustGo(stack, terms) && part !== stack.pinned).map(({ id }) => `${id} leaks`),
    ...stack.terminating.filter((object) => mustBeReleased(world, stack, object, terms)).map(({ id }) => `${id} hangs`),
  ];
  const drifts = (ingress) => {
    const right = !ingress.terminatingSince && rightAddressOf(world, ingress);
    const [first, frontend] = ingress.statusAddresses;
    const isGone = ({ hostname }) => ![...world.resources.values()].some(({ dnsName }) => dnsName === hostname);
    return right && (first?.hostname !== right || (frontend !== undefined && isGone(frontend)));
  };
  return [
    ...history.stacks.flatMap(ofStack),
    ...leftBindings(checks),
    ...(world.backendGroup && !world.cluster && world.resources.size === 0 ? ['the backend group leaks'] : []),
    ...world
      .list('Ingress')
      .filter(drifts)
      .map(({ id }) => `${id} drifts`),
  ];
}

/**
 * Whether a deletion that was cut short may still have a binding to ask to go, or a node port to close.
 * A new claim on either ends that duty only if a run saw it, so neither counts as a leftover.
 */
export const mayAskAgain = ({ world, deletedAt }) =>
  world.list(BINDING).some((binding) => binding.key && deletedAt.has(binding.targetGroupArn)) ||
  world.rules.some(({ description }) => [...deletedAt.keys()].some((id) => id.includes(`/net/${nlbIn(description)}/`)));
