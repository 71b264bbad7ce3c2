import type { ResourceBackup } from '../../../aws/backup.js';
import { BACKUP_VERSION } from '../../../aws/backup.js';
import type { SecurityRule } from '../../../aws/model.js';
import { estimateMonthlyCost } from '../../../aws/prices.js';
import { describeHolds, describePointers, describeStack } from '../../../findings/catalogue/stacks.js';
import type { NewEntry } from '../../../store/journal.js';
import { aboutStack } from '../../../store/journal.js';
import type { Change } from '../../../store/table.js';
import { indexBy } from '../../../util/collections.js';
import { iso } from '../../../util/time.js';
import type { Candidate, LeavingMember, StackCandidate } from '../model.js';
import { claimKeysOf, describeClaim, describePointer, loadBalancersOf, resourceIdsOf, situationOf } from '../model.js';
import { toRevoked } from '../observe/backup.js';
import type { GroupRule } from '../ownership/security-group-rules.js';
import type { Decision } from '../plan/decide.js';
import type { EvaluatedCandidate } from '../plan/model.js';
import { stackFactsOf } from '../report/candidates.js';
import type { CleanupRun } from '../run.js';
import type { CleanupState, Deletion } from '../state.js';
import { isUntouched, stateOf, withCandidate, withoutCandidate } from '../state.js';

function backupOf({ candidate, evidence: { details } }: EvaluatedCandidate): ResourceBackup[] {
  if (!details.backup) throw new Error(`the deletion of ${candidate.id} was about to begin without a backup`);
  return details.backup.map((resource) => ({ ...resource, tags: details.tags?.[resource.id] ?? resource.tags }));
}

/** Stores the DNS pointers with the deletion: once the load balancer is gone, nothing else remembers its DNS name. */
function withPointersOf(state: CleanupState, { candidate, evidence }: EvaluatedCandidate): CleanupState {
  // Skip indirect pointers: they stop dangling when the record that they go through is fixed.
  const found = (evidence.details.dnsPointers?.found ?? []).filter(({ via }) => !via);
  const others = state.watchedPointers.filter(({ pointer }) => !found.some(({ target }) => target === pointer.target));
  return { ...state, watchedPointers: [...others, ...found.map((pointer) => ({ stack: candidate.id, pointer }))] };
}

const ruleKeyOf = ({ groupId, rule }: { groupId: string; rule: SecurityRule }): string =>
  [groupId, rule.direction, rule.protocol, rule.fromPort, rule.toPort, rule.peer].join(' ');

const isByApproval = (decision: Decision): boolean => decision.approved && !decision.bySweep;

/** Records which deletions a run begins, cancels and finishes, in the state and in the journal. */
export class Deletions {
  constructor(private readonly run: CleanupRun) {}

  /**
   * Begins or resumes a deletion. A deletion has begun only once its journal entry is stored; resuming adds no entry.
   */
  async begin(evaluation: EvaluatedCandidate<StackCandidate>): Promise<Deletion> {
    const { candidate, decision } = evaluation;
    const { leased, clock } = this.run;
    const before = leased.state;
    const resumed = stateOf(before, candidate.id).deletion;
    const extent = resumed ?? {
      startedAt: clock.now(),
      resources: resourceIdsOf(candidate.stack),
      claims: claimKeysOf(candidate),
      savedRules: backupOf(evaluation).flatMap(({ revokedRules = [] }) => revokedRules.map(ruleKeyOf)),
    };
    const deletion = {
      ...extent,
      decidedBy: decision.why,
      reason: decision.reason,
      approved: isByApproval(decision),
      byRule: decision.approved ? undefined : (true as const),
    };
    const entry = resumed
      ? []
      : this.entryFor(evaluation, {
          at: extent.startedAt,
          event: 'deleting',
          resources: extent.resources,
          backup: { version: BACKUP_VERSION, resources: backupOf(evaluation) },
        });
    leased.state = withCandidate(withPointersOf(before, evaluation), candidate.id, { deletion });
    try {
      await leased.save(entry);
    } catch (error) {
      if (!resumed) leased.state = before;
      throw error;
    }
    return deletion;
  }

