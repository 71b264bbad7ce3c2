import { partition } from 'es-toolkit';
import { clusterKeyOf } from '../config/incarnation.js';
import { describePause, pauseSubject } from '../findings/catalogue/fleet.js';
import type { TrackedFinding } from '../findings/model.js';
import { isAbout, toReported } from '../findings/model.js';
import { withSnooze } from '../findings/tracker.js';
import { PARAMETERS, pauseFindings } from '../runtime/fleet-findings.js';
import { formerClusters } from '../runtime/jobs.js';
import type { Pause } from '../store/pauses.js';
import { covers, isInForce, putPause, readPauses } from '../store/pauses.js';
import { snoozesFor } from '../store/snoozes.js';
import { iso } from '../util/time.js';
import type { WardenSession } from './caller.js';
import { namedCluster } from './clusters/incarnation.js';
import type { ClusterFlags } from './clusters/select.js';
import { writeWithJournal } from './journals.js';

/** Returns the pauses in force for the cluster `id`, or all pauses in force without an id. */
export async function readPausesInForce(
  { platform: { table, clock }, fleet, records }: WardenSession,
  id?: string,
): Promise<Pause[]> {
  const inForce = (await readPauses(table))
    .filter((pause) => isInForce(pause, clock.now()))
    .sort((a, b) => a.at - b.at);
  if (id === undefined) return inForce;
  const known = [...fleet.clusters, ...formerClusters(fleet, records).map(({ config }) => config)];
  return inForce.filter((pause) => covers(pause, known.find((config) => config.id === id) ?? { id, arn: id }));
}

export async function readPauseFindings(warden: WardenSession, id?: string): Promise<TrackedFinding[]> {
  const { table, clock } = warden.platform;
  const pauses = await readPausesInForce(warden, id);
  const findings = pauseFindings(pauses, clock.now()).map((finding) => {
    const since = iso(pauses.find((pause) => isAbout(finding, pauseSubject(pause)))?.at ?? clock.now());
    return { ...toReported(finding, PARAMETERS), cluster: PARAMETERS, since };
  });
  const snoozes = await snoozesFor(table, findings, clock.now());
  return findings.map((finding) => withSnooze(finding, snoozes));
}

/**
 * Resolves the cluster to pause. Also accepts a cluster whose parameter is gone and that is cleaned up from its record.
 */
function targetOf(flags: ClusterFlags, warden: WardenSession): Pick<Pause, 'cluster' | 'arn'> {
  if (flags.cluster === undefined) return {};
  const { config } = namedCluster(flags, warden);
  return { cluster: config.id, arn: clusterKeyOf(config) };
}

/** Pauses the named cluster, or the whole fleet. `others` are the pauses that were in force for it already. */
export async function startPause(
  warden: WardenSession,
  flags: ClusterFlags,
  { duration, reason }: { duration?: number; reason: string },
): Promise<{ pause: Pause; others: Pause[] }> {
  const at = warden.platform.clock.now();
  const until = duration && at + duration;
  const pause = { ...targetOf(flags, warden), key: warden.platform.newRunId(), by: warden.arn, reason, at, until };
  const others = await readPausesInForce(warden, pause.cluster);
  const evidence = [`until ${until ? iso(until) : 'it is resumed'}`];
  await writeWithJournal(
    warden,
    pause,
    { event: 'paused', subject: pauseSubject(pause), reason, evidence },
    putPause(pause),
  );
  return { pause, others };
}

/**
 * Ends the pauses of exactly this id or, without an id, the fleet-wide pauses. `remaining` are the other pauses in
 * force.
 */
export async function endPauses(
  warden: WardenSession,
  id: string | undefined,
  reason: string | undefined,
): Promise<{ ended: Pause[]; remaining: Pause[] }> {
  const [ended, remaining] = partition(await readPausesInForce(warden, id), ({ cluster }) => cluster === id);
  for (const pause of ended) {
    const entry = { subject: pauseSubject(pause), reason, evidence: [describePause(pause)] };
    await writeWithJournal(
      warden,
      pause,
      { event: 'resumed', ...entry },
      putPause({ ...pause, until: warden.platform.clock.now() }),
    );
  }
  return { ended, remaining };
}
