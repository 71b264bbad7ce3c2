import { KubeError } from '../../../kube/errors.js';
import type { Binding } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import type { Gate } from '../../../store/gate.js';
import { gateFor } from '../../../store/gate.js';
import { describeObstacle } from '../findings/candidates.js';
import type { Case } from '../model.js';
import { finalizerOf, resourceIdsOf } from '../model.js';
import type { Survey } from '../observe/snapshot.js';
import { survey } from '../observe/snapshot.js';
import { BINDING_FINALIZER, bindsTo, generatedBindings, releasableBindings } from '../ownership/bindings.js';
import { planReleases } from '../plan/bindings.js';
import type { Judgement, Review } from '../plan/planner.js';
import type { Deletion } from '../state.js';
import { mayResume } from '../state.js';
import { ClusterWriter } from './cluster-changes.js';
import type { Obstacle } from './delete-stack.js';
import { tearDown } from './delete-stack.js';
import { whyNotGone } from './finalizers.js';
import type { Bookkeeper } from './journal.js';
import { isolate, type Run } from './run.js';

/** Carries out what the planner decided: journal, re-read, delete, prove, release. */
export class Applier {
  private readonly writer?: ClusterWriter;
  private readonly deleted = new Set<string>();
  private readonly released = new Set<Binding>();
  /** Cases with a binding that could not be asked to go. They stay open, so that the next run asks again. */
  private readonly unasked = new Set<string>();
  /** Cases that need only the proof and their finalizers removed. */
  private readonly cleared: Judgement[] = [];

  constructor(
    private readonly review: Review,
    private readonly run: Run,
    private readonly books: Bookkeeper,
  ) {
    this.writer = review.site.kube && new ClusterWriter(review.site.kube, run);
  }

  async carryOut(judgement: Judgement): Promise<void> {
    const { site } = this.review;
    const { subject } = judgement;
    if (subject.situation === 'leaving') return void this.cleared.push(judgement);

    const deletion = await this.books.begin(judgement);
    await this.books.checkApproval(subject.id);
    const objects = await site.readObjects();
    const again = this.review.rejudge(judgement, objects);
    if (again?.decision.step !== 'go' || !mayResume(deletion, again.subject)) {
      return this.books.cancel(subject.id, deletion, 'the cluster or the approval changed just before the deletion');
    }
    await isolate(this.run, this.deleteStack(again, objects.bindings));
  }

  /** Proves the cleared stacks gone with a new survey, and only then removes finalizers. Returns the latest survey. */
  async finish(): Promise<Survey> {
    const { site, memory } = this.review;
    const fresh = this.cleared.length > 0 || this.deleted.size > 0 ? await survey(site, memory) : this.review.survey;
    await isolate(this.run, this.releaseBindings(fresh));
    for (const judgement of this.cleared) {
      const subject = fresh.cases.find(({ id }) => id === judgement.subject.id);
      if (!subject) continue;
      const latest = { ...judgement, subject, inspection: { ...judgement.inspection, parts: subject.stack.parts } };
      const deletion = memory.deletions[subject.id];
      await isolate(
        this.run,
        deletion ? this.releaseOwners(latest, deletion, fresh) : this.releaseMember(latest, fresh),
      );
    }
    const bindings = fresh.objects.bindings.filter((binding) => !this.released.has(binding));
    return { ...fresh, objects: { ...fresh.objects, bindings } };
  }

  private async deleteStack(judgement: Judgement, bindings: Binding[]): Promise<void> {
    const { site } = this.review;
    const { subject, decision } = judgement;
    const { stack } = subject;
    const gate = this.gate(decision.approved);
    const firstAction = this.run.actions.length;
    const obstacle = await tearDown({
      cloud: site.cloud,
      gate,
      stack,
      vpcId: site.vpcId,
      clusterTag: site.config.clusterTag,
      otherBalancers: this.review.survey.inventory.parts.flatMap(({ id, loadBalancer }) =>
        loadBalancer && !this.deleted.has(id) && !resourceIdsOf(stack).includes(id) ? [loadBalancer] : [],
      ),
      deleteBindings: () => this.deleteBindings(subject, bindings, gate),
      done: (action) => {
        this.deleted.add(action.object);
        this.run.actions.push(action);
      },
    });
    await this.writer?.tell(
      gate,
      subject.terminating,
      this.run.actions.slice(firstAction).filter(({ type }) => type !== 'deleted-binding'),
    );
    if (obstacle) this.report(subject, obstacle);
    else this.cleared.push(judgement);
  }

