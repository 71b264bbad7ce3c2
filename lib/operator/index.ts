// All of cleanup that the commands use. They import nothing else of it.

export type { ClusterFacts } from '../reconcilers/cleanup/model.js';
export { loadBalancersOf, securityGroupsOf } from '../reconcilers/cleanup/model.js';
export { clusterFlagsOf, describeResources } from '../reconcilers/cleanup/report/candidates.js';
export { withoutExplained } from '../reconcilers/cleanup/report/duplicates.js';
export type { Explanation, Proposal } from '../reconcilers/cleanup/report/proposals.js';
export { approvalFor } from '../reconcilers/cleanup/report/proposals.js';
export type { StackSummary } from '../reconcilers/cleanup/report/stack-summary.js';
export { stackSummarySchema } from '../reconcilers/cleanup/report/stack-summary.js';
export type { StoredPlan } from '../reconcilers/cleanup/report/stored-plan.js';
export { readStoredPlan } from '../reconcilers/cleanup/report/stored-plan.js';
export { CLEANUP_LEASE } from '../reconcilers/cleanup/state.js';
export { changesIn } from './changes.js';
export { planLive, scanFindings } from './live-plan.js';
export type { Named } from './names.js';
export { findInCluster, findInStoredPlan, findNamed } from './names.js';
export type { CleanupPreview } from './preview.js';
export { previewCleanup } from './preview.js';
export type { LivingCluster, UnknownTag } from './scan/dead-clusters.js';
export { findUnknownTags } from './scan/dead-clusters.js';
export type { SweepPlan } from './sweep/plan.js';
export { isEmptySweep, planSweep } from './sweep/plan.js';
export type { SweepOutcome } from './sweep/run.js';
export { runSweep } from './sweep/run.js';
