import { stackSubject } from '../../../findings/subject.js';
import { isForbidden, KubeError } from '../../../kube/errors.js';
import type { TargetGroupBinding } from '../../../kube/model.js';
import type { WritePermit } from '../../../store/gate.js';
import type { Action } from '../../run/run-report.js';
import type { ClusterObjects, DeletionBlocker, Stack, StackCandidate } from '../model.js';
import { finalizerOf, loadBalancersOf, resourceIdsOf, terminatingOwnersOf } from '../model.js';
import type { ClusterContext } from '../observe/cluster.js';
import { takeSnapshot } from '../observe/snapshot.js';
import { bindsTo, generatedBindings, isReleasable } from '../ownership/bindings.js';
import type { ExactSnapshot } from '../ownership/snapshot.js';
import { planBindings } from '../plan/bindings.js';
import { tagsById, withDetails } from '../plan/evidence.js';
import type { EvaluatedCandidate, PlanInput } from '../plan/model.js';
import { isOfType } from '../plan/model.js';
import { planAgain } from '../plan/planner.js';
import { blockerFinding } from '../report/blockers.js';
import type { CleanupRun } from '../run.js';
import { deferError } from '../run.js';
import { mayResume, stateOf } from '../state.js';
import type { RunApprovals } from './approvals.js';
import { ClusterChanges } from './cluster-changes.js';
import { removeClusterLeftovers } from './cluster-leftovers.js';
import { deleteStack } from './delete-stack.js';
import type { Deletions } from './deletions.js';
import { releaseBinding, stillExists, whyKeepFinalizer } from './finalizers.js';

/**
 * Carries out decisions. A deletion is: write the journal, read the cluster again, delete in AWS, and at the end of
 * the run prove that the stack is gone and remove its finalizer.
 */
export class Executor {
  /** Not set when the cluster is deleted. */
  private readonly clusterChanges?: ClusterChanges;
  private readonly deletedResourceIds = new Set<string>();
  private readonly releasedBindingUids = new Set<string>();
  /** Stacks with a binding that could not be deleted. The stack's deletion stays open, so that the next run retries. */
  private readonly stacksWithBindingLeft = new Set<string>();
  /** Candidates with nothing left to delete in AWS. `finish` removes their finalizers. */
  private readonly readyForRelease: EvaluatedCandidate[] = [];

  constructor(
    private readonly run: CleanupRun,
    private readonly context: ClusterContext,
    private readonly snapshot: ExactSnapshot,
    private readonly deletions: Deletions,
    private readonly approvals: RunApprovals,
  ) {
    this.clusterChanges = context.apiServer && new ClusterChanges(context.apiServer, run, context.facts.config);
  }

  async carryOut(evaluation: EvaluatedCandidate): Promise<void> {
    this.deletions.cancelIfOutdated(evaluation);
    if (evaluation.decision.step !== 'go' || this.context.cloudGate.isClosed) return;
    if (isOfType(evaluation, 'stack'))
      await this.deferErrors(this.recheckAndDelete(evaluation), evaluation.candidate.id);
    // Nothing is deleted for a member, so it only waits for `finish`.
    else this.readyForRelease.push(evaluation);
  }

  private async recheckAndDelete(planned: EvaluatedCandidate<StackCandidate>): Promise<void> {
    const { id, stack } = planned.candidate;
    const stateBefore = this.run.leased.state;
    const deletion = await this.deletions.begin(planned);
    // The plan may be minutes old. Read the approval and the clusters again, and decide once more.
    await this.approvals.recheck(id);
    const neighbours = await this.context.neighbours.askAgain(stack);
    const objects = await this.context.readObjects();
    // Use the state from before `begin`: a deletion that was only just journalled must not count as resumed.
    const input = { ...this.planInput(this.snapshot), state: stateBefore };
    const evidence = withDetails(planned.evidence, { neighbours });
    const current = planAgain(input, { ...planned, evidence }, objects, this.run.clock.now());
    // If the approval was just withdrawn and the rule now allows the deletion, no notice has been sent yet.
    const lacksNotice = current?.decision.dueAt !== undefined && planned.decision.dueAt === undefined;
    if (
      current?.decision.step !== 'go' ||
      lacksNotice ||
      !isOfType(current, 'stack') ||
      !mayResume(deletion, current.candidate)
    )
      return this.deletions.cancel(id, deletion, 'a cluster or the approval changed just before the deletion');
    await this.deleteResources(current, objects);
  }

