import type { ObjectRef } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import { describeHolds } from '../../reconcilers/cleanup/findings/candidates.js';
import { describeDependents } from '../../reconcilers/cleanup/findings/plan.js';
import { resourceIdsOf } from '../../reconcilers/cleanup/model.js';
import { approve } from '../../reconcilers/cleanup/plan/approvals.js';
import type { Judgement, Review } from '../../reconcilers/cleanup/plan/planner.js';
import { needsDecision } from '../../reconcilers/cleanup/plan/planner.js';
import type { Job } from '../../reconcilers/platform.js';
import type { Approval } from '../../store/approvals.js';
import { deleteApproval, putApproval, readApprovals } from '../../store/approvals.js';
import { count, listSome } from '../../util/text.js';
import type { Context } from '../context.js';
import { openContext, selectOne } from '../context.js';
import { findCases, withReview } from '../lookup.js';
import type { Call } from '../options.js';
import type { Line, Result } from '../terminal.js';
import { CliError, confirm, progress, WRONG_CALL } from '../terminal.js';

export const releaseLine = (object: ObjectRef): Line => [
  '  ',
  ['red', '- remove the finalizer of'],
  ` ${labelOf(object)}`,
];

export const proposalLines = ({ subject, decision }: Judgement, review: Review): Line[] => [
  [['bold', subject.id]],
  ...(subject.situation === 'leaving'
    ? []
    : [...resourceIdsOf(subject.stack), ...describeDependents(subject, review)]
  ).map((id): Line => ['  ', ['red', '- delete'], `  ${id}`]),
  ...subject.terminating.map(releaseLine),
  ...describeHolds(decision.holds).map((hold): Line => ['  ', ['yellow', '! lifts'], `  ${hold}`]),
];

export const unliftable = ({ decision }: Judgement): string[] =>
  describeHolds(decision.holds.filter(({ overridable }) => !overridable));

export function requireOwnTag({ site }: Review): void {
  if (site.sharedWith.length > 0)
    throw new CliError(
      `Cluster ${listSome(site.sharedWith)} shares this VPC and cluster tag, so nothing can be deleted; give each its own tag.`,
    );
}

export async function recordApprovals(
  { platform, arn: by }: Context,
  { site }: Review,
  judgements: Judgement[],
): Promise<Approval[]> {
  const given = { by, at: platform.clock.now(), incarnation: site.incarnation };
  const approvals = judgements.map(({ subject, decision }) => approve(subject, decision.holds, given));
  for (const approval of approvals) await platform.table.write(putApproval(site.config.arn, approval));
  return approvals;
}

/** Needs only the table, so it works when the cluster cannot be reached. */
async function withdraw({ platform: { table } }: Context, { config }: Job, names: string[]): Promise<Result> {
  const approvals = [...(await readApprovals(table, config.arn)).values()];
  const withdrawn = names.flatMap((name) => {
    const found = approvals.filter(
      ({ stack, resources }) =>
        stack === name || stack.endsWith(`:${name}`) || stack.endsWith(`#${name}`) || resources.includes(name),
    );
    if (found.length === 0)
      throw new CliError(
        `There is no approval for "${name}"; those on file are: ${listSome(approvals.map(({ stack }) => stack)) || 'none'}.`,
        WRONG_CALL,
      );
    return found.map(({ stack }) => stack);
  });
  for (const stack of withdrawn) await table.write([deleteApproval(config.arn, stack)]);
  return { json: { withdrawn }, lines: withdrawn.map((stack) => `Withdrew the approval of ${stack}.`) };
}

export async function approveStacks(call: Call): Promise<Result> {
  const context = await openContext(call);
  const job = selectOne(call, context);
  if (call.options.withdraw) return withdraw(context, job, call.args);
  if (job.config.cleanup.mode === 'off')
    throw new CliError(
      'Cleanup is off for this cluster, so an approval would do nothing; set cleanup.mode to observe.',
    );

  const approvals = await withReview(context, job, async (review) => {
    requireOwnTag(review);
    const judgements: Judgement[] = [];
    for (const name of call.args) {
      const [subject, ...others] = findCases(review, name);
      if (!subject || others.length > 0)
        throw new CliError(
          `"${name}" could mean ${listSome([subject, ...others].map((entry) => entry?.id ?? ''))}; name one of these.`,
          WRONG_CALL,
        );
      if (!needsDecision(subject))
        throw new CliError(
          `${subject.id} is ${subject.situation}, so it cannot be approved; for the reason, run: ingress-warden explain`,
        );
      const judgement = await review.judge(subject);
      const [reason] = unliftable(judgement);
      if (reason) throw new CliError(`No approval lifts what holds ${subject.id} (${reason}); remove that first.`);
      judgements.push(judgement);
    }
    progress(...judgements.flatMap((judgement) => proposalLines(judgement, review)));
    await confirm(
      `Approve ${count(judgements.length, 'stack')}? A deleted load balancer's DNS name never comes back.`,
      call.options.yes,
    );
    return recordApprovals(context, review, judgements);
  });
  return {
    json: { approvals },
    lines: approvals.map(({ stack }) => `Approved ${stack} for one day; the next cleanup run goes ahead.`),
  };
}
