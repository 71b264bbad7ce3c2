import { nameInArn } from '../../../../aws/model.js';
import { belongsToCloudFormation, CLOUDFORMATION_TAG, KEEP_TAG } from '../../../../aws/tags.js';
import type { CleanupConfig } from '../../../../config/model.js';
import { asksForProtection } from '../../../../controllers/lbc.js';
import type { Binding } from '../../../../kube/model.js';
import { labelOf } from '../../../../kube/model.js';
import { unique } from '../../../../util/collections.js';
import { listSome } from '../../../../util/text.js';
import { DAY, HOUR } from '../../../../util/time.js';
import type { Case, Claim, Part } from '../../model.js';
import { resourceIdsOf, targetGroupsOf } from '../../model.js';
import type { Inspection } from '../../observe/stack-details.js';
import { isProtected } from '../../observe/stack-details.js';
import { handWrittenBindings } from '../../ownership/bindings.js';
import { remainsOf } from './member.js';
import { busiestHour, longLivedFlows } from './traffic.js';

export interface Evidence {
  subject: Case;
  inspection: Inspection;
  bindings: Binding[];
  config: CleanupConfig;
  breakerHeld: boolean;
  now: number;
}

export interface Guard {
  name: string;
  /** Whether an approval lifts it. */
  overridable: boolean;
  /** Its reasons to hold the stack. None means that it passes. */
  check(evidence: Evidence): string[];
}

export interface Hold {
  guard: string;
  overridable: boolean;
  reasons: string[];
}

const CLAIM_WORDS: Record<Claim['how'], string> = {
  holds: 'holds its finalizer',
  owns: 'is its owner',
  names: 'names its group',
  publishes: 'publishes its DNS name',
  namesake: "has its owner's name but makes no claim",
};

export const describeClaim = ({ object, how }: Claim): string => `${labelOf(object)} ${CLAIM_WORDS[how]}`;

const wasAskedFor = ({ terminating }: Case): boolean => terminating.length > 0;

export const isKeptByTag = (parts: Part[]): boolean =>
  parts.some(({ tags }) => Object.hasOwn(tags, KEEP_TAG) || belongsToCloudFormation(tags));

const deletionProtection = ({ inspection }: Evidence): string[] =>
  [...inspection.attributes]
    .filter(([, attributes]) => isProtected(attributes))
    .map(([id]) => `${nameInArn(id)} has deletion protection`);

const protectionAnnotation = ({ subject }: Evidence): string[] =>
  (subject.departing ?? subject.terminating)
    .filter(asksForProtection)
    .map((object) => `${labelOf(object)} asks for deletion protection in its annotation`);

const keepTag = ({ inspection }: Evidence): string[] =>
  inspection.parts.filter(({ tags }) => Object.hasOwn(tags, KEEP_TAG)).map(({ id }) => `${id} has the tag ${KEEP_TAG}`);

const cloudFormation = ({ inspection }: Evidence): string[] =>
  inspection.parts
    .filter(({ tags }) => belongsToCloudFormation(tags))
    .map(({ id, tags }) => `${id} belongs to CloudFormation stack ${tags[CLOUDFORMATION_TAG] ?? '(unnamed)'}`);

const handWrittenBinding = ({ subject, bindings }: Evidence): string[] =>
  handWrittenBindings(subject.stack, bindings).map(
    (binding) => `${labelOf(binding)} binds one of its target groups by hand`,
  );

function foreignListener({ subject: { stack }, inspection }: Evidence): string[] {
  const own = resourceIdsOf(stack);
  return [
    ...targetGroupsOf(stack).flatMap(({ name, loadBalancers }) =>
      loadBalancers.filter((id) => !own.includes(id)).map((id) => `${id} forwards to its target group ${name}`),
    ),
    ...inspection.fronting.map((id) => `${id} has its ALB as a target`),
  ];
}

const endpointService = ({ subject, inspection }: Evidence): string[] =>
  inspection.endpointServices
    .filter(({ loadBalancers }) => loadBalancers.some((id) => resourceIdsOf(subject.stack).includes(id)))
    .map(({ id }) => `endpoint service ${id} is served by it`);

/** For a deletion that was asked for, only what happened since then counts. */
const trafficSince = ({ subject, now }: Evidence): number =>
  wasAskedFor(subject) ? Math.max(...subject.terminating.map(({ deletedAt = 0 }) => deletedAt)) : now - DAY;

