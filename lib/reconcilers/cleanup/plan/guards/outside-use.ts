import { describeClaimant, describePointer, isSignOfUse, resourceIdsOf, targetGroupsOf } from '../../model.js';
import { isHandWrittenFor } from '../../ownership/bindings.js';
import { claimsInDoubt } from '../../state.js';
import { deletionWasRequested, stackGuard } from './guard.js';
import { describeHealthyTargets } from './targets.js';

// Guards for a stack that something outside it depends on.

export const handWrittenBinding = stackGuard({
  name: 'hand-written-binding',
  overridable: false,
  needs: [],
  check: ({ candidate: { stack, claims }, bindings }) =>
    [...bindings.map((object) => ({ object })), ...claims]
      .filter(({ object }) => object.kind === 'TargetGroupBinding' && isHandWrittenFor(stack, object))
      .map((user) => `${describeClaimant(user)} is hand-written and binds one of its target groups`),
});

export const foreignListener = stackGuard({
  name: 'foreign-listener',
  overridable: false,
  needs: ['foreignAlbTargetGroups'],
  check({ candidate: { stack } }, { foreignAlbTargetGroups }) {
    const own = resourceIdsOf(stack);
    return [
      ...targetGroupsOf(stack).flatMap(({ name, loadBalancers }) =>
        loadBalancers.filter((id) => !own.includes(id)).map((id) => `${id} forwards to its target group ${name}`),
      ),
      ...foreignAlbTargetGroups.map((id) => `${id} has its ALB as a target`),
    ];
  },
});

export const endpointService = stackGuard({
  name: 'endpoint-service',
  overridable: false,
  needs: ['endpointServices'],
  check: (_, { endpointServices }) => endpointServices.map((id) => `VPC endpoint service ${id} uses its load balancer`),
});

/** AWS would allow deleting the target group, and the Auto Scaling group would then fail to launch instances. */
export const autoScalingGroup = stackGuard({
  name: 'auto-scaling-group',
  overridable: false,
  needs: ['autoScaling'],
  check: (_, { autoScaling }) =>
    autoScaling.groups.map((name) => `Auto Scaling group ${name} registers its instances with it`),
});

export const unreadableAutoScaling = stackGuard({
  name: 'unreadable-auto-scaling',
  overridable: true,
  needs: ['autoScaling'],
  check: (_, { autoScaling }) => autoScaling.unread.map(({ what, why }) => `${what} cannot be read: ${why}`),
});

export const dnsPointer = stackGuard({
  name: 'dns-pointer',
  overridable: true,
  needs: ['dnsPointers'],
  check: ({ candidate }, { dnsPointers: { found } }) =>
    deletionWasRequested(candidate)
      ? []
      : found.filter(isSignOfUse).map((pointer) => `${describePointer(pointer)} points at it`),
});

export const unreadableDns = stackGuard({
  name: 'unreadable-dns',
  overridable: true,
  needs: ['dnsPointers'],
  check: ({ candidate }, { dnsPointers: { unread } }) =>
    deletionWasRequested(candidate) ? [] : unread.map(({ what, why }) => `${what} cannot be read: ${why}`),
});

/** A record that the warden cannot read may point at the load balancer. */
export const dnsElsewhere = stackGuard({
  name: 'dns-elsewhere',
  overridable: true,
  needs: ['dnsPointers'],
  check: ({ candidate, config }, { dnsPointers: { elsewhere = [] } }) =>
    deletionWasRequested(candidate) || config.ignoreUnreadDns ? [] : elsewhere,
});

/**
 * An enrolled neighbour's answer could be a claim on any stack, so its silence holds them all. A neighbour that the
 * warden was never given access to holds only a stack with signs of use: healthy targets may be that cluster's pods,
 * and with a shared cluster tag the stack may be that cluster's own.
 */
export const unaskedNeighbour = stackGuard({
  name: 'unasked-neighbour',
  overridable: true,
  needs: ['neighbours', 'targets'],
  check({ candidate, claimedBefore, sharableTag }, { neighbours, targets }) {
    const signsOfUse = [
      ...claimsInDoubt(claimedBefore, neighbours).map((name) => `cluster ${name} claimed it when it was last asked`),
      ...describeHealthyTargets(candidate.stack, targets),
      ...(sharableTag
        ? [`its cluster tag ${sharableTag} is not this cluster's name, so another cluster may use it too`]
        : []),
    ];
    const holding = neighbours.unasked.filter(({ isAnswerOwed }) => isAnswerOwed || signsOfUse.length > 0);
    if (holding.length === 0) return [];
    return [...neighbours.unasked.map(({ what, why }) => `${what} cannot be read: ${why}`), ...signsOfUse];
  },
});
