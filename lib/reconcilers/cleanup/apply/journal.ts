import type { ResourceBackup } from '../../../aws/backup.js';
import { BACKUP_VERSION } from '../../../aws/backup.js';
import type { ClusterConfig } from '../../../config/model.js';
import { estimateMonthlyCost } from '../../../findings/prices.js';
import type { JournalEntry } from '../../../store/journal.js';
import { putJournalEntry } from '../../../store/journal.js';
import type { Change } from '../../../store/table.js';
import { isSubset } from '../../../util/collections.js';
import { describeCandidate, describeHolds, describePointers } from '../findings/candidates.js';
import type { Candidate, LeavingMember, StackCandidate } from '../model.js';
import { claimKeysOf, describeClaim, loadBalancersOf, resourceIdsOf, situationOf } from '../model.js';
import type { Evaluation } from '../plan/model.js';
import type { CleanupState, Deletion } from '../state.js';
import { withoutCandidate, withoutDeletion } from '../state.js';
import type { CleanupRun } from './run.js';

function backupOf({ candidate, evidence: { details } }: Evaluation): ResourceBackup[] {
  if (!details.backup) throw new Error(`the deletion of ${candidate.id} was about to begin without a backup`);
  return details.backup.map((resource) => ({ ...resource, tags: details.tags?.[resource.id] ?? resource.tags }));
}

/** Stored with the deletion: once the load balancer is gone, nothing else remembers its name. */
function withPointersOf(state: CleanupState, { candidate, evidence }: Evaluation): CleanupState {
  const found = evidence.details.dnsPointers?.found ?? [];
  const others = state.watchedPointers.filter(({ pointer }) => !found.some(({ target }) => target === pointer.target));
  return { ...state, watchedPointers: [...others, ...found.map((pointer) => ({ stack: candidate.id, pointer }))] };
}

/** Records in the table what a run begins, cancels and finishes: the journal entries and the deletions under way. */
export class Journal {
  private serial = 0;

  constructor(
    private readonly run: CleanupRun,
    private readonly config: ClusterConfig,
  ) {}

  /** A deletion counts as begun only once its journal entry is stored. One that is resumed has its entry already. */
  async beginDeletion(evaluation: Evaluation<StackCandidate>): Promise<Deletion> {
    const { candidate, decision } = evaluation;
    const { leased, clock } = this.run;
    const before = leased.state;
    const resumed = before.deletions[candidate.id];
    const scope = resumed ?? {
      startedAt: clock.now(),
      resources: resourceIdsOf(candidate.stack),
      claims: claimKeysOf(candidate),
    };
    const deletion = {
      ...scope,
      decidedBy: decision.why,
      reason: decision.reason,
      approved: decision.approved && !decision.bySweep,
    };
    const entry = resumed
      ? []
      : this.entryFor(evaluation, {
          event: 'deleting',
          resources: scope.resources,
          snapshot: backupOf(evaluation),
          backupVersion: BACKUP_VERSION,
        });
    leased.state = {
      ...withPointersOf(before, evaluation),
      deletions: { ...before.deletions, [candidate.id]: deletion },
    };
    try {
      await leased.save(entry);
    } catch (error) {
      if (!resumed) leased.state = before;
      throw error;
    }
    return deletion;
  }

  /** Has subscribers told that something of a stack is gone, once for each deletion. */
  noteDeleted({ id, stack }: Candidate): void {
    const { leased, endings } = this.run;
    const deletion = leased.state.deletions[id];
    endings.set(id, deletion?.resources.length ? 'deleted' : 'released');
    if (!deletion?.resources.length || deletion.announced) return;
    const { decidedBy, resources } = deletion;
    leased.findings.noteDeletion({
      stack: id,
      decidedBy,
      resources: resources.slice(0, 20),
      monthlyCost: estimateMonthlyCost(loadBalancersOf(stack)),
    });
    leased.state = {
      ...leased.state,
      deletions: { ...leased.state.deletions, [id]: { ...deletion, announced: true } },
    };
  }

  cancelDeletion(id: string, { decidedBy, resources }: Deletion, why: string): void {
    const { leased, unsavedChanges } = this.run;
    leased.state = withoutDeletion(leased.state, id);
    unsavedChanges.push(...this.entry({ event: 'cancelled', stack: id, decidedBy, resources, evidence: [why] }));
  }

  /** A deletion that is no longer allowed, and has deleted nothing, starts afresh: its backup would be out of date. */
  cancelIfUntouched({ candidate, decision }: Evaluation): void {
    const deletion = this.run.leased.state.deletions[candidate.id];
    if (deletion && isSubset(deletion.resources, resourceIdsOf(candidate.stack)))
      this.cancelDeletion(candidate.id, deletion, `it is no longer allowed, and nothing was deleted: ${decision.step}`);
  }

  /** Written before a member of a live group loses its finalizer. */
  beginRelease(evaluation: Evaluation<LeavingMember>): Promise<void> {
    return this.run.leased.save(this.entryFor(evaluation, { event: 'releasing', resources: [] }));
  }

  /** Stores an entry about something that is no candidate. */
  write(fields: Omit<JournalEntry, 'at' | 'cluster' | 'run'>): Promise<void> {
    return this.run.leased.save(this.entry(fields));
  }

  /** Forgets a candidate that is done with. `otherChanges` are saved with it. */
  async finish(evaluation: Evaluation, otherChanges: Change[]): Promise<void> {
    const { leased, unsavedChanges } = this.run;
    const { id } = evaluation.candidate;
    this.noteDeleted(evaluation.candidate);
    const deletion = leased.state.deletions[id];
    if (deletion)
      unsavedChanges.push(...this.entryFor(evaluation, { event: 'deleted', resources: deletion.resources }));
    leased.state = withoutCandidate(leased.state, id);
    await leased.save([...otherChanges, ...unsavedChanges]);
    // Only now: if that save fails, the one at the end of the run writes them.
    unsavedChanges.length = 0;
  }

  private entryFor(
    { candidate, evidence: { details }, decision }: Evaluation,
    fields: Pick<JournalEntry, 'event' | 'resources' | 'snapshot' | 'backupVersion'>,
  ): Change[] {
    const evidence = [
      `situation: ${situationOf(candidate)}`,
      ...describeCandidate(candidate),
      ...candidate.claims.slice(0, 10).map(describeClaim),
      ...describePointers(details.dnsPointers?.found ?? []),
      ...describeHolds(decision.holds).map((hold) => `overrode ${hold}`),
    ];
    return this.entry({ stack: candidate.id, decidedBy: decision.why, reason: decision.reason, evidence, ...fields });
  }

  private entry(fields: Omit<JournalEntry, 'at' | 'cluster' | 'run'>): Change[] {
    const { arn, id } = this.config;
    return putJournalEntry(arn, { cluster: id, run: this.run.id, ...fields }, this.run.clock.now(), this.serial++);
  }
}
