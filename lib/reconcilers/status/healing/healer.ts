import { readLease } from '../../../controllers/leases.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { describeRemedy } from '../../../findings/catalogue/leaders.js';
import type { Subject } from '../../../findings/subject.js';
import type { KubeWriter, WriteResult } from '../../../kube/clients.js';
import { isForbidden } from '../../../kube/errors.js';
import { labelOf } from '../../../kube/model.js';
import type { WriteGate } from '../../../store/gate.js';
import type { JournalEntry, JournalWriter } from '../../../store/journal.js';
import type { LeasedState } from '../../../store/leased-state.js';
import { PausedError, type PauseWatch } from '../../../store/pauses.js';
import type { Change } from '../../../store/table.js';
import { OutOfTimeError } from '../../../util/deadline.js';
import { messageOf } from '../../../util/text.js';
import type { PlannedChange } from '../../run/dry-run.js';
import type { EventRecorder } from '../../run/event-recorder.js';
import type { Action } from '../../run/run-report.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { Diagnosis } from '../health/model.js';
import type { ReportContext } from '../health/report.js';
import { diagnosisFindings } from '../health/report.js';
import type { HealingRecord, HealthState, OpenRemedy } from '../health/state.js';
import { readProbe } from '../probes/observe.js';
import { canBeProbed } from '../probes/target.js';
import type { LeaderFault } from './limits.js';
import { faultOf, hasGivenUp, isCured } from './limits.js';
import { planRemedy, readAndChoose } from './observe.js';
import { healingKeyOf } from './plan.js';
import type { Remedy } from './remedy.js';
import { isRemedy, isSameRemedy, toStored } from './remedy.js';
import { findingsWithHealing } from './report.js';

/** The healer's dependencies, and the collectors for its results. */
export interface HealingContext {
  reads: ClusterReads;
  reportContext: ReportContext;
  leased: LeasedState<HealthState>;
  gate: WriteGate<KubeWriter>;
  pause: PauseWatch;
  events: EventRecorder;
  journal: JournalWriter;
  actions: Action[];
  plannedChanges: PlannedChange[];
}

/**
 * Applies remedies. For each remedy: journal and count the attempt, recheck the controller, act, and record the result.
 */
export class Healer {
  /** Journal entries that record how a remedy ended, to be saved with the state. */
  readonly unsavedChanges: Change[] = [];
  /** The controllers that this run has found cured. */
  readonly cured: Subject[] = [];

  constructor(private readonly context: HealingContext) {}

  /** Returns the controller's findings, with what healing did or would do. */
  async treat(diagnosis: Diagnosis): Promise<Finding[]> {
    const { reads, leased, pause, reportContext } = this.context;
    const key = healingKeyOf(diagnosis.controller);
    this.followUp(key, diagnosis);
    const choice = await planRemedy(reads, diagnosis, leased.state, pause);
    if (choice && isRemedy(choice) && reads.config.heal.mode === 'enforce') await this.apply(key, diagnosis, choice);
    return findingsWithHealing(diagnosis, choice, leased.state.healing[key] ?? {}, reportContext);
  }

  /** Records whether the last remedy has cured the controller, or healing has given up. */
  private followUp(key: string, diagnosis: Diagnosis): void {
    const { config, clock } = this.context.reads;
    const record = this.context.leased.state.healing[key];
    if (!record) return;
    const { lastAt, open } = record;
    // An operator resets the attempt count by taking healing out of enforce mode.
    if (config.heal.mode !== 'enforce') this.setRecord(key, { lastAt, attempts: 0 });
    else if (open && isCured(diagnosis, open, config.status.stallAfter, clock.now())) {
      this.setRecord(key, { lastAt, attempts: 0 });
      this.cured.push({ type: 'controller', name: diagnosis.controller.key });
      this.unsavedChanges.push(...this.entry('healed', key, open, ['the controller works again']));
    } else if (hasGivenUp({ diagnosis, record, config, now: clock.now() }))
      this.setRecord(key, { ...record, gaveUp: true });
  }

