import type { Ending, Finding } from '../../../findings/model.js';
import type { Action } from '../../../findings/run-report.js';
import { hasStatus } from '../../../kube/errors.js';
import type { KubeWriter, WriteResult } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import type { WriteGate } from '../../../store/gate.js';
import type { JournalEntry } from '../../../store/journal.js';
import { putJournalEntry } from '../../../store/journal.js';
import type { LeasedState } from '../../../store/leased-state.js';
import { PausedError, type PauseWatch } from '../../../store/pauses.js';
import type { Change } from '../../../store/table.js';
import type { EventRecorder } from '../../event-recorder.js';
import type { Judgement } from '../check.js';
import { isExpired } from '../history.js';
import type { ClusterReads } from '../model.js';
import { readLease } from '../observe.js';
import type { HealingRecord, HealthState } from '../state.js';
import { findingsWithHealing } from './findings.js';
import type { Verdict } from './limits.js';
import { hasGivenUp, isCured, verdictOf } from './limits.js';
import { healingKeyOf, planRemedy, readAndChoose } from './plan.js';
import type { Remedy } from './remedy.js';
import { describeRemedy, isRemedy, targetOf } from './remedy.js';

/** What remedies are applied with, and where their results go. */
export interface HealingContext {
  reads: ClusterReads;
  leased: LeasedState<HealthState>;
  gate: WriteGate<KubeWriter>;
  pause: PauseWatch;
  events: EventRecorder;
  runId: string;
  actions: Action[];
}

/** Applies remedies. Each is: write the journal and the count, look again, act, and note what came of it. */
export class Healer {
  /** Journal entries that say how a remedy ended. They are saved with the state. */
  readonly unsavedChanges: Change[] = [];
  private serial = 0;
  /** The controllers that this run has found cured. */
  private readonly cured: string[] = [];

  constructor(private readonly context: HealingContext) {}

  readonly endingOf = ({ subject: { type, name } }: Finding): Ending | undefined =>
    (type === 'controller' && this.cured.includes(name)) || (type === 'remedy' && this.cured.length > 0)
      ? 'healed'
      : undefined;

  /** Returns the controller's findings, with what healing did or would do. */
  async treat(judgement: Judgement): Promise<Finding[]> {
    const { reads, leased } = this.context;
    const key = healingKeyOf(judgement.controller) ?? '';
    this.followUp(key, judgement);
    const choice = await planRemedy(reads, judgement, leased.state, this.context.pause);
    if (choice && isRemedy(choice) && reads.config.heal.mode === 'enforce') await this.apply(key, judgement, choice);
    return findingsWithHealing(judgement, choice, leased.state.healing[key], reads.config);
  }

  /** Notes a cure, or that there was none. */
  private followUp(key: string, judgement: Judgement): void {
    const { config, clock } = this.context.reads;
    const record = this.context.leased.state.healing[key];
    if (!record) return;
    const { lastAt, open } = record;
    // Taking healing out of enforce mode is how a person lets it start afresh.
    if (config.heal.mode !== 'enforce') this.setRecord(key, { lastAt, attempts: 0 });
    else if (open && isCured(judgement, open, config.status.stallAfter, clock.now())) {
      this.setRecord(key, { lastAt, attempts: 0 });
      this.cured.push(judgement.controller.key);
      this.unsavedChanges.push(...this.entry('healed', key, open, ['the controller works again']));
    } else if (hasGivenUp({ judgement, record, config, now: clock.now() }))
      this.setRecord(key, { ...record, gaveUp: true });
  }

  private async apply(key: string, judgement: Judgement, planned: Remedy): Promise<void> {
    const { reads, leased } = this.context;
    const verdict = verdictOf(judgement);
    if (!verdict) return;
    const before = leased.state.healing[key];
    const at = reads.clock.now();
    const open = {
      at,
      verdict,
      remedy: describeRemedy(planned),
      confirmed: false,
      hadWork: judgement.hasWork === true,
      signStampedAt: judgement.history.sign?.stampedAt ?? 0,
    };
    const begun = { lastAt: at, attempts: (before?.attempts ?? 0) + 1, open };
    const evidence = judgement.findings?.find(({ kind }) => kind === verdict)?.evidence ?? [];
    // One transaction under the lease, so the limits hold whatever happens next.
    this.setRecord(key, begun);
    await leased.save(this.entry('healing', key, open, evidence)).catch((error: unknown) => {
      this.setRecord(key, before);
      throw error;
    });

    const remedy = await this.lookAgain(judgement, verdict, planned);
    const outcome: WriteResult = remedy ? await this.write(remedy, verdict) : { result: 'changed' };
    if (outcome.result === 'done') return this.setRecord(key, { ...begun, open: { ...open, confirmed: true } });
    // A refusal would come again, so it starts the cooldown. It restarted nothing, so it is no attempt.
    const refusal = outcome.result === 'refused' ? outcome.reason : undefined;
    this.setRecord(key, refusal ? { attempts: 0, ...before, lastAt: at, refusal } : before);
    this.unsavedChanges.push(
      ...this.entry('cancelled', key, open, [
        refusal ?? this.context.pause.why ?? 'the controller changed just before the remedy',
      ]),
    );
  }

  /** The same remedy, chosen from the Lease and the pods as they are now. Undefined if that would be another, or none. */
  private async lookAgain(
    { controller, reading }: Judgement,
    verdict: Verdict,
    planned: Remedy,
  ): Promise<Remedy | undefined> {
    const { reads } = this.context;
    const { lease } = await readLease(reads.kube, controller);
    const isUnchanged =
      lease?.holder === reading.lease?.holder && isExpired(lease, reads.clock.now()) === (verdict === 'no-leader');
    if (!lease || !isUnchanged || !controller.install) return undefined;
    const choice = await readAndChoose(reads, verdict, controller.install, lease);
    return isRemedy(choice) && describeRemedy(choice) === describeRemedy(planned) ? choice : undefined;
  }

  private async write(remedy: Remedy, verdict: Verdict): Promise<WriteResult> {
    const { reads, leased, gate, pause, events, actions } = this.context;
    const writer = gate.open({ lease: leased.lease, pause, mode: reads.config.heal.mode, approved: false });
    const { workload } = remedy;
    const outcome = await (remedy.type === 'evict'
      ? writer.evictPod(remedy.pod)
      : writer.restartDeployment(workload, reads.clock.now())
    ).catch((error: unknown): WriteResult => {
      if (error instanceof PausedError) return { result: 'changed' };
      if (!hasStatus(error, 403)) throw error;
      return { result: 'refused', reason: error.message };
    });
    if (outcome.result !== 'done') return outcome;
    const [type, reason] =
      remedy.type === 'evict'
        ? (['evicted-pod', 'LeaderEvicted'] as const)
        : (['restarted-deployment', 'Restarted'] as const);
    actions.push({ type, object: targetOf(remedy), detail: `${labelOf(workload)} had the finding ${verdict}` });
    const message = `The controller had the finding ${verdict}, so the warden had Kubernetes ${describeRemedy(remedy)}`;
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
    key: string,
    { verdict, remedy }: NonNullable<HealingRecord['open']>,
    evidence: string[],
  ): Change[] {
    const {
      reads: { config, clock },
      runId: run,
    } = this.context;
    const fields = {
      cluster: config.id,
      run,
      event,
      stack: key,
      decidedBy: `the rule: ${verdict}`,
      resources: [remedy],
      evidence,
    };
    return putJournalEntry(config.arn, fields, clock.now(), this.serial++);
  }
}
