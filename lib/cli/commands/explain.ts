import type { TrackedFinding } from '../../findings/kinds.js';
import { labelOf } from '../../kube/model.js';
import { describeUndone } from '../../reconcilers/cleanup/findings/candidates.js';
import type { Case, Situation } from '../../reconcilers/cleanup/model.js';
import { resourceIdsOf } from '../../reconcilers/cleanup/model.js';
import { describeClaim, guardsFor } from '../../reconcilers/cleanup/plan/guards/index.js';
import type { Review } from '../../reconcilers/cleanup/plan/planner.js';
import { needsDecision } from '../../reconcilers/cleanup/plan/planner.js';
import { readOpenFindings } from '../../store/overview.js';
import { clusterPartition } from '../../store/table.js';
import { iso } from '../../util/time.js';
import { openContext, selectOne } from '../context.js';
import { findCases, withReview } from '../lookup.js';
import type { Call } from '../options.js';
import { findingLines } from '../render.js';
import type { Line, Result } from '../terminal.js';

const SITUATIONS: Record<Situation, string> = {
  live: 'it has a live owner',
  unknown: 'whether it has an owner cannot be known',
  managed: 'it belongs to EKS Auto Mode',
  stuck: 'its owner is terminating',
  leaving: 'a member is terminating, and the group lives on',
  absent: 'it has no owner',
  superseded: "an object has its owner's name but makes no claim",
  claimed: 'its owner is gone or terminating, but others refer to it',
  'cluster-gone': 'its cluster is deleted',
};

interface Explanation {
  stack: string;
  situation: Situation;
  resources: string[];
  claims: string[];
  guards: { guard: string; overridable: boolean; holds: boolean; reasons: string[] }[];
  step: string;
  next: string;
  findings: TrackedFinding[];
}

async function explainCase(review: Review, subject: Case, open: TrackedFinding[]): Promise<Explanation> {
  const objects = [subject.id, ...subject.terminating.map(labelOf)];
  const facts = {
    stack: subject.id,
    situation: subject.situation,
    resources: resourceIdsOf(subject.stack),
    claims: [
      ...subject.terminating.map(
        (object) =>
          `${labelOf(object)} holds its finalizer, and has been terminating since ${iso(object.deletedAt ?? 0)}`,
      ),
      ...subject.claims.map(describeClaim),
    ],
    findings: open.filter(({ object }) => objects.includes(object)),
  };
  if (!needsDecision(subject))
    return { ...facts, guards: [], step: 'keep', next: subject.unknown ?? 'The warden leaves it alone.' };
  const judgement = await review.judge(subject);
  const { holds, step, why } = judgement.decision;
  const guards = guardsFor(subject).map(({ name, overridable }) => {
    const reasons = holds.find(({ guard }) => guard === name)?.reasons ?? [];
    return { guard: name, overridable, holds: reasons.length > 0, reasons };
  });
  const next =
    step === 'go'
      ? `The next cleanup run goes ahead, by ${why}.`
      : step === 'wait'
        ? `Waiting: ${why}.`
        : describeUndone(judgement, review.site.config).next;
  return { ...facts, guards, step, next };
}

const linesOf = ({ stack, situation, resources, claims, guards, next, findings }: Explanation): Line[] => [
  [['bold', stack], `: ${SITUATIONS[situation]}`],
  ...resources.map((id) => `  resource  ${id}`),
  ...(claims.length > 0 ? claims : ['none']).map((claim) => `  claim     ${claim}`),
  ...guards.map(
    ({ guard, overridable, holds, reasons }): Line => [
      '  ',
      holds ? ['red', 'holds   '] : ['green', 'passes  '],
      `  ${guard}`,
      holds ? `: ${reasons.join('; ')} (${overridable ? 'an' : 'no'} approval lifts it)` : '',
    ],
  ),
  `  Next: ${next}`,
  ...findings.flatMap(findingLines),
];

export async function explain(call: Call): Promise<Result> {
  const context = await openContext(call);
  const job = selectOne(call, context);
  const open = await readOpenFindings(context.platform.table, clusterPartition(job.config.arn));
  const [text = ''] = call.args;
  // An object can have findings and no stack: an Ingress of another controller, or one that waits for a foreign finalizer.
  const onObject = open.filter(({ object }) => object.endsWith(` ${text}`));
  const stacks = await withReview(context, job, async (review) => {
    const explanations: Explanation[] = [];
    for (const subject of findCases(review, text, { optional: onObject.length > 0 }))
      explanations.push(await explainCase(review, subject, open));
    return explanations;
  });
  const findings = onObject.filter((finding) => !stacks.some((entry) => entry.findings.includes(finding)));
  return { json: { stacks, findings }, lines: [...stacks.flatMap(linesOf), ...findings.flatMap(findingLines)] };
}
