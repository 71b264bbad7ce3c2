import { isClassicArn, nameInArn } from '../../../aws/model.js';
import { estimateMonthlyCost } from '../../../aws/prices.js';
import { KEEP_TAG } from '../../../aws/tags.js';
import type { Finding } from '../../../findings/model.js';
import { stackSubject } from '../../../findings/model.js';
import { labelOf } from '../../../kube/model.js';
import { listSome, shell } from '../../../util/text.js';
import { iso } from '../../../util/time.js';
import type { Candidate, ClusterFacts, DnsPointer, Stack } from '../model.js';
import {
  describePointer,
  hasOwnership,
  isObserveOnly,
  isSignOfUse,
  loadBalancersOf,
  resourceIdsOf,
  terminatingOwnersOf,
} from '../model.js';
import type { Hold } from '../plan/guards/guard.js';
import { dnsPointer } from '../plan/guards/outside-use.js';
import { keepTag } from '../plan/guards/protection.js';
import { controllerRefuses } from '../plan/guards/refusal.js';
import type { Evaluation } from '../plan/model.js';

// Findings about the candidates that a run does not act on.

/** Why nothing is deleted whatever the mode, if that is so. */
export function whyObserveOnly({ sharesTagWith, whyPaused }: ClusterFacts): string | undefined {
  if (whyPaused) return `Nothing is deleted, since ${whyPaused}`;
  return sharesTagWith.length > 0
    ? 'Nothing is deleted until the cluster has a cluster tag of its own; see the finding shared-cluster-tag.'
    : undefined;
}

export const describeResources = (ids: string[]): string =>
  listSome(ids.map((id) => (id.startsWith('arn:') ? nameInArn(id) : id))) || 'nothing';

export const describeHolds = (holds: Hold[]): string[] =>
  holds.flatMap(({ guard, reasons }) => reasons.slice(0, 10).map((reason) => `${guard}: ${reason}`));

export const describePointers = (pointers: DnsPointer[]): string[] =>
  pointers.slice(0, 10).map((pointer) => `${describePointer(pointer)} points at it`);

/** A cluster that the warden has never seen is found only by its VPC. */
export const clusterFlagsOf = ({ config, neverSeen, vpcId, pinnedId }: ClusterFacts): string =>
  neverSeen ? shell`--cluster ${config.id} --vpc ${vpcId}` : shell`--cluster ${pinnedId}`;

export const approveCommandFor = (id: string, cluster: ClusterFacts): string =>
  `${shell`ingress-warden approve ${id}`} ${clusterFlagsOf(cluster)}`;

export const describeCandidate = (candidate: Candidate): string[] => [
  ...terminatingOwnersOf(candidate)
    .slice(0, 10)
    .map((object) => `${labelOf(object)} has been terminating since ${iso(object.terminatingSince ?? 0)}`),
  ...(candidate.type === 'stack' ? [`in AWS: ${describeResources(resourceIdsOf(candidate.stack))}`] : []),
];

function describeLeak(candidate: Candidate): string {
  const { stack } = candidate;
  const [what, verb] = loadBalancersOf(stack).length > 0 ? ['load balancer', 'does'] : ['AWS resources', 'do'];
  return hasOwnership(candidate, 'cluster-gone')
    ? `The cluster no longer exists, but the ${what} of ${stack.owner} ${verb}.`
    : `${stack.owner} no longer exists, but its ${what} ${verb}.`;
}

const describeWaiting = (candidate: Candidate): string => listSome(terminatingOwnersOf(candidate).map(labelOf));

function whyHeld({ candidate, decision }: Evaluation): Pick<Finding, 'kind' | 'reason' | 'summary' | 'alarm'> {
  const { owner } = candidate.stack;
  if (hasOwnership(candidate, 'superseded'))
    return {
      kind: 'leak-held',
      reason: 'superseded',
      summary: `${owner} no longer uses this stack: it was re-created, regrouped or changed.`,
    };
  if (hasOwnership(candidate, 'claimed'))
    return {
      kind: 'leak-held',
      reason: 'still-claimed',
      summary: `${owner} is gone or terminating, but other objects still refer to its stack.`,
    };
  if (decision.holds.some(({ guard }) => guard === controllerRefuses.name))
    return {
      kind: 'deletion-held',
      summary: `The controller refuses to delete ${describeWaiting(candidate)}, and its load balancer may be in use.`,
    };
  if (terminatingOwnersOf(candidate).length > 0) {
    const summary = `The deletion of ${describeWaiting(candidate)} is stuck, and a guard keeps the warden from finishing it.`;
    return { kind: 'deletion-held', summary };
  }
  if (decision.holds.some(({ guard }) => guard === 'breaker'))
    return {
      kind: 'leak-held',
      reason: 'breaker',
      alarm: 'BreakerTrips',
      summary: 'Too many stacks were ownerless at once, so none of them is deleted.',
    };
  return { kind: 'leak-held', summary: `${describeLeak(candidate)} A guard keeps the warden from deleting it.` };
}

