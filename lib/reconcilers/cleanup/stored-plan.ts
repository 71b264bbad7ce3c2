import * as z from 'zod';
import type { Mode } from '../../config/model.js';
import { putDocument, readDocument } from '../../store/documents.js';
import type { Change, Key, Table } from '../../store/table.js';
import { clusterPartition } from '../../store/table.js';
import { DAY } from '../../util/time.js';
import type { ClusterFacts } from './model.js';
import { isObserveOnly } from './model.js';
import { mayApply } from './plan/decide.js';
import type { Proposal } from './report/proposals.js';
import { proposalSchema } from './report/proposals.js';

const storedPlanSchema = z.object({
  at: z.number(),
  /** The pinned id of the cluster incarnation that the plan is for. */
  pinnedId: z.string().optional(),
  /** The run reached every candidate, and failed on none. */
  complete: z.boolean(),
  /** The other clusters in the VPC with the same cluster tag. */
  sharesTagWith: z.array(z.string()),
  proposals: z.array(proposalSchema),
});

/**
 * The proposals that a cleanup run left open. Stored so that the CLI works for people without access to the cluster.
 */
export type StoredPlan = z.infer<typeof storedPlanSchema>;

const keyOf = (clusterKey: string): Key => ({ pk: clusterPartition(clusterKey), sk: 'plan#cleanup' });

export const readStoredPlan = async (table: Table, clusterKey: string): Promise<StoredPlan | undefined> =>
  (await readDocument(table, keyOf(clusterKey), storedPlanSchema))?.value;

/**
 * Returns the write that stores a plan. A plan too large for one table item is truncated and marked incomplete, so that
 * no parts of an older plan are ever left behind.
 */
export function putStoredPlan(clusterKey: string, plan: StoredPlan): Change[] {
  const changes = putDocument(keyOf(clusterKey), plan, { expiresAt: plan.at + 7 * DAY });
  if (changes.length === 1) return changes;
  return putStoredPlan(clusterKey, {
    ...plan,
    complete: false,
    proposals: plan.proposals.slice(0, plan.proposals.length / 2),
  });
}

/** A stored plan may be older than a change of mode or a pause. Returns its proposals with the steps that apply now. */
export function proposalsUnder(
  { proposals, sharesTagWith }: StoredPlan,
  { mode, whyPaused }: { mode: Mode } & Pick<ClusterFacts, 'whyPaused'>,
): Proposal[] {
  const observeOnly = isObserveOnly({ sharesTagWith, whyPaused });
  return proposals.map((proposal) =>
    proposal.step === 'go' || proposal.step === 'observe'
      ? { ...proposal, step: mayApply(proposal, mode, { observeOnly }) ? 'go' : 'observe' }
      : proposal,
  );
}