  private async apply(key: string, diagnosis: Diagnosis, planned: Remedy): Promise<void> {
    const { reads, leased, reportContext, gate, plannedChanges } = this.context;
    const fault = faultOf(diagnosis);
    if (!fault) return;
    if (gate.isClosed) {
      plannedChanges.push({
        type: 'heal',
        object: labelOf(planned.workload),
        detail: describeRemedy(toStored(planned)),
      });
      return;
    }
    const before = leased.state.healing[key];
    const at = reads.clock.now();
    const open = {
      at,
      verdict: fault,
      remedy: toStored(planned),
      confirmed: false,
      signStampedAt: diagnosis.history.sign?.stampedAt ?? 0,
    };
    const begun = { lastAt: at, attempts: (before?.attempts ?? 0) + 1, open };
    const evidence = diagnosisFindings(diagnosis, reportContext).flatMap((finding) => finding.evidence.map(String));
    // Save the attempt and its journal entry in one transaction under the lease, so the limits hold even if the run
    // crashes next.
    this.setRecord(key, begun);
    await leased.save(this.entry('healing', key, open, evidence)).catch((error: unknown) => {
      this.setRecord(key, before);
      throw error;
    });

    const cancel = (record: HealingRecord | undefined, why: string): void => {
      this.setRecord(key, record);
      this.unsavedChanges.push(...this.entry('cancelled', key, open, [why]));
    };
    const remedy = await this.recheck(diagnosis, fault, planned).catch((error: unknown) => {
      cancel(before, `the controller could not be read just before the remedy: ${messageOf(error)}`);
      throw error;
    });
    if (!remedy) return cancel(before, 'the controller changed just before the remedy');

    const outcome = await this.write(remedy, fault).catch((error: unknown) => {
      // The gate throws these two errors before sending anything. After any other error, the remedy may have been
      // applied.
      if (error instanceof PausedError || error instanceof OutOfTimeError) cancel(before, error.message);
      if (!(error instanceof PausedError)) throw error;
    });
    if (!outcome) return;
    if (outcome.result === 'done') this.setRecord(key, { ...begun, open: { ...open, confirmed: true } });
    // An immediate retry would be refused too, so start the cooldown. Nothing was restarted, so count no attempt.
    else if (outcome.result === 'refused')
      cancel({ attempts: 0, ...before, lastAt: at, refusal: outcome.reason }, outcome.reason);
    else cancel(before, 'the controller changed just before the remedy');
  }

  /** Rereads the Lease, the probe and the pods, and chooses again. Returns undefined unless the remedy is the same. */
  private async recheck(
    { controller, lease: earlier, probing, history: { probes, leaseSighting } }: Diagnosis,
    fault: LeaderFault,
    planned: Remedy,
  ): Promise<Remedy | undefined> {
    const { reads } = this.context;
    const { lease } = await readLease(reads.kube, controller);
    // The holder's clock may be slow, so a Lease is compared with the last read and not with our clock.
    const isUnrenewed = lease?.renewedAt === leaseSighting?.renewedAt;
    const isUnchanged = lease?.holder === earlier?.holder && (isUnrenewed || fault === 'stalled-leader');
    if (!lease || !isUnchanged || !controller.install) return undefined;
    if (probes?.open) {
      const current = canBeProbed(probing)
        ? await reads.kube.probesIn(reads.config.probe.namespace, probing.specs.kind)
        : [];
      const reading = await readProbe(reads.kube, probing, probes, current);
      if (reading !== 'unanswered') return undefined;
    }
    const choice = await readAndChoose(reads, fault, controller.install, lease);
    return isRemedy(choice) && isSameRemedy(choice, planned) ? choice : undefined;
  }

  private async write(remedy: Remedy, fault: LeaderFault): Promise<WriteResult> {
    const { reads, leased, gate, pause, events, actions } = this.context;
    const writer = gate.open({ lease: leased.lease, pause, mode: reads.config.heal.mode, approved: false });
    const { workload } = remedy;
    const writing =
      remedy.type === 'evict' ? writer.evictPod(remedy.pod) : writer.restartDeployment(workload, reads.clock.now());
    const outcome = await writing.catch((error: unknown): WriteResult => {
      if (!isForbidden(error)) throw error;
      return { result: 'refused', reason: error.message };
    });
    if (outcome.result !== 'done') return outcome;
    const [type, reason] =
      remedy.type === 'evict'
        ? (['evicted-pod', 'LeaderEvicted'] as const)
        : (['restarted-deployment', 'Restarted'] as const);
    const applied = toStored(remedy);
    actions.push({ type, object: labelOf(applied.target), detail: `${labelOf(workload)} had the finding ${fault}` });
    const message = `The warden found ${fault}, and asked Kubernetes to ${describeRemedy(applied)}`;
    await events.record(writer, [{ on: { ...workload, apiVersion: 'apps/v1' }, reason, message }]);
    return outcome;
  }

  private setRecord(key: string, record: HealingRecord | undefined): void {
    const { healing } = this.context.leased.state;
    if (record) healing[key] = record;
    else delete healing[key];
  }

  private entry(
    event: JournalEntry['event'],
    name: string,
    { verdict, remedy }: OpenRemedy,
    evidence: string[],
  ): Change[] {
    return this.context.journal.entry({
      event,
      subject: { type: 'workload', name },
      decidedBy: `the rule: ${verdict}`,
      resources: [describeRemedy(remedy)],
      evidence,
    });
  }
}
