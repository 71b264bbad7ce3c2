import type { ClusterConfig } from '../../../config/model.js';
import { CLOCK_SKEW, TIMING } from '../../../config/timing.js';
import { isExpired } from '../../../controllers/leases.js';
import { applyGrant } from '../../../findings/catalogue/advice.js';
import type { Message } from '../../../util/message.js';
import { msg } from '../../../util/message.js';
import { iso, MINUTE } from '../../../util/time.js';
import type { Diagnosis } from '../health/model.js';
import type { HealingRecord, OpenRemedy } from '../health/state.js';
import type { Outage } from '../outage.js';
import { isRecovering } from '../outage.js';
import { NO_PROBES, provenAt } from '../probes/record.js';
import { canBeProbed } from '../probes/target.js';

// The checks that decide whether a controller may have a remedy at all. They run before its pods are read.

/** The minimum length of a stall before any remedy, whatever the settings. */
const SHORTEST_STALL = 5 * MINUTE;

const MOST_ATTEMPTS = 2;

export type LeaderFault = OpenRemedy['verdict'];

/** Returns the fault that a restart could fix, if any. */
export const faultOf = ({ leadership }: Diagnosis): LeaderFault | undefined =>
  leadership === 'no-leader' || leadership === 'stalled-leader' ? leadership : undefined;

/** Why there is no remedy. `wait` is temporary; `forbidden` lasts until something changes. */
export interface NoRemedy {
  type: 'wait' | 'forbidden';
  why: Message;
  /** The wait ends by itself within minutes. */
  isBrief?: true;
}

export const waitFor = (why: Message): NoRemedy => ({ type: 'wait', why });
export const waitBriefly = (why: Message): NoRemedy => ({ type: 'wait', why, isBrief: true });
export const forbid = (why: Message): NoRemedy => ({ type: 'forbidden', why });

export interface LimitsInput {
  diagnosis: Diagnosis;
  record?: HealingRecord;
  config: ClusterConfig;
  outage?: Outage;
  now: number;
}

/** LBC retries a failed reconcile within 17 minutes, so an error older than this is no longer being retried. */
const ERROR_REPEATS_WITHIN = 20 * MINUTE;

function whyNoFailedProbe({ probing, history: { probes } }: Diagnosis): Message {
  if (!canBeProbed(probing)) return probing.whyNot;
  if (probes?.whyNotSent) return probes.whyNotSent;
  return probes?.answeredAt.light === undefined ? 'the controller has never answered a probe' : 'no probe has failed';
}

function whyForbidden({ diagnosis, config, now }: LimitsInput): Message | undefined {
  const {
    controller: { install, profile },
    leadership,
    sharedLock,
    hasUnreadInput,
    failures,
    probeFailingSince,
    history,
  } = diagnosis;
  if (!install) return profile?.runByEks ? 'EKS runs it' : 'no workload was recognised as this controller';
  if (sharedLock) return 'it shares its Lease with another controller, so a restart would only move the Lease';
  if (diagnosis.podFailure) return 'a restart would not fix its pods';
  if (failures.unread) return 'its Events cannot be read';
  if (hasUnreadInput) return 'a read that its diagnosis depends on has failed';
  if (install.hasUnreadConfigMap) return msg`its ConfigMap cannot be read; ${applyGrant(config)}`;
  if (install.whyNoRestart) return install.whyNoRestart;
  if (leadership === 'stalled-leader') {
    if (
      failures.value.all.some(
        ({ cause, warning }) =>
          cause.culprit === 'controller' &&
          now - warning.at < ERROR_REPEATS_WITHIN &&
          warning.at >= (probeFailingSince ?? 0),
      )
    )
      return 'it is reporting errors that a restart would not fix';
    if (probeFailingSince === undefined)
      return msg`a stalled leader is restarted only after a failed probe, but ${whyNoFailedProbe(diagnosis)}`;
  }
  if (failures.value.blocking.length > 0) return 'its proxy refuses the config, and a new pod could start with none';
  if (install.keepsConfigInMemory) return "its pod may hold the only good copy of its proxy's config";
  if (history.reloadFailure)
    return `its proxy refused a new config, so its pods may hold the only good copy (${history.reloadFailure.message})`;
  return install.carriesTraffic && !config.heal.dataPlane
    ? 'its pods carry traffic, and heal.dataPlane is off'
    : undefined;
}

function reasonToWait({
  diagnosis: { probeFailingSince, leadership, history, probing },
  record,
  config,
  outage,
  now,
}: LimitsInput): NoRemedy | undefined {
  if (record && now - record.lastAt < config.heal.cooldown)
    return waitFor(`the last remedy was tried at ${iso(record.lastAt)}, less than heal.cooldown ago`);
  if (isRecovering(outage, now))
    return waitBriefly('the API server was unreachable a moment ago, and the controller may be recovering');
  // Some controllers work on without their Lease, which only a probe would show.
  if (canBeProbed(probing) && history.probes?.whyNotSent)
    return waitFor(msg`it may still be working, and its last probe could not be sent: ${history.probes.whyNotSent}`);
  const isShort = leadership === 'stalled-leader' && now - (probeFailingSince ?? now) < SHORTEST_STALL;
  return isShort ? waitBriefly('it has been stalled for under five minutes') : undefined;
}

export function checkLimits(input: LimitsInput): NoRemedy | undefined {
  const forbidden = whyForbidden(input);
  if (forbidden) return forbid(forbidden);
  if ((input.record?.attempts ?? 0) >= MOST_ATTEMPTS) return forbid('two remedies have not fixed it');
  return reasonToWait(input);
}

/**
 * True when a new leader has answered a probe or done a leader's work. A controller that cannot be probed, or has never
 * answered a probe, is also cured after leading for `stallAfter` with no unanswered work.
 */
export function isCured(
  { leadership, lease, history, work, probing, hasUnreadInput }: Diagnosis,
  open: OpenRemedy,
  stallAfter: number,
  now: number,
): boolean {
  if (leadership !== 'working' || !lease || isExpired(lease, now)) return false;
  const { leaderSince = 0, sign, probes = NO_PROBES, missedWork } = history;
  const hasWorked = (sign?.stampedAt ?? 0) > Math.max(open.signStampedAt, open.at - CLOCK_SKEW);
  const isProven = leaderSince >= open.at && (provenAt(probes) > open.at - TIMING.status.runTime || hasWorked);
  const answersProbes = canBeProbed(probing) && probes.answeredAt.light !== undefined;
  // A failed read hides both the work that waits and the means to probe, so it never shows a quiet controller.
  const hasNoWork = work === 'none' && !missedWork && !hasUnreadInput;
  const isQuiet = hasNoWork && now - Math.max(leaderSince, open.at) >= stallAfter;
  return isProven || (isQuiet && !answersProbes);
}

/**
 * True when the second remedy has failed too. That remedy gets as long as a stall takes to detect, or `heal.cooldown`
 * if that is shorter.
 */
export function hasGivenUp({ diagnosis, record, config, now }: LimitsInput): boolean {
  const timeout = Math.min(config.heal.cooldown, Math.max(config.status.stallAfter, SHORTEST_STALL));
  const { attempts = 0, lastAt = now } = record ?? {};
  return attempts >= MOST_ATTEMPTS && faultOf(diagnosis) !== undefined && now - lastAt >= timeout;
}