  /** Writes a backup to the journal for each rule that the deletion has not saved yet. */
  async saveRules(evaluation: EvaluatedCandidate, rules: GroupRule[]): Promise<void> {
    const { leased } = this.run;
    const { id } = evaluation.candidate;
    const { deletion } = stateOf(leased.state, id);
    const unsaved = toRevoked(rules).filter((rule) => !deletion?.savedRules.includes(ruleKeyOf(rule)));
    if (!deletion || unsaved.length === 0) return;
    const resources = [...indexBy(unsaved, ({ groupId }) => [groupId])].map(([groupId, revokedRules]) => ({
      id: groupId,
      revokedRules,
      missing: [],
    }));
    await leased.save(
      this.entryFor(evaluation, { event: 'revoking', resources: [], backup: { version: BACKUP_VERSION, resources } }),
    );
    leased.state = withCandidate(leased.state, id, {
      deletion: { ...deletion, savedRules: [...deletion.savedRules, ...unsaved.map(ruleKeyOf)] },
    });
  }

  /** Records that part of a stack is gone. Subscribers are notified once per deletion. */
  noteDeleted({ id, stack }: Candidate): void {
    const { leased, endings } = this.run;
    const { deletion } = stateOf(leased.state, id);
    endings.set(id, deletion?.resources.length ? 'deleted' : 'released');
    if (!deletion?.resources.length || deletion.announced) return;
    const { decidedBy, resources, startedAt } = deletion;
    leased.findings.noteDeletion({
      stack: id,
      at: iso(startedAt),
      decidedBy,
      resources: resources.slice(0, 20),
      monthlyCost: estimateMonthlyCost(loadBalancersOf(stack)),
    });
    leased.state = withCandidate(leased.state, id, { deletion: { ...deletion, announced: true } });
  }

  cancel(id: string, { decidedBy, resources }: Deletion, why: string): void {
    const { leased, journal, unsavedChanges } = this.run;
    leased.state = withCandidate(leased.state, id, { deletion: undefined });
    unsavedChanges.push(
      ...journal.entry({ event: 'cancelled', subject: aboutStack(id), decidedBy, resources, evidence: [why] }),
    );
  }

  /**
   * Cancels a deletion that has deleted nothing yet, if it is no longer allowed or its approval has ended. The next
   * attempt then starts with a new backup.
   */
  cancelIfOutdated({ candidate, decision }: EvaluatedCandidate): void {
    const { deletion } = stateOf(this.run.leased.state, candidate.id);
    if (!deletion || !isUntouched(deletion, candidate)) return;
    if (decision.step !== 'go')
      this.cancel(candidate.id, deletion, `it is no longer allowed, and nothing was deleted: ${decision.step}`);
    else if (deletion.approved && !isByApproval(decision))
      this.cancel(candidate.id, deletion, 'its approval has ended, and nothing was deleted');
  }

  /** Writes the journal entry that must precede removing the finalizer from a member of a live group. */
  beginRelease(evaluation: EvaluatedCandidate<LeavingMember>): Promise<void> {
    return this.run.leased.save(this.entryFor(evaluation, { event: 'releasing', resources: [] }));
  }

  /** Records a candidate as finished and forgets its state. `otherChanges` are saved at the same time. */
  async finish(evaluation: EvaluatedCandidate, otherChanges: Change[]): Promise<void> {
    const { leased, unsavedChanges } = this.run;
    const { id } = evaluation.candidate;
    this.noteDeleted(evaluation.candidate);
    const { deletion } = stateOf(leased.state, id);
    if (deletion)
      unsavedChanges.push(...this.entryFor(evaluation, { event: 'deleted', resources: deletion.resources }));
    leased.state = withoutCandidate(leased.state, id);
    this.run.outcomes.set(id, 'finished');
    await leased.save([...otherChanges, ...unsavedChanges]);
    // Clear only after saving: if the save fails, the save at the end of the run writes these changes.
    unsavedChanges.length = 0;
  }

  private entryFor(
    { candidate, evidence: { details }, decision }: EvaluatedCandidate,
    fields: Pick<NewEntry, 'at' | 'event' | 'resources' | 'backup'>,
  ): Change[] {
    const evidence = [
      `situation: ${situationOf(candidate)}`,
      ...describeStack(stackFactsOf(candidate)),
      ...candidate.claims.slice(0, 10).map(describeClaim),
      ...describePointers((details.dnsPointers?.found ?? []).map(describePointer)),
      ...describeHolds(decision.holds).map((hold) => `overrode ${hold}`),
    ];
    return this.run.journal.entry({
      subject: aboutStack(candidate.id),
      decidedBy: decision.why,
      reason: decision.reason,
      evidence,
      ...fields,
    });
  }
}
