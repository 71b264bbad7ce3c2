import type { FindingKind } from '../../findings/catalogue/index.js';
import type { TrackedFinding } from '../../findings/model.js';
import { isAbout } from '../../findings/model.js';
import { stackSubject } from '../../findings/subject.js';
import { describeStoredPlan } from '../../operator/clusters/read-failure.js';
import type { ExplainedStack } from '../../operator/explain.js';
import { explainText } from '../../operator/explain.js';
import type { Explanation } from '../../reconcilers/cleanup/report/proposals.js';
import { msg } from '../../util/message.js';
import type { CommandDefinition } from '../command.js';
import { ONE_CLUSTER_FLAG, VPC_FLAG } from '../command.js';
import { entryPointLine } from '../output/entry-points.js';
import { findingLines } from '../output/findings.js';
import { summaryLines } from '../output/stack-summary.js';
import type { Line } from '../output/terminal.js';

interface Flags {
  cluster?: string;
  vpc?: string;
  guards?: boolean;
}

const SITUATIONS: Record<Explanation['situation'], string> = {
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

function verdictLine({ guard, liftable, holds, reasons, unchecked }: Explanation['guards'][number]): Line {
  if (unchecked) return ['  ', ['dim', 'not yet '], `  ${guard}`];
  return holds
    ? ['  ', ['red', 'holds   '], `  ${guard}: ${reasons.join('; ')} (${liftable ? 'an' : 'no'} approval overrides it)`]
    : ['  ', ['green', 'passes  '], `  ${guard}`];
}

const PLAN_FINDING_KINDS: FindingKind[] = ['leak', 'leak-held', 'kept', 'deletion-stuck', 'deletion-held'];

/**
 * True when a finding only repeats the explanation. The finding's next step is older, since it comes from the last run.
 */
const repeatsExplanation = (finding: TrackedFinding, stack: string): boolean =>
  PLAN_FINDING_KINDS.includes(finding.kind) && isAbout(finding, stackSubject(stack));

function explanationLines(explanation: ExplainedStack, { guards: showsAll }: Flags, now: number): Line[] {
  const { stack, situation, resources, claims, guards, next, findings } = explanation;
  const shown = guards.filter(({ holds }) => holds || showsAll);
  const hidden = guards.length - shown.length;
  const holding = guards.filter(({ holds }) => holds).map(({ guard }) => guard);
  return [
    [
      ['bold', stack],
      `: ${SITUATIONS[situation]}${holding.length > 0 ? `, and it is held by ${holding.join(', ')}` : ''}`,
    ],
    msg`  Next: ${next}`,
    '',
    ...shown.map(verdictLine),
    ...(hidden > 0 ? [`  guards    ${hidden} do not block deletion; --guards lists them`] : []),
    ...summaryLines(explanation, now),
    ...resources.map((id) => `  resource  ${id}`),
    ...(claims.length > 0 ? claims : ['none']).map((claim) => `  claim     ${claim}`),
    ...findings.flatMap((finding) =>
      repeatsExplanation(finding, stack) ? [`  finding   ${finding.kind} [${finding.id}]`] : findingLines(finding),
    ),
  ];
}

export const explain: CommandDefinition<Flags> = {
  usage: 'explain <stack-or-object>',
  description:
    "Say why a stack is kept or stuck, or where an entry point is broken. Takes namespace/name, a group, an ARN, a host name or a finding's id.",
  examples: ['explain shop/web', 'explain shop.example.com --cluster prod'],
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    vpc: VPC_FLAG,
    guards: { usage: '--guards', description: 'also list the guards that do not hold it' },
  },
  async run({ flags, args: [text = ''], openWarden }) {
    const warden = await openWarden();
    const { stacks, entryPoints, findings, storedPlan } = await explainText(warden, flags, text);
    return {
      json: { stacks, entryPoints, findings, storedPlan: storedPlan && describeStoredPlan(storedPlan) },
      lines: [
        ...entryPoints.map(entryPointLine),
        ...stacks.flatMap((entry) => explanationLines(entry, flags, warden.platform.clock.now())),
        ...findings.flatMap(findingLines),
      ],
    };
  },
};
