import type { ClusterConfig } from '../../../config/model.js';
import type { JournalEntry } from '../../../store/journal.js';
import { putJournalEntry } from '../../../store/journal.js';
import type { Change } from '../../../store/table.js';
import { describeCandidate, describeHolds } from '../findings/candidates.js';
import type { LeavingMember, StackCandidate } from '../model.js';
import { claimKeysOf, describeClaim, resourceIdsOf, situationOf } from '../model.js';
import type { Evaluation } from '../plan/model.js';
import type { Deletion } from '../state.js';
import { withoutCandidate, withoutDeletion } from '../state.js';
import type { CleanupRun } from './run.js';

/** Enough to rebuild the stack by hand. */
function backupOf({ candidate, evidence }: Evaluation): unknown[] {
  const { tags, attributes, listeners, targets } = evidence.details;
  return candidate.stack.resources.map(({ id, loadBalancer, targetGroup, securityGroup }) => ({
    id,
    tags: tags?.[id],
    description: loadBalancer?.raw ?? targetGroup?.raw ?? securityGroup,
    attributes: attributes?.[id],
    listeners: listeners?.[id]?.map(({ raw }) => raw),
    targets: targets?.[id],
  }));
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
    const deletion = { ...scope, decidedBy: decision.why, approved: decision.approved };
    leased.state = { ...before, deletions: { ...before.deletions, [candidate.id]: deletion } };
    try {
      await leased.save(
        resumed
          ? []
          : this.entryFor(evaluation, {
              event: 'deleting',
              resources: scope.resources,
              snapshot: backupOf(evaluation),
            }),
      );
    } catch (error) {
      if (!resumed) leased.state = before;
      throw error;
    }
    return deletion;
  }

  cancelDeletion(id: string, { decidedBy, resources }: Deletion, why: string): void {
    const { leased, unsavedChanges } = this.run;
    leased.state = withoutDeletion(leased.state, id);
    unsavedChanges.push(...this.entry({ event: 'cancelled', stack: id, decidedBy, resources, evidence: [why] }));
  }

  /** Written before a member of a live group loses its finalizer. */
  beginRelease(evaluation: Evaluation<LeavingMember>): Promise<void> {
    return this.run.leased.save(this.entryFor(evaluation, { event: 'releasing', resources: [] }));
  }

  /** Forgets a candidate that is done with. `otherChanges` are saved with it. */
  async finish(evaluation: Evaluation, otherChanges: Change[]): Promise<void> {
    const { leased, unsavedChanges } = this.run;
    const { id } = evaluation.candidate;
    const deletion = leased.state.deletions[id];
    if (deletion)
      unsavedChanges.push(...this.entryFor(evaluation, { event: 'deleted', resources: deletion.resources }));
    leased.state = withoutCandidate(leased.state, id);
    await leased.save([...otherChanges, ...unsavedChanges]);
    // Only now: if that save fails, the one at the end of the run writes them.
    unsavedChanges.length = 0;
  }

  private entryFor(
    { candidate, decision }: Evaluation,
    fields: Pick<JournalEntry, 'event' | 'resources' | 'snapshot'>,
  ): Change[] {
    const evidence = [
      `situation: ${situationOf(candidate)}`,
      ...describeCandidate(candidate),
      ...candidate.claims.slice(0, 10).map(describeClaim),
      ...describeHolds(decision.holds).map((hold) => `overrode ${hold}`),
    ];
    return this.entry({ stack: candidate.id, decidedBy: decision.why, evidence, ...fields });
  }

  private entry(fields: Omit<JournalEntry, 'at' | 'cluster' | 'run'>): Change[] {
    const { arn, id } = this.config;
    return putJournalEntry(arn, { cluster: id, run: this.run.id, ...fields }, this.run.clock.now(), this.serial++);
  }
}