const traffic = (evidence: Evidence): string[] =>
  [...evidence.inspection.traffic].flatMap(([id, read]) => {
    if ('unreadable' in read) return [];
    const peak = busiestHour(
      wasAskedFor(evidence.subject) ? read.forwarded : [...read.forwarded, ...read.answered],
      trafficSince(evidence),
    );
    return peak > evidence.config.busyAbove
      ? [`${nameInArn(id)} had ${peak} requests or flows in one hour, above busyAbove (${evidence.config.busyAbove})`]
      : [];
  });

const openFlows = (evidence: Evidence): string[] =>
  [...evidence.inspection.traffic].flatMap(([id, read]) => {
    const flows =
      'unreadable' in read ? 0 : longLivedFlows(read, Math.max(trafficSince(evidence), evidence.now - HOUR));
    return flows > 0 ? [`${nameInArn(id)} had ${flows} long-lived flows in the last hour`] : [];
  });

const unreadableTraffic = ({ inspection }: Evidence): string[] =>
  [...inspection.traffic].flatMap(([id, read]) =>
    'unreadable' in read ? [`the traffic of ${nameInArn(id)} cannot be read: ${read.unreadable}`] : [],
  );

function healthyTargets({ subject, inspection }: Evidence): string[] {
  if (wasAskedFor(subject)) return [];
  const own = resourceIdsOf(subject.stack);
  return [...inspection.targets].flatMap(([id, targets]) => {
    // A frontend NLB's target is the stack's own ALB.
    const healthy = targets.filter((target) => target.healthy && !own.includes(target.id)).map((target) => target.id);
    return healthy.length > 0 ? [`${nameInArn(id)} has healthy targets: ${listSome(healthy)}`] : [];
  });
}

function foreignTargetGroup({ subject, inspection }: Evidence): string[] {
  if (wasAskedFor(subject)) return [];
  const forwardedTo = [...inspection.listeners.values()]
    .flat()
    .flatMap(({ rules }) => rules.flatMap((rule) => rule.targetGroups));
  return unique(forwardedTo)
    .filter((id) => !resourceIdsOf(subject.stack).includes(id))
    .map((id) => `it forwards to ${id}, which is not its own`);
}

const breaker = ({ breakerHeld, config }: Evidence): string[] =>
  breakerHeld ? [`it was one of more than ${config.maxOrphans} ownerless stacks at once (maxOrphans)`] : [];

const superseded = ({ subject }: Evidence): string[] =>
  subject.situation === 'superseded' ? subject.claims.map(describeClaim) : [];

const stillClaimed = ({ subject }: Evidence): string[] =>
  subject.situation === 'claimed' ? subject.claims.map(describeClaim) : [];

const memberRemains = ({ subject, inspection }: Evidence): string[] =>
  remainsOf(subject, [...inspection.listeners.values()].flat()).map(
    (remains) => `the group's live stack still has ${remains}`,
  );

const PROTECTION_ANNOTATION: Guard = { name: 'protection-annotation', overridable: false, check: protectionAnnotation };

export const STACK_GUARDS: Guard[] = [
  { name: 'deletion-protection', overridable: false, check: deletionProtection },
  PROTECTION_ANNOTATION,
  { name: 'keep-tag', overridable: false, check: keepTag },
  { name: 'cloudformation', overridable: false, check: cloudFormation },
  { name: 'hand-written-binding', overridable: false, check: handWrittenBinding },
  { name: 'foreign-listener', overridable: false, check: foreignListener },
  { name: 'endpoint-service', overridable: false, check: endpointService },
  { name: 'traffic', overridable: true, check: traffic },
  { name: 'long-lived-flows', overridable: true, check: openFlows },
  { name: 'unreadable-traffic', overridable: true, check: unreadableTraffic },
  { name: 'healthy-targets', overridable: true, check: healthyTargets },
  { name: 'foreign-target-group', overridable: true, check: foreignTargetGroup },
  { name: 'breaker', overridable: true, check: breaker },
  { name: 'superseded', overridable: true, check: superseded },
  { name: 'still-claimed', overridable: true, check: stillClaimed },
];

/** Releasing a member deletes nothing, so the guards on the shared stack do not apply. */
export const MEMBER_GUARDS: Guard[] = [
  PROTECTION_ANNOTATION,
  { name: 'member-remains', overridable: true, check: memberRemains },
];

export const guardsFor = ({ situation }: Case): Guard[] => (situation === 'leaving' ? MEMBER_GUARDS : STACK_GUARDS);

export const holdsOn = (evidence: Evidence): Hold[] =>
  guardsFor(evidence.subject)
    .map(({ name, overridable, check }) => ({ guard: name, overridable, reasons: check(evidence) }))
    .filter(({ reasons }) => reasons.length > 0);
