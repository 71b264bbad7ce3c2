import { compact, maxBy, omit } from 'es-toolkit';
import { expiredFor, isExpired } from '../../../controllers/leases.js';
import { lightestOf } from '../../../controllers/profiles/probes.js';
import { applyGrant } from '../../../findings/catalogue/advice.js';
import type { BlockedProbeFacts } from '../../../findings/catalogue/controllers.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { KubeWriter } from '../../../kube/clients.js';
import { KubeError } from '../../../kube/errors.js';
import type { Probe } from '../../../kube/model.js';
import { idOf } from '../../../kube/model.js';
import type { PauseWatch } from '../../../store/pauses.js';
import type { Message } from '../../../util/message.js';
import { msg } from '../../../util/message.js';
import { MINUTE, SECOND } from '../../../util/time.js';
import type { ClusterReads } from '../cluster-reads.js';
import { healingKeyOf } from '../healing/plan.js';
import type { HealthCheck } from '../health/check.js';
import type { Diagnosis } from '../health/model.js';
import type { HealthState } from '../health/state.js';
import type { Suspicion } from './plan.js';
import { depthDue } from './plan.js';
import type { ProbeRecord } from './record.js';
import { NO_PROBES, timesFor } from './record.js';
import { removeProbe, sendProbe } from './send.js';
import { canBeProbed, specOf } from './target.js';

export const DOCTOR_SERIAL = 'doctor';

/** How long to leave a probe of `doctor` alone. `doctor` removes its own probes, unless it is interrupted. */
const DOCTOR_TIME = 3 * MINUTE;

/** A controller has up to three probes at a time. More than this shows that they are not being removed. */
const MOST_PROBES = 6;

export interface ProbingContext {
  reads: ClusterReads;
  /** Every probe that this warden has made. */
  probes: Probe[];
  writer: KubeWriter;
  /** When the run began. Used as the send time of every probe. */
  startedAt: number;
}

function suspicionOf(
  { objects, lease, newestWorkSince }: Diagnosis,
  remedyAt: number | undefined,
  now: number,
): Suspicion {
  const doubts = [
    ...objects.map(({ driftingSince, warning }) => (warning ? undefined : driftingSince)),
    isExpired(lease, now) ? now - expiredFor(lease, now) : undefined,
  ];
  return { workSince: maxBy(compact([newestWorkSince, remedyAt]), Number), doubtSince: maxBy(compact(doubts), Number) };
}

/** Sends a controller the probe that is due. Returns the updated record, and the names of the probe objects to keep. */
async function probeOne(
  { reads, probes, writer, startedAt }: ProbingContext,
  diagnosis: Diagnosis,
  remedyAt: number | undefined,
): Promise<{ record?: ProbeRecord; keeps?: string[]; needsNoFinding?: boolean }> {
  const { every } = reads.config.probe;
  const { stallAfter } = reads.config.status;
  const { probing } = diagnosis;
  const before = diagnosis.history.probes ?? NO_PROBES;
  if (every === 'off' || !diagnosis.controller.install) return {};
  if (!canBeProbed(probing)) {
    const { triedAt, answeredAt } = before;
    return {
      record: { triedAt, answeredAt, whyNotSent: probing.whyNot, wasSkipped: true },
      needsNoFinding: probing.needsNoFinding,
    };
  }
  const keeps = lightestOf(probing.specs).isReused ? [probing.manifestFor('light', startedAt).name] : [];
  const depth = depthDue(before, probing, suspicionOf(diagnosis, remedyAt, startedAt), {
    every,
    stallAfter,
    now: startedAt,
  });
  if (!depth) return { record: { ...before, open: undefined }, keeps };

  if (probes.filter(({ name }) => name.startsWith(probing.name)).length >= MOST_PROBES)
    return { record: { ...before, open: undefined, whyNotSent: 'its earlier probes have not been removed' }, keeps };

  const manifest = probing.manifestFor(depth, startedAt);

  const existing = probes.find(({ namespace, name }) => namespace === manifest.namespace && name === manifest.name);
  const sending = sendProbe({ kube: reads.kube, writer }, specOf(probing, depth), manifest, existing).catch(
    (error: unknown): KubeError => {
      // A hanging webhook makes the call time out. Carry on, so that the other controllers still get their probes.
      if (!(error instanceof KubeError) || error.status !== undefined) throw error;
      return error;
    },
  );
  const outcome = await reads.failedCalls.unlessForbidden(sending);
  // A probe that cannot be sent says nothing about the controller, so an earlier failure stands.
  const tried = {
    failed: before.failed,
    answeredAt: before.answeredAt,
    triedAt: { ...before.triedAt, ...timesFor(depth, startedAt) },
  };
  if (outcome instanceof KubeError)
    return {
      record: { ...tried, whyNotSent: `the API server did not reply: ${outcome.message}` },
      keeps,
    };
  if (outcome?.result === 'done') {
    const streak = before.open?.depth === depth ? before.open : undefined;
    const open = {
      depth,
      name: manifest.name,
      sentAt: startedAt,
      since: streak?.since ?? startedAt,
      firstName: streak?.firstName ?? streak?.name,
    };
    return { record: { ...tried, open }, keeps: compact([open.name, open.firstName]) };
  }
  if (outcome && outcome.result !== 'refused') return { record: { ...before, open: undefined }, keeps };
  const whyNotSent = outcome
    ? `the API server rejected the probe: ${outcome.reason}`
    : msg`RBAC does not allow it; ${applyGrant(reads.config)}`;
  return { record: { ...tried, whyNotSent }, keeps, needsNoFinding: !outcome };
}

