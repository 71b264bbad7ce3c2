import { compact } from 'es-toolkit';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { HealingFacts } from '../../../findings/catalogue/leaders.js';
import { MINUTE } from '../../../util/time.js';
import type { Diagnosis } from '../health/model.js';
import type { ReportContext } from '../health/report.js';
import { diagnosisFindings, leaderFactsOf } from '../health/report.js';
import type { HealingRecord } from '../health/state.js';
import type { NoRemedy } from './limits.js';
import type { Remedy } from './remedy.js';
import { isRemedy, toStored } from './remedy.js';

/** Time for a new pod to start and become leader, on top of the time needed to show that it works. */
const HANDOVER_TIME = 3 * MINUTE;

/** After this long, a pending remedy no longer suppresses the page. */
const LONGEST_PENDING = 12 * MINUTE;

/**
 * Returns the reason not to page, if any: the warden is about to restart the controller, or the first remedy still has
 * time to work.
 */
function outlookOf(
  { probeFailingSince, lease }: Diagnosis,
  choice: Remedy | NoRemedy | undefined,
  { open, attempts = 0, refusal }: Partial<HealingRecord>,
  { config: { heal, status }, now }: ReportContext,
): HealingFacts['outlook'] {
  if (open) {
    const hasTime = attempts === 1 && now - open.at < Math.max(status.stallAfter, 5 * MINUTE) + HANDOVER_TIME;
    return hasTime ? 'awaiting-cure' : undefined;
  }
  const isRemedyPending = heal.mode === 'enforce' && !refusal && choice && (isRemedy(choice) || choice.isBrief);
  return isRemedyPending && now - (probeFailingSince ?? lease?.renewedAt ?? 0) < LONGEST_PENDING
    ? 'remedy-pending'
    : undefined;
}

/**
 * Returns a diagnosis's findings, with what healing did or would do. The finding that led to a remedy stays open until
 * the controller is cured.
 */
export function findingsWithHealing(
  diagnosis: Diagnosis,
  choice: Remedy | NoRemedy | undefined,
  record: Partial<HealingRecord>,
  context: ReportContext,
): Finding[] {
  const { leadership } = diagnosis;
  const { open, gaveUp, refusal } = record;
  const unapplied = choice && isRemedy(choice) && !open ? toStored(choice) : undefined;
  const healing: HealingFacts = {
    applied: open,
    choice: choice && !isRemedy(choice) ? choice : unapplied,
    refusal,
    outlook: outlookOf(diagnosis, choice, record, context),
  };
  // A controller that works without its Lease gets no remedy, so mention healing only after an earlier `no-leader`
  // remedy.
  const mentionsHealing = leadership !== 'works-without-lease' || open?.verdict === 'no-leader';
  const findings = diagnosisFindings(diagnosis, context, mentionsHealing ? healing : undefined);
  const facts = leaderFactsOf(diagnosis, context);
  const isUnproven = open && leadership !== 'unknown' && findings.every(({ kind }) => kind !== open.verdict);
  return compact([
    ...findings,
    isUnproven && findingOf(open.verdict, { ...facts, healing, isUnproven: true }),
    open && gaveUp && findingOf('healing-gave-up', { ...facts, applied: open }),
  ]);
}
