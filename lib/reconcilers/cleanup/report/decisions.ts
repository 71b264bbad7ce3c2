import { uniq } from 'es-toolkit';
import { hasMissingIngressClass } from '../../../controllers/profiles/lbc/objects.js';
import { lbc } from '../../../controllers/profiles/lbc/profile.js';
import type { Finding } from '../../../findings/model.js';
import { objectSubject, stackSubject } from '../../../findings/model.js';
import type { Binding, IngressClass, KubeEvent } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import { iso } from '../../../util/time.js';
import type { ClusterFacts, LeavingMember, StackCandidate } from '../model.js';
import { isKept, securityGroupsOf, terminatingOwnersOf } from '../model.js';
import type { EvidenceReader } from '../observe/stack-details.js';
import { bindingIdOf, generatedBindings, targetGroupNamedBy } from '../ownership/bindings.js';
import { isNeighboursOwn } from '../ownership/neighbour-claims.js';
import { nodePortRulesOf } from '../ownership/node-port-rules.js';
import { describeRule, rulesReferencing } from '../ownership/security-group-rules.js';
import { nodePortUseIn } from '../ownership/snapshot.js';
import { controllerTimeLeft } from '../plan/decide.js';
import { controllerRefuses } from '../plan/guards/refusal.js';
import type { BindingDecision, Evaluation, PlanInput } from '../plan/model.js';
import { describeBlocker } from './blockers.js';
import { approveCommandFor, describeHolds, describeWithheld, whyObserveOnly } from './candidates.js';

/** One member that LBC cannot build keeps the whole group from finalizing. LBC says which in its Events. */
function whatBreaksGroup({ claims, member }: LeavingMember, classes: IngressClass[], warnings: KubeEvent[]): string[] {
  const members = [...claims.map(({ object }) => object), member];
  const classless = members.filter((object) => object.kind === 'Ingress' && hasMissingIngressClass(object, classes));
  const reasons = [...lbc.events.failed, ...lbc.events.applied];
  const failures = members.flatMap((object) => {
    const [latest] = warnings
      .filter((event) => event.uid === object.uid && reasons.includes(event.reason))
      .sort((a, b) => b.at - a.at);
    return latest ? [`the controller says: ${latest.message}`] : [];
  });
  return [
    ...classless.map((object) => `${labelOf(object)} breaks the group: its IngressClass does not exist`),
    ...uniq(failures).slice(0, 5),
  ];
}

function describeWithheldMember(evaluation: Evaluation, cluster: ClusterFacts, faults: string[]): Finding {
  const siblings = evaluation.candidate.claims.slice(0, 5).map(({ object }) => labelOf(object));
  const finding = describeWithheld(evaluation, cluster, [`live members: ${siblings.join(', ')}`, ...faults]);
  const fix = 'Correct what stops the group, and the controller finishes the deletion by itself.';
  return faults.length > 0 ? { ...finding, next: `${fix} ${finding.next}` } : finding;
}

export const describeHeldBinding = (binding: Binding, cluster: ClusterFacts): Finding => ({
  kind: 'deletion-held',
  subject: objectSubject(binding),
  summary: 'It is terminating, and holds its namespace until the controller has deregistered its targets.',
  evidence: [
    `terminating since ${iso(binding.terminatingSince ?? 0)}`,
    `its target group is ${targetGroupNamedBy(binding)}`,
  ],
  next: `Fix the controller. Or release it, in which case its targets stay registered: ${approveCommandFor(bindingIdOf(binding), cluster)}`,
});

export function findingsForBinding({ step, binding }: BindingDecision, cluster: ClusterFacts): Finding[] {
  if (step === 'go' || step === 'wait') return [];
  if (step === 'hold') return [describeHeldBinding(binding, cluster)];
  return [
    {
      kind: 'deletion-stuck',
      subject: objectSubject(binding),
      summary: 'It is terminating and its target group is gone, but the warden only observes.',
      evidence: [`terminating since ${iso(binding.terminatingSince ?? 0)}`],
      next: whyObserveOnly(cluster) ?? 'Set cleanup.mode to enforce, and the warden removes its finalizer.',
    },
  ];
}

/** Whether the controller deleted the stack, and let its owner go, between our reads of AWS and of the cluster. */
function hasVanished({ candidate, evidence: { details } }: Evaluation): boolean {
  const isEmpty = details.tags !== undefined && Object.keys(details.tags).length === 0;
  return isEmpty && terminatingOwnersOf(candidate).length === 0;
}

/** The finding for a candidate that does not go. A deletion that the controller still has time for gets none. */
export async function findingsForCandidate(
  evaluation: Evaluation,
  { cluster, snapshot }: PlanInput,
  reader: EvidenceReader,
  now: number,
): Promise<Finding[]> {
  const { candidate, decision } = evaluation;
  if (decision.step === 'go') return [];
  // A stack that is known to be kept has its finding from the snapshot.
  if (isKept(candidate) || hasVanished(evaluation)) return [];
  if (decision.freeAt !== undefined) {
    const blocker = { transient: true, waitingFor: decision.why, reasons: describeHolds(decision.holds) } as const;
    return [describeBlocker(stackSubject(candidate.id), blocker)];
  }
  // A sweep does not wait for the controller, so it has to say what holds the stack.
  const inTime = controllerTimeLeft(candidate, cluster.config.cleanup, now) > 0;
  const isNews = decision.dueAt !== undefined || decision.holds.some(({ guard }) => guard === controllerRefuses.name);
  if ((inTime && !isNews && !cluster.consent?.stacks.has(candidate.id)) || isNeighboursOwn(candidate)) return [];
  if (candidate.type === 'stack') return [describeWithheld(evaluation, cluster)];
  const faults = whatBreaksGroup(candidate, snapshot.objects.classes, await reader.ingressWarnings());
  return [describeWithheldMember(evaluation, cluster, faults)];
}

/** The bindings and security group rules that are deleted with a stack, without being part of it. */
export function describeDependents(candidate: StackCandidate, { cluster: { config }, snapshot }: PlanInput): string[] {
  const { stack } = candidate;
  const { inventory, objects } = snapshot;
  const rules = securityGroupsOf(stack).flatMap((group) =>
    rulesReferencing(group, securityGroupsOf(inventory), config),
  );
  return [
    ...generatedBindings(stack, objects.bindings, inventory.regionTargetGroups, config).map(labelOf),
    ...rules.filter(({ madeByController }) => madeByController).map(describeRule),
    ...nodePortRulesOf(candidate, nodePortUseIn(snapshot), config).map(describeRule),
  ];
}