function nextStepWhenHeld(holds: Hold[], approveCommand: string): string {
  if (holds.every(({ overridable }) => overridable)) return `If it should go, run: ${approveCommand}`;
  if (holds.some(({ denied }) => denied)) return "Let the warden's role make the read that AWS denied.";
  return 'No approval overrides this. If it should go, remove the protection, tag or use that is named.';
}

/** The keep tag goes on any one part. A Classic load balancer has a command of its own. */
function keepCommandFor({ resources }: Stack, region: string): string {
  const [{ id = '', securityGroup = undefined } = {}] = resources;
  const tag = `Key=${KEEP_TAG},Value=true`;
  if (securityGroup) return shell`aws ec2 create-tags --region ${region} --resources ${id} --tags ${tag}`;
  return isClassicArn(id)
    ? shell`aws elb add-tags --region ${region} --load-balancer-names ${nameInArn(id)} --tags ${tag}`
    : shell`aws elbv2 add-tags --region ${region} --resource-arns ${id} --tags ${tag}`;
}

function nextStepWhenFree(
  { candidate, decision: { dueAt } }: Evaluation,
  { config, looksOnce }: ClusterFacts,
  approveCommand: string,
): string {
  if (looksOnce) return `With the warden deployed and the cluster added, run: ${approveCommand}`;
  if (config.cleanup.mode !== 'enforce') return `Set cleanup.mode to enforce, or run: ${approveCommand}`;
  const when = dueAt === undefined ? 'when the wait is over' : `in its first run after ${iso(dueAt)}`;
  return `The warden deletes it ${when}, unless a guard holds it then. To keep it, tag it ${KEEP_TAG}: ${keepCommandFor(candidate.stack, config.region)}`;
}

/** For a stack that has the keep tag. It is the operator's choice, and pages nobody. */
export const describeKept = (candidate: Candidate): Finding => ({
  kind: 'kept',
  subject: stackSubject(candidate.id),
  summary: `${candidate.stack.owner} does not use it, but it has the tag ${KEEP_TAG}.`,
  evidence: describeCandidate(candidate),
  next: 'No action is needed. To let it go, remove the tag.',
  monthlyCost: estimateMonthlyCost(loadBalancersOf(candidate.stack)),
});

/** The finding for a candidate that is held, waiting or only observed. */
export function describeWithheld(evaluation: Evaluation, cluster: ClusterFacts, moreEvidence: string[] = []): Finding {
  const {
    candidate,
    evidence: { details },
    decision,
  } = evaluation;
  const hasKeepHold = decision.holds.some(({ guard, denied }) => guard === keepTag.name && !denied);
  if (hasKeepHold && terminatingOwnersOf(candidate).length === 0) return describeKept(candidate);
  const approveCommand = approveCommandFor(candidate.id, cluster);
  const about = {
    subject: stackSubject(candidate.id),
    monthlyCost: candidate.type === 'stack' ? estimateMonthlyCost(loadBalancersOf(candidate.stack)) : undefined,
  };
  const heldByPointer = decision.holds.some(({ guard }) => guard === dnsPointer.name);
  const otherPointers = (details.dnsPointers?.found ?? []).filter((found) => !(heldByPointer && isSignOfUse(found)));
  const evidence = [
    ...describeCandidate(candidate),
    ...describeHolds(decision.holds),
    ...describePointers(otherPointers),
    ...moreEvidence,
  ];
  if (decision.step === 'hold')
    return { ...whyHeld(evaluation), ...about, evidence, next: nextStepWhenHeld(decision.holds, approveCommand) };

  const next = whyObserveOnly(cluster) ?? nextStepWhenFree(evaluation, cluster, approveCommand);
  const deletesAt = decision.dueAt === undefined ? undefined : iso(decision.dueAt);
  if (terminatingOwnersOf(candidate).length > 0) {
    const summary = `The controller has not finished deleting ${describeWaiting(candidate)}.`;
    return { kind: 'deletion-stuck', ...about, summary, evidence, next, deletesAt };
  }
  const willGo = cluster.config.cleanup.mode === 'enforce' && !isObserveOnly(cluster);
  const wait = willGo && decision.step === 'wait' ? [decision.why] : [];
  return {
    kind: 'leak',
    ...about,
    deletesAt,
    // For short-lived clusters this is routine. In a living one, somebody may want to stop the deletion.
    expected: (willGo && cluster.deleted) || undefined,
    summary: describeLeak(candidate),
    evidence: [...evidence, ...wait],
    next,
  };
}
