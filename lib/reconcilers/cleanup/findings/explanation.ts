import * as z from 'zod';
import { idOf, labelOf } from '../../../kube/model.js';
import { approvalSchema } from '../../../store/approvals.js';
import { iso } from '../../../util/time.js';
import type { Candidate, ClusterFacts } from '../model.js';
import { describeClaim, loadBalancersOf, resourceIdsOf, situationOf, terminatingOwnersOf } from '../model.js';
import type { Evidence } from '../observe/stack-details.js';
import { bindingIdOf } from '../ownership/bindings.js';
import { isNeighboursOwn } from '../ownership/neighbour-claims.js';
import { approvalOf, bindingApprovalOf } from '../plan/approvals.js';
import { heldBindings } from '../plan/bindings.js';
import { guardsFor } from '../plan/guards/index.js';
import type { Evaluation, PlanInput } from '../plan/model.js';
import { describeWithheld } from './candidates.js';
import { describeDependents } from './plan.js';
import { stackSummarySchema, summarize } from './stack-summary.js';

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
      /** Whether an approval overrides it. */
      liftable: z.boolean(),
      holds: z.boolean(),
      reasons: z.array(z.string()),
      /** A run checks the costly guards only once nothing else holds the stack. */
      unchecked: z.literal(true).optional(),
    }),
  ),
  step: z.enum(['go', 'observe', 'wait', 'hold', 'keep']),
  /** The rule or the approver, or what is awaited. */
  why: z.string().optional(),
  next: z.string(),
});

/** All that was read and decided about one candidate, as plain data. */
export type Explanation = z.infer<typeof explanationSchema>;

export const proposalSchema = z.object({
  /** What it can be called, from the most exact name to the least. */
  names: z.array(z.array(z.string())),
  /** Not set for a TargetGroupBinding. */
  explanation: explanationSchema.optional(),
  deletes: z.array(z.string()),
  /** The objects that lose a finalizer. */
  releases: z.array(z.string()),
  approval: approvalSchema.omit({ by: true, at: true }),
});

/** What a person is shown before they approve, and what their yes stands for. */
export type Proposal = z.infer<typeof proposalSchema>;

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

const verdictsOf = ({ candidate, evidence: { details }, decision }: Evaluation): Explanation['guards'] =>
  guardsFor(candidate).map((guard) => {
    const hold = decision.holds.find((held) => held.guard === guard.name);
    const unchecked = (!hold && guard.needs.some((need) => details[need] === undefined)) || undefined;
    return {
      guard: guard.name,
      liftable: (hold ?? guard).overridable,
      holds: Boolean(hold),
      reasons: hold?.reasons ?? [],
      unchecked,
    };
  });

function nextStepOf(evaluation: Evaluation, cluster: ClusterFacts): string {
  const { step, why } = evaluation.decision;
  if (isNeighboursOwn(evaluation.candidate))
    return "It is another cluster's live stack, and the warden leaves it alone.";
  if (step === 'go') return `It may go, by ${why}.`;
  return step === 'wait' ? `Waiting: ${why}.` : describeWithheld(evaluation, cluster).next;
}

/** For a candidate that needs no decision. */
export function explainUndecided(candidate: Candidate, evidence: Evidence, now: number): Explanation {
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

export function proposalOf(evaluation: Evaluation, input: PlanInput, now: number): Required<Proposal> {
  const {
    candidate,
    evidence,
    decision: { step, why },
  } = evaluation;
  const { cluster } = input;

  return {
    names: namesOf(candidate),
    explanation: {
      ...explainUndecided(candidate, evidence, now),
      guards: verdictsOf(evaluation),
      step,
      why,
      next: nextStepOf(evaluation, cluster),
    },
    deletes:
      candidate.type === 'stack' ? [...resourceIdsOf(candidate.stack), ...describeDependents(candidate, input)] : [],
    releases: terminatingOwnersOf(candidate).map(labelOf),
    approval: approvalOf(evaluation, cluster.incarnation, now),
  };
}

/** A stack goes by namespace/name too, and that counts as the more exact name. */
export const bindingProposalsOf = (input: PlanInput): Proposal[] =>
  heldBindings(input).map((binding) => ({
    names: [[bindingIdOf(binding)], [], [], [], [idOf(binding)]],
    deletes: [],
    releases: [labelOf(binding)],
    approval: bindingApprovalOf(binding, input.cluster.incarnation),
  }));
