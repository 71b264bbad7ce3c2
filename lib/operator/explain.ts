import { uniq, uniqBy } from 'es-toolkit';
import { clusterKeyOf } from '../config/incarnation.js';
import type { ReportedFinding, TrackedFinding } from '../findings/model.js';
import { isAbout } from '../findings/model.js';
import { objectSubject, stackSubject } from '../findings/subject.js';
import type { Explanation, Proposal } from '../reconcilers/cleanup/report/proposals.js';
import type { StoredPlan } from '../reconcilers/cleanup/stored-plan.js';
import type { EntryPointSummary } from '../reconcilers/status/entry-points/report.js';
import { readOpenFindings } from '../store/overview.js';
import { clusterPartition } from '../store/table.js';
import { msg } from '../util/message.js';
import type { WardenSession } from './caller.js';
import type { OperatorJob } from './clusters/incarnation.js';
import { operatorJobFor } from './clusters/incarnation.js';
import type { ClusterFlags } from './clusters/select.js';
import { describeNextRun } from './clusters/select.js';
import { findEntryPoints, findEntryPointsPublishedBy } from './entry-points.js';
import { lookUp, noSuchStack } from './lookup.js';
import { findNamed } from './names.js';
import { findOpenFinding } from './open-findings.js';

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

const addressesOf = (entryPoints: EntryPointSummary[]): string[] => entryPoints.map(({ address }) => address);

const FINDING_ID = /^[0-9a-f]{12}$/;

export type ExplainedStack = Explanation & { findings: TrackedFinding[] };

export interface Explained {
  stacks: ExplainedStack[];
  entryPoints: EntryPointSummary[];
  /** The open findings that no stack lists. */
  findings: ReportedFinding[];
  storedPlan?: StoredPlan;
}

/** Returns the stacks and entry points that a name refers to, and the open findings about them and about that name. */
async function explainName(warden: WardenSession, job: OperatorJob, text: string): Promise<Explained> {
  const { platform } = warden;
  const open = await readOpenFindings(platform.table, clusterPartition(clusterKeyOf(job.config)), platform.clock.now());
  const named = await findEntryPoints(warden, job, text);
  const lookup = await lookUp(warden, job, [text, ...addressesOf(named)]);
  const { storedPlan } = lookup;
  const nextRun = storedPlan ? '' : msg` ${describeNextRun(lookup.cluster, warden.fleet)}`;
  const found = lookup.found.flatMap(({ proposals, undecided }) => [
    ...undecided.map((explanation) => ({ ...explanation, findings: findingsOn(explanation, [], open) })),
    ...proposals.flatMap(({ explanation, step, releases }) => {
      if (!explanation) return [];
      const next = msg`${explanation.next}${step === 'go' ? nextRun : ''}`;
      return [{ ...explanation, next, findings: findingsOn(explanation, releases, open) }];
    }),
  ]);
  const stacks = uniqBy(found, ({ stack }) => stack);
  // An Ingress or Gateway behind a shared proxy has no stack of its own, so its entry point explains it.
  const entryPoints = stacks.length + named.length > 0 ? named : await findEntryPointsPublishedBy(warden, job, text);
  // An object can have findings without a stack, such as another controller's Ingress or an object that waits for a
  // foreign finalizer.
  const onObject = uniq([text, ...addressesOf(entryPoints)].flatMap((name) => findNamed(open, namesOfFinding, name)));
  if (stacks.length + entryPoints.length + onObject.length === 0) throw noSuchStack(text, job.config);
  const shown = stacks.flatMap((entry) => entry.findings.map(({ id }) => id));
  return { stacks, entryPoints, findings: onObject.filter(({ id }) => !shown.includes(id)), storedPlan };
}

/** Explains a name, or an open finding by its id. An id needs no `--cluster`, since it is unique in the fleet. */
export async function explainText(
  warden: WardenSession,
  flags: ClusterFlags & { vpc?: string },
  text: string,
): Promise<Explained> {
  const finding = FINDING_ID.test(text) ? await findOpenFinding(warden, text) : undefined;
  if (!finding) return explainName(warden, await operatorJobFor(flags, warden), text);
  if (!['stack', 'entry-point'].includes(finding.subject.type))
    return { stacks: [], entryPoints: [], findings: [finding] };
  const job = await operatorJobFor({ ...flags, cluster: finding.cluster }, warden);
  return explainName(warden, job, finding.subject.name);
}
