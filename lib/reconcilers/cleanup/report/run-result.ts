import type { ClusterConfig } from '../../../config/model.js';
import type { CheckName, Reason } from '../../../findings/catalogue/entry.js';
import type { Finding, FindingKind } from '../../../findings/catalogue/index.js';
import type { Ending } from '../../../findings/model.js';
import { isAbout } from '../../../findings/model.js';
import type { RunResult } from '../../run/finish-run.js';
import { completeResult, unfinishedResult } from '../../run/finish-run.js';
import { ownerKindOf } from '../ownership/kinds/index.js';
import type { Snapshot } from '../ownership/snapshot.js';
import { hasElbLists } from '../ownership/snapshot.js';
import type { CleanupRun } from '../run.js';
import { withoutDuplicates } from './duplicates.js';

/** Failures that concern the cluster as a whole, and so fail both reconcilers in the same way. */
const CLUSTER_WIDE_FAILURES: (FindingKind | Reason)[] = [
  'cluster-not-found',
  'cluster-unreachable',
  'cluster-unauthorized',
  'cluster-forbidden',
  'not-granted',
];

/** Drops a failure that the status run has already reported, so that people are notified only once. */
function withoutRepeatedFailure(findings: Finding[], open: Finding[], { hasOpenedCluster }: CleanupRun): Finding[] {
  const statusFindings = open.filter((finding) => isAbout(finding, { type: 'run', name: 'status' }));
  const repeats = ({ kind, reason, subject }: Finding): boolean =>
    subject.type === 'run' &&
    statusFindings.some(
      (other) =>
        other.kind === kind &&
        other.reason === reason &&
        (CLUSTER_WIDE_FAILURES.includes(reason ?? kind) || !hasOpenedCluster),
    );
  return findings.filter((finding) => !repeats(finding));
}

/** A run that ended without a snapshot has either failed, or has nothing to clean any more. */
function checksCompletedBy(latest: Snapshot | undefined): CheckName[] {
  if (latest && latest.objects.unread.length > 0) return ['access'];
  const always: CheckName[] = ['access', 'cleanup', 'dangling-pointers'];
  return latest && !hasElbLists(latest) ? always : [...always, 'leftovers'];
}

const isAboutAutoMode = ({ subject }: Finding): boolean => ownerKindOf(subject.name)?.lifetime === 'managed';

/** Returns how a run ended, and which findings it may close. `latest` is the last snapshot, if the run completed. */
export function resultOf(
  run: CleanupRun,
  config: ClusterConfig,
  latest: Snapshot | undefined,
  open: Finding[],
): RunResult {
  const { leased, errors, endings, unsavedChanges: changes } = run;
  const findings = withoutDuplicates(run.findings, open, latest?.candidates ?? []);
  const endingOf = ({ subject: { type, name } }: Finding): Ending | undefined =>
    type === 'stack' ? endings.get(name) : undefined;
  const complete = completeResult(leased, findings, checksCompletedBy(latest));
  // Only ELB's lists show Auto Mode's stacks, whatever the check.
  const wasChecked = (finding: Finding): boolean =>
    complete.covers(finding) && !(latest && !hasElbLists(latest) && isAboutAutoMode(finding));
  if (errors.length === 0) return { ...complete, covers: wasChecked, endingOf, changes };

  const unfinished = unfinishedResult(errors[0], {
    leased,
    config,
    subject: { type: 'run', name: 'cleanup' },
    findings,
  });
  // A failure on one stack must not keep open the findings of another stack that is gone.
  const isFinished = ({ subject: { type, name } }: Finding): boolean =>
    type === 'stack' &&
    (run.outcomes.get(name) ?? 'finished') === 'finished' &&
    latest?.stacks.every(({ id }) => id !== name) === true;
  return {
    ...unfinished,
    findings:
      unfinished.outcome === 'failed' ? withoutRepeatedFailure(unfinished.findings, open, run) : unfinished.findings,
    covers: (finding) => wasChecked(finding) && (unfinished.covers(finding) || isFinished(finding)),
    endingOf,
    changes,
  };
}