/**
 * Removes probes, except those that a running `doctor` command may still be waiting for. Returns the reasons with which
 * admission refused.
 */
export async function removeProbes(
  writer: KubeWriter,
  probes: Probe[],
  { failedCalls, clock }: Pick<ClusterReads, 'failedCalls' | 'clock'>,
): Promise<string[]> {
  const isInUseByDoctor = ({ name, createdAt }: Probe): boolean =>
    name.endsWith(`-${DOCTOR_SERIAL}`) && clock.now() - createdAt < DOCTOR_TIME;
  const refusals: string[] = [];
  for (const probe of probes.filter((one) => !isInUseByDoctor(one))) {
    const outcome = await failedCalls.unlessForbidden(removeProbe(writer, probe));
    if (outcome?.result === 'refused') refusals.push(outcome.reason);
  }
  return refusals;
}

/**
 * Sends the probes that are due, records them in the state, and removes the probes that are no longer needed. Returns
 * the finding about what keeps probes from being sent or removed.
 */
export async function probeControllers(
  context: ProbingContext,
  { diagnoses, isComplete }: HealthCheck,
  state: HealthState,
): Promise<Finding[]> {
  const { config } = context.reads;
  const { namespace, every } = config.probe;
  const unsent: BlockedProbeFacts['unsent'] = [];
  const kept: string[] = [];
  for (const diagnosis of diagnoses) {
    const { controller, history } = diagnosis;
    const { open, gaveUp } = state.healing[healingKeyOf(controller)] ?? {};
    const remedyAt = open && !gaveUp ? Math.max(open.at, history.leaderSince ?? 0) : undefined;
    const { record, keeps = [], needsNoFinding } = await probeOne(context, diagnosis, remedyAt);
    // A denial has a finding of its own, and so has a controller with no leader, whose webhook may refuse its probe.
    const { install, profile } = controller;
    if (
      record?.whyNotSent &&
      install?.lease &&
      profile?.probes &&
      !needsNoFinding &&
      diagnosis.leadership !== 'no-leader'
    )
      unsent.push({ install, why: record.whyNotSent });
    state.controllers[controller.key] = { ...history, probes: record };
    kept.push(...keeps.map((name) => `${namespace}/${name}`));
  }
  const done = context.probes.filter((probe) => !kept.includes(idOf(probe)));
  // Skip the removal after a partial check: a controller that was not diagnosed may have a pending probe.
  const [refusal] = isComplete || every === 'off' ? await removeProbes(context.writer, done, context.reads) : [];
  return unsent.length > 0 || refusal ? [findingOf('probes-blocked', { cluster: config, unsent, refusal })] : [];
}

/** Marks every controller's probe as skipped, so that no diagnosis waits for a probe that the pause blocks. */
export function markProbesSkipped({ controllers }: HealthState, whyPaused: Message): void {
  for (const [key, history] of Object.entries(controllers))
    controllers[key] = {
      ...history,
      probes: { ...NO_PROBES, ...history.probes, open: undefined, whyNotSent: whyPaused, wasSkipped: true },
    };
}

/**
 * Undoes `markProbesSkipped` once the pause is over, so that the diagnosis waits for a probe again. Otherwise a controller that
 * would answer a probe could be restarted.
 */
export async function forgetSkippedProbes({ controllers }: HealthState, pause: PauseWatch): Promise<void> {
  for (const [key, { probes, ...history }] of Object.entries(controllers))
    if (probes?.wasSkipped && !(await pause.refresh(SECOND)).why)
      controllers[key] = { ...history, probes: omit(probes, ['whyNotSent', 'wasSkipped']) };
}
