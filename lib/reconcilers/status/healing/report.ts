import { compact } from 'es-toolkit';
import type { HealConfig } from '../../../config/model.js';
import type { Finding, Subject } from '../../../findings/model.js';
import { kubectlFor } from '../../../kube/kubectl.js';
import { iso, MINUTE } from '../../../util/time.js';
import { restartAdvice } from '../health/advice.js';
import type { Diagnosis } from '../health/model.js';
import type { Wording } from '../health/report.js';
import { describeDiagnosis } from '../health/report.js';
import type { HealingRecord, OpenRemedy } from '../health/state.js';
import type { NoRemedy } from './limits.js';
import type { Remedy } from './remedy.js';
import { describeRemedy, isRemedy, toStored } from './remedy.js';

function describeChoice(choice: Remedy | NoRemedy, { mode }: HealConfig): string {
  if (!isRemedy(choice)) return `no remedy${choice.type === 'wait' ? ' yet' : ''}: ${choice.why}`;
  return `remedy: ${describeRemedy(toStored(choice))}${mode === 'enforce' ? '' : ', once heal.mode is enforce'}`;
}

/** For a new pod to start and lead, on top of the time that it takes to show that it works. */
const HANDOVER_TIME = 3 * MINUTE;

/** After this long, a remedy that is still to come excuses no page. */
const LONGEST_PENDING = 12 * MINUTE;

const describeOpenRemedy = ({ remedy, confirmed, at }: OpenRemedy): string =>
  confirmed
    ? `the warden asked Kubernetes to ${describeRemedy(remedy)} at ${iso(at)}`
    : `the warden asked Kubernetes to ${describeRemedy(remedy)} at ${iso(at)} and got no answer, which counts as done`;

/** While the warden is about to fix it, or its first remedy still has time, a finding needs no person. */
function healingFieldsOf(
  { probeFailingSince, lease }: Diagnosis,
  choice: Remedy | NoRemedy | undefined,
  { open, attempts = 0, refusal }: Partial<HealingRecord>,
  { config: { heal, status }, now }: Wording,
): Partial<Finding> {
  if (open) {
    const isHopeful = attempts === 1 && now - open.at < Math.max(status.stallAfter, 5 * MINUTE) + HANDOVER_TIME;
    const next = 'No action is needed. This closes when the controller works again, and pages if it does not.';
    return { remedyAt: iso(open.at), ...(isHopeful && { expected: true, next }) };
  }
  const isComing = heal.mode === 'enforce' && !refusal && choice && (isRemedy(choice) || choice.isBrief);
  return isComing && now - (probeFailingSince ?? lease?.renewedAt ?? 0) < LONGEST_PENDING
    ? { expected: true, remedyPending: true, next: 'No action is needed. The warden is about to restart it.' }
    : {};
}

/** A diagnosis's findings, with what healing did or would do. The finding that led to a remedy stays open until the cure. */
export function findingsWithHealing(
  diagnosis: Diagnosis,
  choice: Remedy | NoRemedy | undefined,
  record: HealingRecord | undefined,
  wording: Wording,
): Finding[] {
  const { controller, leadership, lease } = diagnosis;
  const { open, gaveUp, refusal } = record ?? {};
  const subject: Subject = { type: 'controller', name: controller.key };
  const restart = restartAdvice(kubectlFor(wording.config), { controller, lease });
  const next = `Read the controller's log for what stops its new leader. Once that is fixed, ${restart}`;
  const findings = describeDiagnosis(diagnosis, wording);
  if (open && leadership !== 'unknown' && findings.every(({ kind }) => kind !== open.verdict))
    findings.push({
      kind: open.verdict,
      subject,
      summary: 'The controller has had a remedy, and has yet to show that it works.',
      evidence: [],
      next,
    });

  const notes = compact([
    open && describeOpenRemedy(open),
    choice && !(open && isRemedy(choice)) && describeChoice(choice, wording.config.heal),
    refusal && `the last remedy was refused: ${refusal}`,
  ]);
  const fields = healingFieldsOf(diagnosis, choice, record ?? {}, wording);
  const withHealing = (finding: Finding): Finding =>
    finding.kind === leadership || finding.kind === open?.verdict
      ? { ...finding, ...fields, evidence: [...finding.evidence, ...notes] }
      : finding;
  const summary = 'Two remedies did not cure the controller, so the warden tries no more.';
  const givenUp: Finding[] =
    open && gaveUp ? [{ kind: 'healing-gave-up', subject, summary, evidence: [describeOpenRemedy(open)], next }] : [];
  return [...findings.map(withHealing), ...givenUp];
}
