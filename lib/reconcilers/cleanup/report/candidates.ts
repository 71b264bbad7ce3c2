// Findings about the candidates and bindings that a run does not act on.

import { compact, maxBy } from 'es-toolkit';
import { pinnedIdOf } from '../../../config/incarnation.js';
import { hasMissingIngressClass } from '../../../controllers/profiles/lbc/objects.js';
import { lbc } from '../../../controllers/profiles/lbc/profile.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { BindingFacts, DecidedStackFacts, Outlook, StackFacts } from '../../../findings/catalogue/stacks.js';
import { describeHolds } from '../../../findings/catalogue/stacks.js';
import { stackSubject } from '../../../findings/subject.js';
import type { IngressClass, KubeEvent } from '../../../kube/model.js';
import type { Candidate, ClusterFacts, LeavingMember } from '../model.js';
import {
  describePointer,
  hasOwnership,
  isKeptByTag,
  isSignOfUse,
  loadBalancersOf,
  resourceIdsOf,
  terminatingOwnersOf,
} from '../model.js';
import { bindingIdOf, targetGroupNamedBy } from '../ownership/bindings.js';
import { isNeighboursOwn } from '../ownership/neighbour-claims.js';
import type { Decision } from '../plan/decide.js';
import { controllerTimeLeft } from '../plan/decide.js';
import { dnsElsewhere, dnsPointer } from '../plan/guards/outside-use.js';
import { breaker } from '../plan/guards/ownership.js';
import { keepTag } from '../plan/guards/protection.js';
import { controllerRefuses } from '../plan/guards/refusal.js';
import type { BindingDecision, EvaluatedCandidate, PlanInput } from '../plan/model.js';
import { isServingNow } from '../plan/sweep.js';
import { blockerFinding } from './blockers.js';

/** Returns the CLI flags that identify this exact incarnation. A cluster that the warden never saw needs `--vpc`. */
export const clusterFlagsOf = (cluster: ClusterFacts): string[] =>
  cluster.neverSeen ? ['--cluster', cluster.config.id, '--vpc', cluster.vpcId] : ['--cluster', pinnedIdOf(cluster)];

export const stackFactsOf = (candidate: Candidate): StackFacts => ({
  id: candidate.id,
  owner: candidate.stack.owner,
  resources: candidate.type === 'stack' ? resourceIdsOf(candidate.stack) : undefined,
  loadBalancers: loadBalancersOf(candidate.stack),
  terminating: terminatingOwnersOf(candidate),
});

export function keptFinding(candidate: Candidate, { sweep, vpcId }: ClusterFacts): Finding {
  // A target group is the only resource of a stack that does not keep its VPC from being deleted.
  const holdsVpc = candidate.stack.resources.some(({ targetGroup }) => !targetGroup);
  return findingOf('kept', {
    ...stackFactsOf(candidate),
    failsSweep: sweep && { heldVpc: holdsVpc ? vpcId : undefined },
  });
}

function outlookOf(
  { config, whyPaused, sharesTagWith, isSinglePass }: ClusterFacts,
  { step, why, dueAt }: Pick<Decision, 'step' | 'why' | 'dueAt'>,
): Outlook {
  if (whyPaused) return { type: 'paused', why: whyPaused };
  if (sharesTagWith.length > 0) return { type: 'shared-tag' };
  if (isSinglePass) return { type: 'no-warden' };
  if (config.cleanup.mode !== 'enforce') return { type: 'observe-mode' };
  return { type: 'scheduled', at: dueAt, waitingFor: step === 'wait' ? why : undefined };
}

/**
 * A single member that LBC cannot build blocks finalizer removal for the whole group. LBC's Events name that member.
 */
function groupFactsOf(
  { claims, member }: LeavingMember,
  classes: IngressClass[],
  warnings: KubeEvent[],
): DecidedStackFacts['group'] {
  const live = claims.map(({ object }) => object);
  const reasons = [...lbc.events.failed, ...lbc.events.applied];
  const latestOn = ({ uid }: { uid: string }): KubeEvent | undefined =>
    maxBy(
      warnings.filter((event) => event.uid === uid && reasons.includes(event.reason)),
      ({ at }) => at,
    );
  return {
    live,
    withoutClass: [...live, member].filter(
      (object) => object.kind === 'Ingress' && hasMissingIngressClass(object, classes),
    ),
    errors: compact([...live, member].map(latestOn)).map(({ message }) => message),
  };
}