  /** Bindings are asked to go and never waited for, so a failure here holds up neither the stack nor its owner. */
  private async deleteBindings(subject: Case, bindings: Binding[], gate: Gate): Promise<void> {
    const { site } = this.review;
    const { stack } = subject;
    let going = generatedBindings(stack, bindings, this.review.survey.inventory.targetGroups ?? [], site.config);
    // A target group that is newer than the inventory looks gone. Only a list that is newer than the binding can tell.
    if (going.some((binding) => !bindsTo(stack, binding)))
      going = generatedBindings(stack, going, await site.cloud.targetGroups(), site.config);
    try {
      for (const binding of going)
        if (!(await this.writer?.deleteBinding(gate, binding, subject.id))) this.unasked.add(subject.id);
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      this.unasked.add(subject.id);
      this.report(subject, { passing: error.status !== 403, reasons: [error.message] });
    }
  }

  private async releaseOwners(latest: Judgement, deletion: Deletion, fresh: Survey): Promise<void> {
    const { subject } = latest;
    const left = resourceIdsOf(subject.stack);
    if (left.length > 0)
      return this.report(subject, { passing: true, reasons: left.map((id) => `${id} still exists`) });
    const judgement = this.review.rejudge(latest, fresh.objects);
    if (judgement?.decision.step !== 'go' || !mayResume(deletion, subject)) return;
    const released = await this.removeFinalizers(judgement, fresh);
    if (released && !this.unasked.has(subject.id)) await this.books.close(judgement);
  }

  /** Nothing was deleted for a member, so its journal entry comes now. */
  private async releaseMember(latest: Judgement, fresh: Survey): Promise<void> {
    await this.books.checkApproval(latest.subject.id);
    const judgement = this.review.rejudge(latest, fresh.objects);
    if (judgement?.decision.step !== 'go' || judgement.subject.situation !== 'leaving') return;
    if (await this.removeFinalizers(judgement, fresh, () => this.books.noteRelease(judgement)))
      await this.books.close(judgement);
  }

  /** Returns whether every object that waited is free of the stack's finalizer. */
  private async removeFinalizers(
    { subject, decision }: Judgement,
    fresh: Survey,
    journal?: () => Promise<void>,
  ): Promise<boolean> {
    const gate = this.gate(decision.approved);
    let freed = 0;
    for (const object of subject.terminating) {
      const obstacle = whyNotGone(subject, object, fresh, this.review.site.config.clusterTag);
      if (obstacle) this.report(subject, obstacle);
      else if ((await this.writer?.removeFinalizer(gate, object, finalizerOf(subject.stack), journal)) === 'done')
        freed++;
    }
    return freed === subject.terminating.length;
  }

  private async releaseBindings(fresh: Survey): Promise<void> {
    const { site, memory } = this.review;
    const due = planReleases(fresh, site, memory, this.run.clock.now()).filter(({ step }) => step === 'go');
    if (due.length === 0) return;
    // As in deleteBindings: the survey's list is older than the bindings.
    const confirmed = releasableBindings(
      due.map(({ binding }) => binding),
      await site.cloud.targetGroups(),
      site.config,
    );
    for (const { binding, approved } of due.filter((release) => confirmed.includes(release.binding))) {
      const result = await this.writer?.removeFinalizer(this.gate(approved), binding, BINDING_FINALIZER);
      if (result === 'done') this.released.add(binding);
      if (result === 'changed')
        this.run.observations.push(
          describeObstacle(labelOf(binding), { passing: true, reasons: ['it changed just before the patch'] }, 0),
        );
    }
  }

  private report(subject: Case, obstacle: Obstacle): void {
    const now = this.run.clock.now();
    this.run.observations.push(
      describeObstacle(subject.id, obstacle, now - (this.review.memory.deletions[subject.id]?.startedAt ?? now)),
    );
  }

  private gate(approved: boolean): Gate {
    return gateFor(this.run.slot.lease, this.review.site.config.cleanup.mode, approved);
  }
}