  /** Takes a new snapshot as proof of what is gone, and only then removes finalizers. Returns the latest snapshot. */
  async finish(): Promise<ExactSnapshot> {
    if (this.context.cloudGate.isClosed) return this.snapshot;
    const changed = this.readyForRelease.length > 0 || this.deletedResourceIds.size > 0;
    const latest = changed ? await takeSnapshot(this.context, this.run.leased.state) : this.snapshot;
    await this.deferErrors(this.removeBindingFinalizers(latest));
    for (const { candidate: earlier, evidence } of this.readyForRelease) {
      const candidate = latest.candidates.find(({ id }) => id === earlier.id);
      if (!candidate) continue;
      const current = { candidate, evidence: withDetails(evidence, { tags: tagsById(candidate.stack) }) };
      await this.deferErrors(
        candidate.type === 'stack'
          ? this.removeOwnerFinalizers(current, latest)
          : this.removeMemberFinalizer(current, latest),
      );
    }
    await this.deferErrors(removeClusterLeftovers(this.run, this.context, latest));
    const bindings = latest.objects.bindings.filter(({ uid }) => !this.releasedBindingUids.has(uid));
    return { ...latest, objects: { ...latest.objects, bindings } };
  }

  private async deleteResources(
    evaluation: EvaluatedCandidate<StackCandidate>,
    { bindings, owners }: ClusterObjects,
  ): Promise<void> {
    const { candidate, decision } = evaluation;
    const { stack } = candidate;
    const permit = this.permitFor(decision);
    const done: Action[] = [];
    const blocker = await deleteStack({
      candidate,
      owners,
      cluster: this.context.facts,
      reader: this.context.cloud,
      writer: this.context.cloudGate.open(permit),
      otherLoadBalancers: loadBalancersOf(this.snapshot.inventory).filter(
        ({ id }) => !this.deletedResourceIds.has(id) && !resourceIdsOf(stack).includes(id),
      ),
      deleteBindings: () => this.deleteBindings(stack, bindings, permit),
      saveRules: (rules) => this.deletions.saveRules(evaluation, rules),
      onDone: (action) => {
        done.push(action);
        this.run.actions.push(action);
        this.deletedResourceIds.add(action.object);
        this.deletions.noteDeleted(candidate);
      },
    });
    await this.clusterChanges?.recordDeletions(permit, candidate.terminatingOwners, done);
    if (blocker) this.reportBlocker(candidate.id, blocker);
    else this.readyForRelease.push(evaluation);
  }

  /** Requests the deletion of a stack's bindings without waiting. A failure blocks neither the stack nor its owner. */
  private async deleteBindings(stack: Stack, bindings: TargetGroupBinding[], permit: WritePermit): Promise<void> {
    const { cloud, facts } = this.context;
    let generated = generatedBindings(stack, bindings, this.snapshot.inventory.regionTargetGroups, facts.config);
    // List the target groups again: a target group created since the snapshot would look deleted.
    if (generated.some((binding) => !bindsTo(stack, binding)))
      generated = generatedBindings(stack, generated, await cloud.targetGroups(), facts.config);
    try {
      for (const binding of generated) {
        const result = await this.clusterChanges?.deleteBinding(permit, binding, stack.id);
        if (result === 'refused') this.stacksWithBindingLeft.add(stack.id);
      }
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      this.stacksWithBindingLeft.add(stack.id);
      const waitingFor = 'the API server to delete a TargetGroupBinding';
      this.reportBlocker(stack.id, { transient: !isForbidden(error), waitingFor, reasons: [error.message] });
    }
  }

