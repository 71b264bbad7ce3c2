import { clusterKeyOf } from '../../config/incarnation.js';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import { forCaller, isCallersFailure } from '../../findings/catalogue/access.js';
import type { Finding } from '../../findings/catalogue/index.js';
import type { StoredPlan } from '../../reconcilers/cleanup/stored-plan.js';
import { readStoredPlan } from '../../reconcilers/cleanup/stored-plan.js';
import { failureFinding } from '../../reconcilers/run/failures.js';
import { joinMessages, msg } from '../../util/message.js';
import { formatDuration, iso } from '../../util/time.js';
import type { WardenSession } from '../caller.js';
import { CommandError } from '../errors.js';

export const callersFailureFinding = (error: unknown, config: ClusterConfig): Finding =>
  forCaller(failureFinding(error, config, { type: 'cluster', name: config.id }));

/** A command could not read a cluster. */
export class ClusterFailure extends CommandError {
  constructor(readonly finding: Finding) {
    super(msg`${finding.summary} (${joinMessages(finding.evidence, '; ')}) ${finding.next}`);
  }
}

/**
 * Falls back to the warden's stored plan when the caller's credentials or network caused `error`. Rethrows any other
 * error, and also when no plan is stored.
 */
export async function storedPlanInstead(
  error: unknown,
  { platform: { table, clock }, progress }: WardenSession,
  config: ClusterConfig,
): Promise<StoredPlan> {
  const plan =
    error instanceof ClusterFailure &&
    isCallersFailure(error.finding) &&
    (await readStoredPlan(table, clusterKeyOf(config)));
  if (!plan) throw error;
  progress(
    `${config.id}: ${error.finding.summary} This is the ${plan.complete ? '' : 'partial '}plan that the warden stored ${formatDuration(clock.now() - plan.at)} ago.`,
  );
  return plan;
}

/** The `storedPlan` field of a command's JSON, which marks a result that comes from a stored plan. */
export const describeStoredPlan = ({ at, complete }: StoredPlan): { at: string; complete: boolean } => ({
  at: iso(at),
  complete,
});

/** A stored plan is still current after two missed runs. */
const STALE_AFTER = 3 * TIMING.cleanup.interval;

export function whyNotCurrent(
  { complete, at }: Pick<StoredPlan, 'complete' | 'at'>,
  now: number,
): 'too old' | 'too incomplete' | undefined {
  if (!complete) return 'too incomplete';
  return now - at > STALE_AFTER ? 'too old' : undefined;
}
