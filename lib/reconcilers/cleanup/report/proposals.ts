import { pick } from 'es-toolkit';
import * as z from 'zod';
import { describeRule } from '../../../aws/security-rules.js';
import type { Owner, TargetGroupBinding } from '../../../kube/model.js';
import { idOf, labelOf } from '../../../kube/model.js';
import type { Approval } from '../../../store/approvals.js';
import { approvalSchema } from '../../../store/approvals.js';
import type { Message } from '../../../util/message.js';
import { messageSchema } from '../../../util/message.js';
import { iso } from '../../../util/time.js';
import type { Candidate, ClusterFacts, StackCandidate } from '../model.js';
import {
  describeClaim,
  finalizerOf,
  loadBalancersOf,
  resourceIdsOf,
  securityGroupsOf,
  situationOf,
  terminatingOwnersOf,
} from '../model.js';
import { bindingIdOf, generatedBindings } from '../ownership/bindings.js';
import { isNeighboursOwn } from '../ownership/neighbour-claims.js';
import { nodePortRulesOf } from '../ownership/node-port-rules.js';
import { rulesReferencing } from '../ownership/security-group-rules.js';
import { nodePortUseIn } from '../ownership/snapshot.js';
import { approvalOf, bindingApprovalOf } from '../plan/approvals.js';
import type { GuardEvidence } from '../plan/evidence.js';
import { guardsFor } from '../plan/guards/index.js';
import type { BindingDecision, EvaluatedCandidate, PlanInput } from '../plan/model.js';
import { withheldFinding } from './candidates.js';
import { stackSummarySchema, summarize } from './stack-summary.js';

const stepSchema = z.enum(['go', 'observe', 'wait', 'hold']);

const explanationSchema = stackSummarySchema.extend({
  stack: z.string(),
  situation: z.enum([
    'live',
    'unknown',
    'managed',
    'stuck',
    'absent',
    'superseded',
    'claimed',
    'cluster-gone',
    'leaving',
  ]),
  resources: z.array(z.string()),
  claims: z.array(z.string()),
  guards: z.array(
    z.object({
      guard: z.string(),
      /** Whether an approval overrides the guard. */
      liftable: z.boolean(),
      holds: z.boolean(),
      reasons: z.array(z.string()),
      /** A run checks the costly guards only once nothing else holds the stack. */
      unchecked: z.literal(true).optional(),
    }),
  ),
  step: z.enum([...stepSchema.options, 'keep']),
  /** The rule or the approver, or what is awaited. */
  why: z.string().optional(),
  next: messageSchema,
});

/** Everything that was read and decided about one candidate, as plain data. */
export type Explanation = z.infer<typeof explanationSchema>;

export const proposalSchema = z.object({
  /** The candidate's id, or the binding's. */
  id: z.string(),
  /** The names by which a command can refer to the proposal, in groups from most to least specific. */
  names: z.array(z.array(z.string())),
  step: stepSchema,
  why: z.string(),
  /** True when a person allowed the step, so that it may be taken even in observe mode. */
  approved: z.boolean(),
  /** Not set for a TargetGroupBinding. */
  explanation: explanationSchema.optional(),
  /** The ids of the stack's resources, and descriptions of the bindings and rules that are deleted with them. */
  deletes: z.array(z.string()),
  /** The objects that lose a finalizer. */
  releases: z.array(
    z.object({
      object: z.object({
        kind: z.enum(['Ingress', 'Service', 'Gateway', 'TargetGroupBinding']),
        namespace: z.string(),
        name: z.string(),
      }),
      finalizer: z.string().optional(),
    }),
  ),
  /** What an approval of this proposal would cover. */
  approval: approvalSchema.omit({ candidate: true, names: true, by: true, at: true, reason: true }),
});

/**
 * A decision in a cleanup plan, with everything that a person needs to judge it. Both live and stored plans are lists
 * of proposals.
 */
export type Proposal = z.infer<typeof proposalSchema>;

export const approvalFor = (
  { id, names, approval }: Proposal,
  given: Pick<Approval, 'by' | 'at' | 'reason'>,
): Approval => ({
  candidate: id,
  names,
  ...approval,
  ...given,
});

