import type { Approval } from '../../../store/approvals.js';
import { deleteApproval, readApproval } from '../../../store/approvals.js';
import type { Change, Table } from '../../../store/table.js';

/** The approvals that a run works with. The CLI takes no lease, so it can withdraw or replace an approval mid-run. */
export class RunApprovals {
  constructor(
    private readonly table: Table,
    private readonly clusterKey: string,
    private readonly approvals: Map<string, Approval>,
  ) {}

  get current(): ReadonlyMap<string, Approval> {
    return this.approvals;
  }

  /** Forgets a candidate's approval if it has been withdrawn or replaced in the table. */
  async recheck(id: string): Promise<void> {
    const known = this.approvals.get(id);
    if (known && (await readApproval(this.table, this.clusterKey, id))?.at !== known.at) this.approvals.delete(id);
  }

  /** Forgets an approval, and returns the change that deletes it. A newer approval in the table is left alone. */
  async drop(id: string): Promise<Change[]> {
    await this.recheck(id);
    return this.approvals.delete(id) ? [deleteApproval(this.clusterKey, id)] : [];
  }
}
