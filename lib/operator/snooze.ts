import type { TrackedFinding } from '../findings/model.js';
import { jobsOf } from '../runtime/jobs.js';
import type { NewEntry } from '../store/journal.js';
import type { Snooze } from '../store/snoozes.js';
import { clusterSnoozeId, deleteSnooze, putSnooze, readSnoozes } from '../store/snoozes.js';
import type { Change } from '../store/table.js';
import { msg, wardenCommand } from '../util/message.js';
import { iso } from '../util/time.js';
import type { WardenSession } from './caller.js';
import { namedCluster } from './clusters/incarnation.js';
import type { ClusterFlags } from './clusters/select.js';
import { UsageError } from './errors.js';
import { writeWithJournal } from './journals.js';
import { findOpenFinding } from './open-findings.js';

const arnOf = ({ fleet, records }: WardenSession, cluster: string): string | undefined =>
  jobsOf(fleet, records).find(({ config }) => config.id === cluster)?.config.arn;

async function findOpen(
  warden: WardenSession,
  id: string,
): Promise<Pick<TrackedFinding, 'cluster' | 'kind' | 'object'>> {
  const found = await findOpenFinding(warden, id);
  if (!found) throw new UsageError(msg`No open finding has the id ${id}; to see them, run: ${wardenCommand`status`}`);
  return { cluster: found.cluster, kind: found.kind, object: found.object };
}

function journalSnooze(
  warden: WardenSession,
  { cluster, kind, object }: Snooze,
  entry: Pick<NewEntry, 'event' | 'reason' | 'evidence'>,
  changes: Change[],
): Promise<void> {
  const subject = { type: 'finding', name: `${kind} ${object}` } as const;
  return writeWithJournal(warden, { cluster, arn: arnOf(warden, cluster) }, { ...entry, subject }, changes);
}

/** What to snooze: one finding by its id, or every finding of the cluster that the flags name. */
export type SnoozeTarget = { id: string } | (ClusterFlags & { cluster: string });

async function findTarget(
  warden: WardenSession,
  target: SnoozeTarget,
): Promise<Pick<Snooze, 'id' | 'cluster' | 'kind' | 'object'>> {
  if ('id' in target) return { id: target.id, ...(await findOpen(warden, target.id)) };
  const { id: cluster } = namedCluster(target, warden).config;
  return { id: clusterSnoozeId(cluster), cluster, kind: 'all', object: `findings of ${cluster}` };
}

export async function startSnooze(
  warden: WardenSession,
  target: SnoozeTarget,
  { duration, reason }: { duration: number; reason: string },
): Promise<Snooze> {
  const at = warden.platform.clock.now();
  const snooze = { ...(await findTarget(warden, target)), by: warden.arn, reason, at, until: at + duration };
  await journalSnooze(
    warden,
    snooze,
    { event: 'snoozed', reason, evidence: [`${snooze.id} until ${iso(snooze.until)}`] },
    putSnooze(snooze),
  );
  return snooze;
}

export async function endSnooze(
  warden: WardenSession,
  target: SnoozeTarget,
  reason: string | undefined,
): Promise<Snooze> {
  const id = 'id' in target ? target.id : clusterSnoozeId(target.cluster);
  const { table, clock } = warden.platform;
  const snooze = (await readSnoozes(table, clock.now())).find((other) => other.id === id);
  if (!snooze)
    throw new UsageError(
      msg`The ${'id' in target ? `finding ${id}` : `cluster ${target.cluster}`} is not snoozed; to see those that are, run: ${wardenCommand`snooze --list`}`,
    );
  await journalSnooze(warden, snooze, { event: 'unsnoozed', reason, evidence: [id] }, [deleteSnooze(id)]);
  return snooze;
}
