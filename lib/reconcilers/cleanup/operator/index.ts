// All of cleanup that the commands use. They import nothing else of it.

export type { ClusterFacts } from '../model.js';
export { loadBalancersOf, securityGroupsOf } from '../model.js';
export { clusterFlagsOf, describeResources } from '../report/candidates.js';
export { withoutExplained } from '../report/duplicates.js';
export type { Explanation, Proposal } from '../report/proposals.js';
export { approvalFor } from '../report/proposals.js';
export type { StackSummary } from '../report/stack-summary.js';
export { stackSummarySchema } from '../report/stack-summary.js';
export type { StoredPlan } from '../report/stored-plan.js';
export { readStoredPlan } from '../report/stored-plan.js';
export { CLEANUP_LEASE } from '../state.js';
export { changesIn } from './changes.js';
export type { LivingCluster, UnknownTag } from './dead-clusters.js';
export { findUnknownTags } from './dead-clusters.js';
export { planLive, scanFindings } from './live-plan.js';
export type { Named } from './names.js';
export { findInCluster, findInStoredPlan, findNamed } from './names.js';
export type { CleanupPreview } from './preview.js';
export { previewCleanup } from './preview.js';
export type { SweepPlan } from './sweep-plan.js';
export { isEmptySweep, planSweep } from './sweep-plan.js';
export type { SweepOutcome } from './sweep-runs.js';
export { runSweep } from './sweep-runs.js';
