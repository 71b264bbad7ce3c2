import { parseDuration } from '../../config/duration.js';
import type { Finding } from '../../findings/kinds.js';
import type { Binding } from '../../kube/model.js';
import { describeUndone } from '../../reconcilers/cleanup/findings/candidates.js';
import { noticesOf } from '../../reconcilers/cleanup/findings/snapshot.js';
import type { Situation } from '../../reconcilers/cleanup/model.js';
import { awaitsRelease, bindsTo, releasableBindings } from '../../reconcilers/cleanup/ownership/bindings.js';
import type { Judgement, Review } from '../../reconcilers/cleanup/plan/planner.js';
import type { Job } from '../../reconcilers/platform.js';
import { deleteApproval } from '../../store/approvals.js';
import { count } from '../../util/text.js';
import type { Context } from '../context.js';
import { openContext, selectOne } from '../context.js';
import { jobFromNothing, withReview } from '../lookup.js';
import type { Call } from '../options.js';
import { findingLines } from '../render.js';
import type { Outcome } from '../sweep-runs.js';
import { runUntilDone } from '../sweep-runs.js';
import type { Line, Result } from '../terminal.js';
import { CliError, confirm, progress, WRONG_CALL } from '../terminal.js';
import { proposalLines, recordApprovals, releaseLine, requireOwnTag, unliftable } from './approve.js';

const SWEPT: Situation[] = ['stuck', 'leaving', 'absent', 'cluster-gone'];

interface Proposal {
  going: Judgement[];
  /** Terminating, with their target groups gone or going. */
  bindings: Binding[];
  blockers: Finding[];
  live: string[];
}

/** The cluster's own settings, but in observe mode: only what the operator is shown and approves can go. */
function sweepJob(call: Call, context: Context): Job {
  const { cluster: id = '', vpc } = call.options;
  if (vpc !== undefined && !/^vpc-[0-9a-f]+$/.test(vpc))
    throw new CliError(`"${vpc}" is not a VPC id; write it like vpc-0abc1234.`, WRONG_CALL);
  const configured = [...context.fleet.clusters, ...context.fleet.invalid].some((entry) => entry.id === id);
  const recorded = configured ? undefined : context.records.find(({ config }) => config.id === id)?.config;
  const fleet = recorded ? { ...context.fleet, clusters: [...context.fleet.clusters, recorded] } : context.fleet;
  const job =
    configured || recorded || !vpc ? selectOne(call, { ...context, fleet }) : jobFromNothing(id, context.home);
  if (job.config.account !== context.home.account && !job.config.roleArn)
    throw new CliError(
      `The cluster is in account ${job.config.account}; use credentials for that account.`,
      WRONG_CALL,
    );
  return {
    ...job,
    origin: 'operator',
    vpcId: vpc,
    config: { ...job.config, cleanup: { ...job.config.cleanup, mode: 'observe', afterClusterDeletion: true } },
  };
}

async function propose(review: Review, { config, vpcId }: Job, now: number): Promise<Proposal> {
  const { site, survey } = review;
  requireOwnTag(review);
  if (vpcId && vpcId !== site.vpcId)
    throw new CliError(`The cluster's VPC is ${site.vpcId}, not ${vpcId}; leave out --vpc.`, WRONG_CALL);
  const going: Judgement[] = [];
  const blockers: Finding[] = [];
  for (const subject of review.agenda) {
    const judgement = await review.judge(subject);
    // A wrong name, or a cluster that is not EKS's, looks like a deleted one. Its targets give it away.
    if (site.neverSeen && judgement.decision.holds.some(({ guard }) => guard === 'healthy-targets'))
      throw new CliError(
        `${subject.id} has healthy targets, so its cluster may be alive under another name; nothing was changed.`,
      );
    if (SWEPT.includes(subject.situation) && unliftable(judgement).length === 0) going.push(judgement);
    else blockers.push(describeUndone(judgement, config));
  }
  blockers.push(
    ...noticesOf(survey, site, now).filter(({ kind }) => kind === 'owner-unknown' || kind === 'foreign-finalizer'),
  );
  const { bindings } = survey.objects;
  const losesItsTargetGroup = (binding: Binding): boolean =>
    going.some(({ subject }) => subject.situation !== 'leaving' && bindsTo(subject.stack, binding));
  return {
    going,
    bindings: [
      ...releasableBindings(bindings, survey.inventory.targetGroups, config),
      ...bindings.filter(awaitsRelease).filter(losesItsTargetGroup),
    ],
    blockers,
    live: survey.cases
      .filter(({ situation, stack }) => situation === 'live' && !stack.kind.lifetime)
      .map(({ id }) => id),
  };
}

async function ask({ going, bindings, blockers }: Proposal, review: Review, { options }: Call): Promise<void> {
  const heading: Line[] = bindings.length > 0 ? [[['bold', 'Terminating bindings']]] : [];
  progress(
    ...going.flatMap((judgement) => proposalLines(judgement, review)),
    ...heading,
    ...bindings.map(releaseLine),
    ...blockers.map(({ object }) => `${object} stays.`),
  );
  const also = bindings.length > 0 ? ` and release ${count(bindings.length, 'binding')}` : '';
  if (going.length + bindings.length > 0)
    await confirm(`Delete ${count(going.length, 'stack')}${also} now? This cannot be undone.`, options.yes);
}

function resultOf({ blockers: foreseen, live }: Proposal, { actions, blockers: met }: Outcome): Result {
  const blockers = [
    ...new Map([...foreseen, ...met].map((entry) => [`${entry.kind} ${entry.object}`, entry])).values(),
  ];
  const deleted = count(actions.filter(({ type }) => type === 'deleted').length, 'resource');
  const ending =
    blockers.length > 0
      ? `${count(blockers.length, 'blocker remains', 'blockers remain')}.`
      : 'Nothing stuck or ownerless remains.';
  return {
    json: { done: blockers.length === 0, actions, blockers, live },
    lines: [
      ...blockers.flatMap(findingLines),
      ...live.map((id) => `${id} has a live owner, and stays.`),
      `Deleted ${deleted}. ${ending}`,
    ],
    exitCode: blockers.length > 0 ? 1 : 0,
  };
}

export async function sweep(call: Call): Promise<Result> {
  const timeout = parseDuration(call.options.timeout ?? '');
  if (timeout === undefined)
    throw new CliError(`"${call.options.timeout}" is not a duration; write --timeout like 20m.`, WRONG_CALL);
  const context = await openContext(call);
  const { platform } = context;
  const job = sweepJob(call, context);
  const proposal = await withReview(context, job, async (review) => {
    const proposed = await propose(review, job, platform.clock.now());
    await ask(proposed, review, call);
    await recordApprovals(context, review, proposed.going);
    return proposed;
  });

  const stacks = proposal.going.map(({ subject }) => subject.id);
  const { bindings } = proposal;
  if (stacks.length + bindings.length === 0) return resultOf(proposal, { actions: [], blockers: [] });
  try {
    const giveUpAt = platform.clock.now() + timeout;
    return resultOf(proposal, await runUntilDone(platform, job, { stacks, bindings, giveUpAt }));
  } finally {
    // The approvals were for now. After Ctrl-C, the scheduled runs must not start on what was left.
    for (const id of stacks) await platform.table.write([deleteApproval(job.config.arn, id)]);
  }
}
