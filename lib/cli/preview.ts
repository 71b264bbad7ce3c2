import { ClusterNotFoundError } from '../aws/errors.js';
import type { ClusterConfig } from '../config/model.js';
import { scopesOf } from '../controllers/scope.js';
import { locate } from '../reconcilers/cleanup/observe/cluster.js';
import { checkBreaker } from '../reconcilers/cleanup/plan/circuit-breaker.js';
import { Review } from '../reconcilers/cleanup/plan/planner.js';
import { CLEANUP_SLOT } from '../reconcilers/cleanup/reconciler.js';
import type { CleanupMemory } from '../reconcilers/cleanup/state.js';
import { blankMemory } from '../reconcilers/cleanup/state.js';
import type { Access, Job, Reader } from '../reconcilers/platform.js';
import { share } from '../reconcilers/status/observe.js';
import type { LanePlan } from '../reconcilers/status/planner.js';
import { reviewLanes } from '../reconcilers/status/planner.js';
import { statusSlotName } from '../reconcilers/status/reconciler.js';
import type { LaneMemory } from '../reconcilers/status/state.js';
import { blankLane } from '../reconcilers/status/state.js';
import type { Approval } from '../store/approvals.js';
import { readApprovals } from '../store/approvals.js';
import { readDocument } from '../store/documents.js';
import type { State } from '../store/leased-state.js';
import { stateKey } from '../store/leased-state.js';
import { readRecord } from '../store/records.js';
import type { Table } from '../store/table.js';
import { clusterPartition } from '../store/table.js';
import { Deadline, TIMING } from '../util/deadline.js';
import { HOUR } from '../util/time.js';

// The reconcilers' own observe and plan steps, with no lease and no write. Without a table they start from no memory.

/** With no lease to outlive, only the single calls need to be short. */
const previewDeadline = ({ clock, interrupt }: Omit<Reader, 'access'>): Deadline =>
  new Deadline(clock, { ...TIMING.cleanup, runTime: HOUR }, interrupt);

export async function withAccess<A extends Access, T>(
  reader: Omit<Reader, 'access'> & { access(config: ClusterConfig, deadline: Deadline): A },
  config: ClusterConfig,
  use: (access: A) => Promise<T>,
): Promise<T> {
  const access = reader.access(config, previewDeadline(reader));
  try {
    return await use(access);
  } finally {
    access.close();
  }
}

async function recall<Memory>(
  table: Table | undefined,
  { arn }: ClusterConfig,
  name: string,
): Promise<Memory | undefined> {
  return table && (await readDocument<State<Memory>>(table, stateKey(clusterPartition(arn), name)))?.value.memory;
}

/** Nothing for a cluster that lives on without a parameter. */
export async function previewCleanup(
  { clock }: Reader,
  job: Job,
  access: Access,
  table?: Table,
): Promise<Review | undefined> {
  const { config } = job;
  const site = await locate(job, access, table && (await readRecord(table, config.arn, clock.now())));
  if (!site) return undefined;
  const memory = (await recall<CleanupMemory>(table, config, CLEANUP_SLOT)) ?? blankMemory();
  const review = await Review.start(
    site,
    memory,
    table ? await readApprovals(table, config.arn) : new Map<string, Approval>(),
    clock,
    { thrifty: false },
  );
  await checkBreaker(site, review.survey.cases, review.memory);
  return review;
}

export async function previewStatus(
  { clock }: Reader,
  config: ClusterConfig,
  access: Access,
  table?: Table,
): Promise<LanePlan[]> {
  const cluster = await access.cloud.cluster(config.name);
  if (!cluster) throw new ClusterNotFoundError(config.arn);
  const memories = new Map<string, LaneMemory>();
  for (const scope of scopesOf(config.status))
    memories.set(scope, (await recall<LaneMemory>(table, config, statusSlotName(scope))) ?? blankLane());
  const plans = await reviewLanes(share(config, cluster, access.cloud, await access.kube(cluster), clock), memories);
  return Promise.all([...plans.values()].map((finish) => finish()));
}
