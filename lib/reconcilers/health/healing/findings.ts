import type { ClusterConfig, HealConfig } from '../../../config/model.js';
import { describeScope } from '../../../controllers/scope.js';
import type { Finding, Subject } from '../../../findings/model.js';
import { kubectlFor } from '../../../kube/kubectl.js';
import { present } from '../../../util/collections.js';
import { iso } from '../../../util/time.js';
import { restartAdvice } from '../advice.js';
import type { Judgement } from '../check.js';
import type { HealingRecord } from '../state.js';
import type { NoRemedy } from './limits.js';
import { verdictOf } from './limits.js';
import { healingKeyOf } from './plan.js';
import type { Remedy } from './remedy.js';
import { describeRemedy, isRemedy } from './remedy.js';

function describeChoice(choice: Remedy | NoRemedy, { mode }: HealConfig): string {
  if (!isRemedy(choice)) return `no remedy${choice.type === 'wait' ? ' yet' : ''}: ${choice.why}`;
  return `remedy: ${describeRemedy(choice)}${mode === 'enforce' ? '' : ', once heal.mode is enforce'}`;
}

function describeOpenRemedy(key: string, record: HealingRecord, subject: Subject): Finding[] {
  const { open, attempts } = record;
  if (!open) return [];
  return [
    {
      kind: 'remedy-applied',
      // Each remedy is a finding of its own, so that each is announced.
      subject: { type: 'remedy', name: `remedy for ${key} at ${iso(open.at)}` },
      summary: open.confirmed
        ? `The warden had Kubernetes ${open.remedy}.`
        : `The warden set out to ${open.remedy}, and got no answer. It counts as done.`,
      evidence: [
        `${describeScope(subject.name)} had the finding ${open.verdict}`,
        `it is remedy ${attempts} of at most 2`,
      ],
      next: 'No action is needed. This closes when the controller works again.',
    },
  ];
}

/** A judgement's findings, with what healing did or would do. The finding that led to a remedy stays open until the cure. */
export function findingsWithHealing(
  judgement: Judgement,
  choice: Remedy | NoRemedy | undefined,
  record: HealingRecord | undefined,
  config: ClusterConfig,
): Finding[] {
  const { controller, findings: diagnosed, reading } = judgement;
  const subject: Subject = { type: 'controller', name: controller.key };
  const verdict = verdictOf(judgement);
  const notes = present([
    choice && describeChoice(choice, config.heal),
    record?.refusal && `the last remedy was refused: ${record.refusal}`,
  ]);
  const findings = (diagnosed ?? []).map((finding) =>
    finding.kind === verdict ? { ...finding, evidence: [...finding.evidence, ...notes] } : finding,
  );
  if (!record?.open) return findings;

  const { open, gaveUp } = record;
  const remedied = `the warden set out to ${open.remedy} at ${iso(open.at)}`;
  if (diagnosed && verdict !== open.verdict)
    findings.push({
      kind: open.verdict,
      subject,
      summary: 'The controller has had a remedy, and has yet to show that it works.',
      evidence: [remedied],
      next: 'No action is needed yet. This closes when it does its work, or has had a leader for stallAfter with none left.',
    });
  if (gaveUp)
    findings.push({
      kind: 'healing-gave-up',
      subject,
      summary: 'Two remedies did not cure the controller, so the warden tries no more.',
      evidence: [remedied],
      next: `Read the controller's log for what stops each new leader. Once that is mended, ${restartAdvice(kubectlFor(config), { controller, lease: reading.lease })}`,
    });
  return [...findings, ...describeOpenRemedy(healingKeyOf(controller) ?? '', record, subject)];
}
