import { clusterKeyOf } from '../config/incarnation.js';
import type { TrackedFinding } from '../findings/model.js';
import { isAbout } from '../findings/model.js';
import { objectSubject, stackSubject } from '../findings/subject.js';
import type { Explanation, Proposal } from '../reconcilers/cleanup/report/proposals.js';
import type { StoredPlan } from '../reconcilers/cleanup/stored-plan.js';
import { readOpenFindings } from '../store/overview.js';
import { clusterPartition } from '../store/table.js';
import { msg } from '../util/message.js';
import type { WardenSession } from './caller.js';
import type { OperatorJob } from './clusters/incarnation.js';
import { describeNextRun } from './clusters/select.js';
import { lookUp, noSuchStack } from './lookup.js';
import { findNamed } from './names.js';

/** Returns the open findings about a stack, its group if it is a leaving member, and the objects that wait for it. */
function findingsOn({ stack }: Explanation, releases: Proposal['releases'], open: TrackedFinding[]): TrackedFinding[] {
  // A leaving member's id is the group's id, then #, then the member's namespace/name.
  const [group = stack] = stack.split('#');
  const subjects = [stackSubject(stack), stackSubject(group), ...releases.map(({ object }) => objectSubject(object))];
  return open.filter((finding) => isAbout(finding, ...subjects));
}

const namesOfFinding = ({ object, subject: { name } }: TrackedFinding): string[][] => [
  [object, name, name.replace(/^[^:]*:/, '')],
];

export type ExplainedStack = Explanation & { findings: TrackedFinding[] };

/**
 * Returns the stacks that a name refers to, each with its open findings, and the other open findings about that name.
 */
export async function explainName(
  warden: WardenSession,
  job: OperatorJob,
  text: string,
): Promise<{ stacks: ExplainedStack[]; findings: TrackedFinding[]; storedPlan?: StoredPlan }> {
  const { platform } = warden;
  const open = await readOpenFindings(platform.table, clusterPartition(clusterKeyOf(job.config)), platform.clock.now());
  const lookup = await lookUp(warden, job, [text]);
  const { storedPlan } = lookup;
  const nextRun = storedPlan ? '' : msg` ${describeNextRun(lookup.cluster, warden.fleet)}`;
  const stacks = lookup.found.flatMap(({ proposals, undecided }) => [
    ...undecided.map((explanation) => ({ ...explanation, findings: findingsOn(explanation, [], open) })),
    ...proposals.flatMap(({ explanation, step, releases }) => {
      if (!explanation) return [];
      const next = msg`${explanation.next}${step === 'go' ? nextRun : ''}`;
      return [{ ...explanation, next, findings: findingsOn(explanation, releases, open) }];
    }),
  ]);
  // An object can have findings without a stack, such as another controller's Ingress or an object that waits for a
  // foreign finalizer.
  const onObject = findNamed(open, namesOfFinding, text);
  if (stacks.length + onObject.length === 0) throw noSuchStack(text, job.config);
  const shown = stacks.flatMap((entry) => entry.findings.map(({ id }) => id));
  const findings = onObject.filter(({ id }) => !shown.includes(id));
  return { stacks, findings, storedPlan };
}
