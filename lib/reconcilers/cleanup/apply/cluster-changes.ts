import type { Action } from '../../../findings/run-report.js';
import { isWebhookDown } from '../../../kube/errors.js';
import { EventRecorder } from '../../../kube/events.js';
import type { Binding, Kube, Owner, WriteResult } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import type { Gate } from '../../../store/gate.js';
import { describeRefusal } from '../findings/candidates.js';
import type { Run } from './run.js';

/** What cleanup writes to a cluster, each with its Event. */
export class ClusterWriter {
  private readonly events: EventRecorder;
  /** A webhook that is down fails slowly, and for its neighbours too, so it is not asked again in this run. */
  private readonly webhooksDown = new Map<string, WriteResult>();

  constructor(
    private readonly kube: Kube,
    private readonly run: Run,
  ) {
    this.events = new EventRecorder(kube, run.clock);
  }

  tell(gate: Gate, objects: Owner[], done: Action[]): Promise<void> {
    const eventsOn = (on: Owner): Parameters<EventRecorder['record']>[1] =>
      done.map(({ type, detail, object }) => ({
        on,
        reason: type === 'deleted' ? 'ResourceDeleted' : 'RuleRevoked',
        message: `Removed ${detail} (${object})`,
      }));
    return this.events.record(gate, objects.flatMap(eventsOn));
  }

  /** Returns false when it was refused. */
  async deleteBinding(gate: Gate, binding: Binding, stackId: string): Promise<boolean> {
    if (binding.deletedAt !== undefined) return true;
    const outcome = await gate(() => this.kube.deleteBinding(binding));
    if (outcome.result === 'refused') this.run.observations.push(describeRefusal(binding, outcome, 'its deletion'));
    if (outcome.result !== 'done') return outcome.result === 'changed';
    this.run.actions.push({ type: 'deleted-binding', object: labelOf(binding), detail: `generated for ${stackId}` });
    await this.events.record(gate, [
      { on: binding, reason: 'BindingDeleted', message: `Deleted with its stack, ${stackId}` },
    ]);
    return true;
  }

  /** `journal` is called first, but only once a dry run shows that the patch can pass. */
  async removeFinalizer(
    gate: Gate,
    object: Owner | Binding,
    finalizer: string,
    journal?: () => Promise<void>,
  ): Promise<WriteResult['result']> {
    const rest = object.finalizers.filter((held) => held !== finalizer);
    const neighbours = `${object.kind} ${object.namespace}`;
    let outcome =
      this.webhooksDown.get(neighbours) ??
      (journal && (await gate(() => this.kube.setFinalizers(object, rest, { dryRun: true }))));
    if (!outcome || outcome.result === 'done') {
      await journal?.();
      outcome = await gate(() => this.kube.setFinalizers(object, rest));
    }
    if (outcome.result === 'refused') {
      if (isWebhookDown(outcome.reason)) this.webhooksDown.set(neighbours, outcome);
      this.run.observations.push(describeRefusal(object, outcome));
    }
    if (outcome.result !== 'done') return outcome.result;
    this.run.actions.push({ type: 'removed-finalizer', object: labelOf(object), detail: finalizer });
    await this.events.record(gate, [
      { on: object, reason: 'FinalizerRemoved', message: `Removed the finalizer ${finalizer}` },
    ]);
    return 'done';
  }
}
