import type { ClusterConfig } from '../../../config/model.js';
import { objectSubject } from '../../../findings/subject.js';
import type { WriteResult } from '../../../kube/clients.js';
import { isWebhookDown } from '../../../kube/errors.js';
import type { Owner, TargetGroupBinding } from '../../../kube/model.js';
import { finalizersWithout, labelOf } from '../../../kube/model.js';
import type { WritePermit } from '../../../store/gate.js';
import type { UntimedEvent } from '../../run/event-recorder.js';
import { EventRecorder } from '../../run/event-recorder.js';
import type { KubeAccess } from '../../run/platform.js';
import type { Action } from '../../run/run-report.js';
import { blockerFinding, refusalFinding } from '../report/blockers.js';
import type { CleanupRun } from '../run.js';

/** The changes that cleanup makes in a cluster, each with its action, Event and finding. */
export class ClusterChanges {
  private readonly events: EventRecorder;
  /** Failed writes, by kind and namespace. A webhook that is down is slow to fail, so it is not retried in this run. */
  private readonly webhooksDown = new Map<string, WriteResult>();

  constructor(
    private readonly apiServer: KubeAccess,
    private readonly run: CleanupRun,
    private readonly config: ClusterConfig,
  ) {
    this.events = new EventRecorder(run.clock);
  }

  /** Records an Event on each terminating object for every resource deleted and every rule revoked. */
  recordDeletions(permit: WritePermit, objects: Owner[], done: Action[]): Promise<void> {
    const eventsOn = (on: Owner): UntimedEvent[] =>
      done.map(({ type, detail, object }) => ({
        on,
        reason: type === 'deleted' ? 'ResourceDeleted' : 'RuleRevoked',
        message: `Removed ${detail} (${object})`,
      }));
    return this.events.record(this.apiServer.kubeGate.open(permit), objects.flatMap(eventsOn));
  }

  async deleteBinding(
    permit: WritePermit,
    binding: TargetGroupBinding,
    stackId: string,
  ): Promise<WriteResult['result']> {
    if (binding.terminatingSince !== undefined) return 'done';
    const writer = this.apiServer.kubeGate.open(permit);
    const outcome = await writer.deleteBinding(binding);
    if (outcome.result === 'refused') this.run.findings.push(refusalFinding(this.config, binding, outcome, 'delete'));
    if (outcome.result !== 'done') return outcome.result;
    this.run.actions.push({ type: 'deleted-binding', object: labelOf(binding), detail: `generated for ${stackId}` });
    await this.events.record(writer, [
      { on: binding, reason: 'BindingDeleted', message: `Deleted with its stack, ${stackId}` },
    ]);
    return 'done';
  }

  /**
   * Removes one finalizer. Pass `writeJournal` if the removal has no journal entry yet. The entry is written only after
   * a dry run of the patch succeeds, so that a webhook that rejects the patch does not add an entry in every run.
   */
  async removeFinalizer(
    permit: WritePermit,
    object: Owner | TargetGroupBinding,
    finalizer: string,
    writeJournal?: () => Promise<void>,
  ): Promise<WriteResult['result']> {
    const writer = this.apiServer.kubeGate.open(permit);
    const rest = finalizersWithout(object, finalizer);
    const webhookKey = `${object.kind} ${object.namespace}`;
    let outcome =
      this.webhooksDown.get(webhookKey) ?? (writeJournal && (await this.apiServer.kube.dryRunFinalizers(object, rest)));
    if (!outcome || outcome.result === 'done') {
      await writeJournal?.();
      outcome = await writer.setFinalizers(object, rest);
    }
    if (outcome.result === 'refused') {
      if (isWebhookDown(outcome.reason)) this.webhooksDown.set(webhookKey, outcome);
      this.run.findings.push(refusalFinding(this.config, object, outcome));
    }
    if (outcome.result === 'changed') {
      const waitingFor = 'the next run to remove its finalizer';
      const reasons = ['the object changed just before the patch'];
      this.run.findings.push(blockerFinding(objectSubject(object), { transient: true, waitingFor, reasons }));
    }
    if (outcome.result !== 'done') return outcome.result;
    this.run.actions.push({ type: 'removed-finalizer', object: labelOf(object), detail: finalizer });
    await this.events.record(writer, [
      { on: object, reason: 'FinalizerRemoved', message: `Removed the finalizer ${finalizer}` },
    ]);
    return 'done';
  }
}
