import { splitPinnedId } from '../config/identity.js';
import type { TrackedFinding } from '../findings/model.js';
import { isAbout, toReported } from '../findings/model.js';
import { withSnooze } from '../findings/tracker.js';
import { formerClusters, PARAMETERS } from '../runtime/jobs.js';
import type { NewEntry } from '../store/journal.js';
import { JournalWriter, WHOLE_FLEET } from '../store/journal.js';
import type { Pause } from '../store/pauses.js';
import { covers, describePauses, isInForce, pauseSubject, readPauses } from '../store/pauses.js';
import { snoozesFor } from '../store/snoozes.js';
import type { Change } from '../store/table.js';
import { iso } from '../util/time.js';
import type { DeployedWarden } from './caller.js';

// What the commands that pause and snooze have in common.

/** The pauses that are in force for one id, or for any. */
export async function readPausesInForce(
  { platform: { table, clock }, fleet, records }: DeployedWarden,
  id?: string,
): Promise<Pause[]> {
  const inForce = (await readPauses(table))
    .filter((pause) => isInForce(pause, clock.now()))
    .sort((a, b) => a.at - b.at);
  if (id === undefined) return inForce;
  const known = [...fleet.clusters, ...formerClusters(fleet, records).map(({ config }) => config)];
  return inForce.filter((pause) => covers(pause, known.find((config) => config.id === id) ?? { id, arn: id }));
}

export const pauseJson = ({ at, until, key: _, ...pause }: Pause): object => ({
  ...pause,
  at: iso(at),
  until: until && iso(until),
});

export async function readPauseFindings(warden: DeployedWarden, id?: string): Promise<TrackedFinding[]> {
  const { table, clock } = warden.platform;
  const pauses = await readPausesInForce(warden, id);
  const snoozes = await snoozesFor(table, pauses, clock.now());
  return describePauses(pauses, clock.now()).map((finding) => {
    const since = iso(pauses.find((pause) => isAbout(finding, pauseSubject(pause)))?.at ?? clock.now());
    return withSnooze({ ...toReported(finding, PARAMETERS), cluster: PARAMETERS, since }, snoozes);
  });
}

/** Stores what a person did, together with its journal entry. Without a cluster's id and ARN, it concerns the fleet. */
export async function record(
  { platform: { table, clock, newRunId }, arn: decidedBy }: DeployedWarden,
  { cluster: id = WHOLE_FLEET.id, arn = WHOLE_FLEET.arn }: { cluster?: string; arn?: string },
  entry: Omit<NewEntry, 'decidedBy'>,
  changes: Change[],
): Promise<void> {
  const journal = new JournalWriter({ id, arn: splitPinnedId(arn).id }, newRunId(), clock);
  await table.write([...changes, ...journal.entry({ ...entry, decidedBy })]);
}
