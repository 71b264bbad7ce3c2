import { deleteApproval, readApproval } from '../../../store/approvals.js';
import type { JournalEntry } from '../../../store/journal.js';
import { putJournalEntry } from '../../../store/journal.js';
import type { Change } from '../../../store/table.js';
import { describeHolds, describeSubject } from '../findings/candidates.js';
import { claimKeysOf, resourceIdsOf } from '../model.js';
import { snapshotOf } from '../observe/stack-details.js';
import { describeClaim } from '../plan/guards/index.js';
import type { Judgement, Review } from '../plan/planner.js';
import type { Deletion } from '../state.js';
import type { Run } from './run.js';

/** Keeps the journal, the deletions under way and the approvals in step with what the run does. */
export class Bookkeeper {
  private serial = 0;

  constructor(
    private readonly review: Review,
    private readonly run: Run,
  ) {}

  /** A deletion counts as begun only once its journal entry is stored. One that is resumed has its entry already. */
  async begin(judgement: Judgement): Promise<Deletion> {
    const { subject, decision, inspection } = judgement;
    const { deletions } = this.review.memory;
    const resumed = deletions[subject.id];
    const scope = resumed ?? {
      startedAt: this.run.clock.now(),
      resources: resourceIdsOf(subject.stack),
      claims: claimKeysOf(subject),
    };
    const deletion = { ...scope, decidedBy: decision.why, approved: decision.approved };
    deletions[subject.id] = deletion;
    try {
      await this.run.slot.save(resumed ? [] : this.entry('deleting', judgement, { snapshot: snapshotOf(inspection) }));
    } catch (error) {
      if (!resumed) delete deletions[subject.id];
      throw error;
    }
    return deletion;
  }

  cancel(id: string, { decidedBy, resources }: Deletion, why: string): void {
    delete this.review.memory.deletions[id];
    this.run.changes.push(...this.journal({ event: 'cancelled', stack: id, decidedBy, resources, evidence: [why] }));
  }

  /** Written before a member of a live group is released. */
  noteRelease(judgement: Judgement): Promise<void> {
    return this.run.slot.save(this.entry('releasing', judgement, { resources: [] }));
  }

  async close(judgement: Judgement): Promise<void> {
    const { id } = judgement.subject;
    const { deletions, sightings, inspectedAt } = this.review.memory;
    const deletion = deletions[id];
    if (deletion) this.run.changes.push(...this.entry('deleted', judgement, { resources: deletion.resources }));
    for (const entries of [deletions, sightings, inspectedAt]) delete entries[id];
    await this.dropApproval(id);
    await this.run.slot.save(this.run.changes.splice(0));
  }

  /** The CLI takes no lease, so an approval may have been withdrawn or replaced since the run read it. */
  async checkApproval(id: string): Promise<void> {
    const { approvals, site } = this.review;
    if (approvals.has(id) && (await readApproval(this.run.table, site.config.arn, id))?.at !== approvals.get(id)?.at)
      approvals.delete(id);
  }

  async dropApproval(id: string): Promise<void> {
    await this.checkApproval(id);
    if (this.review.approvals.delete(id)) await this.run.slot.save([deleteApproval(this.review.site.config.arn, id)]);
  }

  private entry(
    event: JournalEntry['event'],
    { subject, decision }: Judgement,
    extra: Partial<JournalEntry>,
  ): Change[] {
    const lifted = describeHolds(decision.holds).map((hold) => `lifted ${hold}`);
    const evidence = [
      `situation: ${subject.situation}`,
      ...describeSubject(subject),
      ...subject.claims.slice(0, 10).map(describeClaim),
      ...lifted,
    ];
    return this.journal({
      event,
      stack: subject.id,
      decidedBy: decision.why,
      resources: resourceIdsOf(subject.stack),
      evidence,
      ...extra,
    });
  }

  private journal(entry: Omit<JournalEntry, 'at' | 'cluster' | 'run'>): Change[] {
    const { arn, id } = this.review.site.config;
    return putJournalEntry(arn, { cluster: id, run: this.run.id, ...entry }, this.run.clock.now(), this.serial++);
  }
}
