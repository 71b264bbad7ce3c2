import type { Fleet } from '../../config/fleet.js';
import type { TrackedFinding } from '../../findings/model.js';
import { isAbout, objectSubject, stackSubject } from '../../findings/model.js';
import { labelOf } from '../../kube/model.js';
import { describeWithheld } from '../../reconcilers/cleanup/findings/candidates.js';
import type { Candidate, ClusterFacts } from '../../reconcilers/cleanup/model.js';
import {
  describeClaim,
  needsDecision,
  resourceIdsOf,
  situationOf,
  terminatingOwnersOf,
} from '../../reconcilers/cleanup/model.js';
import { isNeighboursOwn } from '../../reconcilers/cleanup/ownership/neighbour-claims.js';
import type { Decision } from '../../reconcilers/cleanup/plan/decide.js';
import { guardsFor } from '../../reconcilers/cleanup/plan/guards/index.js';
import type { Evaluation } from '../../reconcilers/cleanup/plan/model.js';
import type { CleanupPreview } from '../../reconcilers/cleanup/preview.js';
import { evaluate } from '../../reconcilers/cleanup/preview.js';
import { readOpenFindings } from '../../store/overview.js';
import { clusterPartition } from '../../store/table.js';
import { iso } from '../../util/time.js';
import type { CommandDefinition } from '../command.js';
import { REQUIRED_CLUSTER_FLAG, VPC_FLAG } from '../command.js';
import { findCandidates, noSuchStack, withCleanupPreview } from '../lookup.js';
import { findingLines } from '../render.js';
import { describeNextRun, operatorJobFor } from '../select.js';
import type { DeployedWarden } from '../sign-in.js';
import type { StackSummary } from '../stack-summary.js';
import { readSummary, summarize, summaryLines } from '../stack-summary.js';
import type { Line } from '../terminal.js';

type Situation = ReturnType<typeof situationOf>;

const SITUATIONS: Record<Situation, string> = {
  live: 'it has a live owner',
  unknown: 'the warden cannot tell whether it has an owner',
  managed: 'it belongs to EKS Auto Mode',
  stuck: 'its owner is terminating',
  leaving: 'a member is terminating, and the group lives on',
  absent: 'its owner no longer exists',
  superseded: "an object has its owner's name but does not use it",
  claimed: 'its owner is gone or terminating, but others refer to it',
  'cluster-gone': 'its cluster is deleted',
};

interface GuardVerdict {
  guard: string;
  /** Whether an approval overrides it. */
  liftable: boolean;
  holds: boolean;
  reasons: string[];
}

/** One entry of the command's JSON. */
interface Explanation extends StackSummary {
  stack: string;
  situation: Situation;
  resources: string[];
  claims: string[];
  guards: GuardVerdict[];
  step: Decision['step'] | 'keep';
  next: string;
  findings: TrackedFinding[];
}

function nextStepOf(evaluation: Evaluation, cluster: ClusterFacts, fleet: Fleet): string {
  const { step, why } = evaluation.decision;
  if (isNeighboursOwn(evaluation.candidate))
    return "It is another cluster's live stack, and the warden leaves it alone.";
  if (step === 'go') return `It may go, by ${why}. ${describeNextRun(cluster, fleet)}`;
  return step === 'wait' ? `Waiting: ${why}.` : describeWithheld(evaluation, cluster).next;
}

const verdictsOf = ({ candidate, decision }: Evaluation): GuardVerdict[] =>
  guardsFor(candidate).map((guard) => {
    const hold = decision.holds.find((held) => held.guard === guard.name);
    return {
      guard: guard.name,
      liftable: (hold ?? guard).overridable,
      holds: Boolean(hold),
      reasons: hold?.reasons ?? [],
    };
  });