  private async removeOwnerFinalizers(
    earlier: Omit<EvaluatedCandidate, 'decision'>,
    latest: ExactSnapshot,
  ): Promise<void> {
    const { id, stack } = earlier.candidate;
    if (stack.resources.length > 0) return this.reportBlocker(id, stillExists(resourceIdsOf(stack)));
    const { deletion } = stateOf(this.run.leased.state, id);
    const current = this.planAgain(earlier, latest.objects);
    if (current?.decision.step !== 'go' || !deletion || !mayResume(deletion, current.candidate)) return;
    const released = await this.removeFinalizers(current, latest);
    if (released && !this.stacksWithBindingLeft.has(id))
      await this.deletions.finish(current, await this.approvals.drop(id));
  }

  private async removeMemberFinalizer(
    earlier: Omit<EvaluatedCandidate, 'decision'>,
    latest: ExactSnapshot,
  ): Promise<void> {
    const { id } = earlier.candidate;
    await this.approvals.recheck(id);
    const current = this.planAgain(earlier, latest.objects);
    if (current?.decision.step !== 'go' || !isOfType(current, 'member')) return;
    const released = await this.removeFinalizers(current, latest, () => this.deletions.beginRelease(current));
    if (released) await this.deletions.finish(current, await this.approvals.drop(id));
  }

  /** Returns true when the stack's finalizer has been removed from every terminating owner. */
  private async removeFinalizers(
    { candidate, decision }: EvaluatedCandidate,
    latest: ExactSnapshot,
    writeJournal?: () => Promise<void>,
  ): Promise<boolean> {
    const permit = this.permitFor(decision);
    let allRemoved = true;
    for (const object of terminatingOwnersOf(candidate)) {
      const blocker = await whyKeepFinalizer(candidate, object, latest, this.context);
      if (blocker) this.reportBlocker(candidate.id, blocker);
      const result = blocker
        ? 'blocked'
        : await this.clusterChanges?.removeFinalizer(permit, object, finalizerOf(candidate.stack), writeJournal);
      allRemoved &&= result === 'done';
    }
    return allRemoved;
  }

  /** Plans the bindings again on the latest snapshot, since deleting stacks makes more of them releasable. */
  private async removeBindingFinalizers(latest: ExactSnapshot): Promise<void> {
    const { cloud, facts } = this.context;
    const due = planBindings(this.planInput(latest), this.run.clock.now()).filter(({ step }) => step === 'go');
    if (due.length === 0 || !this.clusterChanges) return;
    const dependencies = { run: this.run, approvals: this.approvals, changes: this.clusterChanges };
    // As in deleteBindings: the snapshot's list of target groups is older than its bindings.
    const targetGroups = await cloud.targetGroups();
    for (const decision of due) {
      if (!decision.leavesTargets && !isReleasable(decision.binding, targetGroups, facts.config)) continue;
      if (await this.deferErrors(releaseBinding(decision, this.permitFor(decision), dependencies)))
        this.releasedBindingUids.add(decision.binding.uid);
    }
  }

  /** Returns the input for a plan, with the current state and approvals. */
  planInput(snapshot: ExactSnapshot): PlanInput {
    return { cluster: this.context.facts, snapshot, state: this.run.leased.state, approvals: this.approvals.current };
  }

  private planAgain(
    earlier: Omit<EvaluatedCandidate, 'decision'>,
    objects: ClusterObjects,
  ): EvaluatedCandidate | undefined {
    return planAgain(this.planInput(this.snapshot), earlier, objects, this.run.clock.now());
  }

  private reportBlocker(candidateId: string, blocker: DeletionBlocker): void {
    const { clock, findings, leased } = this.run;
    const startedAt = stateOf(leased.state, candidateId).deletion?.startedAt ?? clock.now();
    findings.push(blockerFinding(stackSubject(candidateId), blocker, clock.now() - startedAt));
  }

  private permitFor({ approved }: { approved: boolean }): WritePermit {
    const { pause, facts } = this.context;
    return { lease: this.run.leased.lease, pause, mode: facts.config.cleanup.mode, approved };
  }

  private deferErrors<T>(work: Promise<T>, candidateId?: string): Promise<T | undefined> {
    return work.catch((error: unknown) => {
      deferError(this.run, error);
      if (candidateId) this.run.outcomes.set(candidateId, 'failed');
      return undefined;
    });
  }
}