export function namesOf(candidate: Candidate): Proposal['names'] {
  const { id, stack, claims } = candidate;
  return [
    [id],
    [
      stack.id,
      stack.name,
      ...resourceIdsOf(stack),
      ...loadBalancersOf(stack).flatMap(({ dnsName, name }) => [dnsName, name]),
    ],
    terminatingOwnersOf(candidate).map(idOf),
    claims.map(({ object }) => idOf(object)),
  ];
}

const verdictsOf = ({ candidate, decision }: EvaluatedCandidate): Explanation['guards'] =>
  guardsFor(candidate).map((guard) => {
    const hold = decision.holds.find((held) => held.guard === guard.name);
    return {
      guard: guard.name,
      liftable: (hold ?? guard).overridable,
      holds: Boolean(hold),
      reasons: hold?.reasons ?? [],
      unchecked: decision.unchecked.some((other) => other.guard === guard.name) || undefined,
    };
  });

function nextStepOf(evaluation: EvaluatedCandidate, cluster: ClusterFacts): Message {
  const { step, why, approved } = evaluation.decision;
  if (isNeighboursOwn(evaluation.candidate))
    return "It is another cluster's live stack, and the warden leaves it alone.";
  if (step === 'go') return `Cleanup is allowed by ${why}.`;
  // In observe mode, no deletion follows the wait.
  const mayGoLater = approved || cluster.consent !== undefined || cluster.config.cleanup.mode === 'enforce';
  return step === 'wait' && mayGoLater ? `Waiting: ${why}.` : withheldFinding(evaluation, cluster).next;
}

/** Explains a candidate that needs no decision. `proposalOf` adds the decision for the others. */
export function explainUndecided(candidate: Candidate, evidence: GuardEvidence, now: number): Explanation {
  const waiting = terminatingOwnersOf(candidate).map(
    (object) =>
      `${labelOf(object)} holds its finalizer, and has been terminating since ${iso(object.terminatingSince ?? 0)}`,
  );
  return {
    stack: candidate.id,
    situation: situationOf(candidate),
    resources: resourceIdsOf(candidate.stack),
    ...summarize(candidate, evidence, now),
    claims: [...waiting, ...candidate.claims.map(describeClaim)],
    guards: [],
    step: 'keep',
    next: (candidate.type === 'stack' && candidate.whyUnknown) || 'The warden leaves it alone.',
  };
}

const refOf = (object: Owner | TargetGroupBinding): Proposal['releases'][number]['object'] =>
  pick(object, ['kind', 'namespace', 'name']);

export function proposalOf(evaluation: EvaluatedCandidate, input: PlanInput, now: number): Proposal {
  const { candidate, evidence, decision } = evaluation;
  const { step, why, approved } = decision;
  const { stack } = candidate;
  return {
    id: candidate.id,
    names: namesOf(candidate),
    step,
    why,
    approved,
    explanation: {
      ...explainUndecided(candidate, evidence, now),
      guards: verdictsOf(evaluation),
      step,
      why,
      next: nextStepOf(evaluation, input.cluster),
    },
    deletes: candidate.type === 'stack' ? [...resourceIdsOf(stack), ...describeDependents(candidate, input)] : [],
    releases: terminatingOwnersOf(candidate).map((object) => ({
      object: refOf(object),
      finalizer: finalizerOf(stack),
    })),
    approval: approvalOf(evaluation, input.cluster.incarnation, now),
  };
}

export const bindingProposalOf = (
  { binding, step, why, approved }: BindingDecision,
  { incarnation }: ClusterFacts,
): Proposal => ({
  id: bindingIdOf(binding),
  // The bare name ranks last, so that a stack with the same namespace/name takes precedence.
  names: [[bindingIdOf(binding)], [], [], [], [idOf(binding)]],
  step,
  why,
  approved,
  deletes: [],
  releases: [{ object: refOf(binding) }],
  approval: bindingApprovalOf(binding, incarnation),
});

/** The bindings and security group rules that are deleted with a stack, without being part of it. */
function describeDependents(candidate: StackCandidate, { cluster: { config }, snapshot }: PlanInput): string[] {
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