/** The finding for a candidate that is held, waiting or only observed. */
export function withheldFinding(
  { candidate, evidence: { details }, decision }: EvaluatedCandidate,
  cluster: ClusterFacts,
  group?: DecidedStackFacts['group'],
): Finding {
  const { holds } = decision;
  const isHeldBy = ({ name }: { name: string }): boolean => holds.some(({ guard }) => guard === name);
  const hasTerminatingOwner = terminatingOwnersOf(candidate).length > 0;
  if (!hasTerminatingOwner && holds.some(({ guard, denied }) => guard === keepTag.name && !denied))
    return keptFinding(candidate, cluster);

  const otherPointers = (details.dnsPointers?.found ?? []).filter(
    (found) => !(isHeldBy(dnsPointer) && isSignOfUse(found)),
  );
  const facts: DecidedStackFacts = {
    ...stackFactsOf(candidate),
    region: cluster.config.region,
    clusterFlags: clusterFlagsOf(cluster),
    isClusterDeleted: cluster.deleted,
    holds,
    dnsPointers: otherPointers.map(describePointer),
    dnsCoverage: details.dnsPointers && {
      read: details.dnsPointers.read,
      unread: [...details.dnsPointers.unread.map(({ what }) => what), ...(details.dnsPointers.elsewhere ?? [])],
    },
    isHeldByDnsElsewhere: isHeldBy(dnsElsewhere),
    isHeldOnlyByRecentTraffic: holds.every(isServingNow),
    isStandaloneSweep: cluster.sweep === 'standalone',
    outlook: outlookOf(cluster, decision),
    group,
  };
  if (decision.step !== 'hold') return findingOf(hasTerminatingOwner ? 'deletion-stuck' : 'leak', facts);
  if (hasOwnership(candidate, 'superseded')) return findingOf('leak-held', { ...facts, reason: 'superseded' });
  if (hasOwnership(candidate, 'claimed')) return findingOf('leak-held', { ...facts, reason: 'still-claimed' });
  if (hasTerminatingOwner)
    return findingOf('deletion-held', {
      ...facts,
      controllerRefuses: isHeldBy(controllerRefuses) && !details.refusals?.unread,
    });
  return findingOf('leak-held', { ...facts, reason: isHeldBy(breaker) ? 'breaker' : undefined });
}

/** True when the controller deleted the stack and removed its finalizer between our reads of AWS and the cluster. */
function hasVanished({ candidate, evidence: { details } }: EvaluatedCandidate): boolean {
  const isEmpty = details.tags !== undefined && Object.keys(details.tags).length === 0;
  return isEmpty && terminatingOwnersOf(candidate).length === 0;
}

/** Whether a candidate gets a finding. A deletion that the controller still has time for gets none. */
function isReported(evaluation: EvaluatedCandidate, cluster: ClusterFacts, now: number): boolean {
  const { candidate, decision } = evaluation;
  // `reportLeftovers` reports the stacks that the snapshot shows as kept.
  if (decision.step === 'go' || isKeptByTag(candidate) || hasVanished(evaluation)) return false;
  if (decision.trafficHoldEndsAt !== undefined) return true;
  if (isNeighboursOwn(candidate)) return false;
  const isOverdue = controllerTimeLeft(candidate, cluster.config.cleanup, now) <= 0;
  const mustReportEarly =
    decision.dueAt !== undefined || decision.holds.some(({ guard }) => guard === controllerRefuses.name);
  // A sweep does not wait for the controller, so it must report what holds the stack even within `stuckAfter`.
  return isOverdue || mustReportEarly || cluster.consent?.stacks.has(candidate.id) === true;
}

/** Only the finding about a member of an IngressGroup quotes LBC's Warnings, so no other is worth the read. */
export const quotesIngressWarnings = (evaluation: EvaluatedCandidate, cluster: ClusterFacts, now: number): boolean =>
  evaluation.candidate.type === 'member' && isReported(evaluation, cluster, now);

/** The finding for a candidate that is not deleted in this run, if it gets one. */
export function findingsForCandidate(
  evaluation: EvaluatedCandidate,
  { cluster, snapshot }: PlanInput,
  ingressWarnings: KubeEvent[],
  now: number,
): Finding[] {
  if (!isReported(evaluation, cluster, now)) return [];
  const { candidate, decision } = evaluation;
  if (decision.trafficHoldEndsAt !== undefined) {
    const blocker = { transient: true, waitingFor: decision.why, reasons: describeHolds(decision.holds) } as const;
    return [blockerFinding(stackSubject(candidate.id), blocker)];
  }
  const group =
    candidate.type === 'member' ? groupFactsOf(candidate, snapshot.objects.classes, ingressWarnings) : undefined;
  return [withheldFinding(evaluation, cluster, group)];
}

const bindingFactsOf = (decision: BindingDecision, cluster: ClusterFacts): BindingFacts => ({
  binding: decision.binding,
  id: bindingIdOf(decision.binding),
  targetGroup: targetGroupNamedBy(decision.binding),
  clusterFlags: clusterFlagsOf(cluster),
  isStandaloneSweep: cluster.sweep === 'standalone',
  outlook: outlookOf(cluster, decision),
});

export function findingsForBinding(decision: BindingDecision, cluster: ClusterFacts): Finding[] {
  if (decision.step === 'go' || decision.step === 'wait') return [];
  return [findingOf(decision.step === 'hold' ? 'deletion-held' : 'deletion-stuck', bindingFactsOf(decision, cluster))];
}
