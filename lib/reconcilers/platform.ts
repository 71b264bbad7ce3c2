import type { Cloud, Cluster } from '../aws/model.js';
import type { Notification } from '../aws/topic.js';
import type { ClusterConfig } from '../config/model.js';
import type { Kube } from '../kube/model.js';
import type { Table } from '../store/table.js';
import type { Deadline } from '../util/deadline.js';
import type { Clock } from '../util/time.js';

interface Log {
  info(message: string, fields: Record<string, unknown>): void;
  warn(message: string, fields: Record<string, unknown>): void;
}

/** The clients for one run against one cluster. */
export interface Access {
  cloud: Cloud;
  kube(cluster: Cluster): Promise<Kube>;
  close(): void;
}

/** What it takes to look at a cluster. */
export interface Reader {
  clock: Clock;
  access(config: ClusterConfig, deadline: Deadline): Access;
  /** Ends the run early, as its deadline would. */
  interrupt?: AbortSignal;
}

/** The warden's own services. */
export interface Runtime {
  clock: Clock;
  table: Table;
  log: Log;
  /** Names a run: unique, and readable in the journal. */
  newRunId(): string;
  /** Absent in the CLI, which leaves announcements and alarms to the next scheduled run. */
  publish?(digest: Notification): Promise<void>;
}

/** Everything outside the reconcilers. The Lambda handlers, the CLI and the simulation each supply one. */
export type Platform = Reader & Runtime;

/** One cluster, as the dispatcher hands it to a reconciler. */
export interface Job {
  config: ClusterConfig;
  /** Other EKS clusters in its account and region that may put the same cluster tag on their resources. */
  tagPeers: string[];
  /** `parameter` keeps the cluster's record current. `record`: the parameter is gone. `operator`: a sweep by hand. */
  origin: 'parameter' | 'record' | 'operator';
  /** The VPC of a deleted cluster of which there is no record, on an operator's word. */
  vpcId?: string;
  consent?: Consent;
}

/** What an operator was shown for a sweep, and said yes to. The sweep touches nothing else. */
export interface Consent {
  /** The ids of the cases. */
  stacks: string[];
  /** The UIDs of terminating TargetGroupBindings. */
  bindings: string[];
}