async function explainCandidate(
  preview: CleanupPreview,
  classified: Candidate,
  open: TrackedFinding[],
  { fleet, platform: { clock } }: DeployedWarden,
): Promise<Explanation> {
  const [evaluation] = await evaluate(preview, [classified].filter(needsDecision));
  // The evaluation has the neighbours' claims too.
  const candidate = evaluation?.candidate ?? classified;
  const summary =
    evaluation && candidate.type === 'stack'
      ? summarize(candidate, evaluation.evidence, clock.now())
      : await readSummary(preview, candidate, clock.now());
  const waiting = terminatingOwnersOf(candidate);
  const facts = {
    stack: candidate.id,
    situation: situationOf(candidate),
    resources: resourceIdsOf(candidate.stack),
    ...summary,
    claims: [
      ...waiting.map(
        (object) =>
          `${labelOf(object)} holds its finalizer, and has been terminating since ${iso(object.terminatingSince ?? 0)}`,
      ),
      ...candidate.claims.map(describeClaim),
    ],
    findings: open.filter((finding) => isAbout(finding, stackSubject(candidate.id), ...waiting.map(objectSubject))),
  };

  if (!evaluation) {
    const whyUnknown = candidate.type === 'stack' ? candidate.whyUnknown : undefined;
    return { ...facts, guards: [], step: 'keep', next: whyUnknown ?? 'The warden leaves it alone.' };
  }
  const { step } = evaluation.decision;
  return { ...facts, guards: verdictsOf(evaluation), step, next: nextStepOf(evaluation, preview.input.cluster, fleet) };
}

const verdictLine = ({ guard, liftable, holds, reasons }: GuardVerdict): Line =>
  holds
    ? ['  ', ['red', 'holds   '], `  ${guard}: ${reasons.join('; ')} (${describeOverride({ liftable })})`]
    : ['  ', ['green', 'passes  '], `  ${guard}`];

const describeOverride = ({ liftable }: Pick<GuardVerdict, 'liftable'>): string =>
  `${liftable ? 'an' : 'no'} approval overrides it`;

function explanationLines(explanation: Explanation, now: number): Line[] {
  const { stack, situation, resources, claims, guards, next, findings } = explanation;
  return [
    [['bold', stack], `: ${SITUATIONS[situation]}`],
    ...summaryLines(explanation, now),
    ...resources.map((id) => `  resource  ${id}`),
    ...(claims.length > 0 ? claims : ['none']).map((claim) => `  claim     ${claim}`),
    ...guards.map(verdictLine),
    `  Next: ${next}`,
    ...findings.flatMap(findingLines),
  ];
}

export const explain: CommandDefinition<{ cluster: string; vpc?: string }> = {
  usage: 'explain <stack-or-object>',
  description: 'Say why a stack is kept, waiting or stuck. Takes namespace/name, a group, an ARN or a DNS name.',
  examples: ['explain shop/web --cluster prod'],
  flags: { cluster: REQUIRED_CLUSTER_FLAG, vpc: VPC_FLAG },
  async run({ flags, args: [text = ''], openWarden }) {
    const warden = await openWarden();
    const job = operatorJobFor(flags, warden);
    const open = await readOpenFindings(warden.platform.table, clusterPartition(job.config.arn));
    // An object can have findings and no stack: an Ingress of another controller, or one that waits for a foreign finalizer.
    const onObject = open.filter(({ object }) => object.endsWith(` ${text}`));
    const stacks = await withCleanupPreview(warden.platform, job, async (preview) => {
      const candidates = findCandidates(preview.input.snapshot, text);
      if (candidates.length + onObject.length === 0) throw noSuchStack(text);
      const explanations: Explanation[] = [];
      for (const candidate of candidates) explanations.push(await explainCandidate(preview, candidate, open, warden));
      return explanations;
    });
    const shown = stacks.flatMap((entry) => entry.findings.map(({ id }) => id));
    const findings = onObject.filter(({ id }) => !shown.includes(id));
    return {
      json: { stacks, findings },
      lines: [
        ...stacks.flatMap((entry) => explanationLines(entry, warden.platform.clock.now())),
        ...findings.flatMap(findingLines),
      ],
    };
  },
};
