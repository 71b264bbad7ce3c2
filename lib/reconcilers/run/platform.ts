import type { CloudReader, CloudWriter, Cluster, DnsReader } from '../../aws/model.js';
import type { Notification } from '../../aws/topic.js';
import type { ClusterConfig } from '../../config/model.js';
import type { WardenPlace } from '../../findings/delivery/news.js';
import type { KubeReader, KubeWriter } from '../../kube/clients.js';
import type { Approval } from '../../store/approvals.js';
import type { WriteGate } from '../../store/gate.js';
import type { Audience } from '../../store/outbox.js';
import type { Table } from '../../store/table.js';
import type { Deadline } from '../../util/deadline.js';
import type { Read } from '../../util/read.js';
import type { Clock } from '../../util/time.js';
import type { RunReport } from './run-report.js';

interface Log {
  info(message: string, fields: Record<string, unknown>): void;
  warn(message: string, fields: Record<string, unknown>): void;
}

export const SILENT_LOG: Log = { info: () => {}, warn: () => {} };

/** A connection to a cluster's API server. */
export interface KubeAccess {
  kube: KubeReader;
  kubeGate: WriteGate<KubeWriter>;
}

/** Returns the answer of an earlier read with the same key, or reads. */
export type ShareRead = <T>(key: string, read: () => Promise<T>) => Promise<T>;

/** The clients for one run against one cluster: readers, and gates in front of the writers. */
export interface ClusterAccess {
  cloud: CloudReader;
  cloudGate: WriteGate<CloudWriter>;
  connectKube(cluster: Cluster): KubeAccess;
  /** Returns the clients for another cluster, under the same deadline. `close` closes them too. */
  neighbour(config: ClusterConfig): Pick<ClusterAccess, 'cloud' | 'connectKube'>;
  /** Returns a reader of another account's DNS. The role is assumed on first use. */
  dnsThrough(roleArn: string): DnsReader;
  /** Set only for the dry runs of a command that looks at many clusters; see shared-reads.ts. */
  shareRead?: ShareRead;
  close(): void;
}

/** A cluster that may be asked whether it uses a stack. */
export interface AskableCluster extends ClusterConfig {
  /** Set for a cluster that a command found without a parameter: the cluster tag that its workloads show. */
  discoveredTag?: Read<string>;
}

/** Opens the clients for clusters and their AWS accounts. */
export interface ClusterConnector<Access extends ClusterAccess = ClusterAccess> {
  clock: Clock;
  access(config: ClusterConfig, deadline: Deadline): Access;
  enrolledClusters(): Promise<AskableCluster[]>;
  /** Ends the run early, as its deadline would. */
  interrupt?: AbortSignal;
}

/** The services in the warden's own account. */
export interface WardenServices {
  clock: Clock;
  table: Table;
  log: Log;
  /** Returns a unique run id that is readable in the journal. */
  newRunId(): string;
  /** Absent in the CLI, which leaves announcements and alarms to the next scheduled run. */
  subscribers?: Subscribers;
}

/** A deployed warden's notification channels. */
export interface Subscribers {
  place: WardenPlace;
  publish: Record<Audience, (notification: Notification) => Promise<void>>;
  /** Only the dispatcher has one. */
  pager?: {
    /** Throws unless EventBridge accepted every event. */
    send(details: object[]): Promise<void>;
    runbookUrl: string;
  };
}

/** Everything outside the reconcilers. The Lambda handlers, the CLI and the simulation each supply one. */
export type Platform = ClusterConnector & WardenServices;

/** A cluster, as the dispatcher or a command hands it to a reconciler. */
export interface Job {
  config: ClusterConfig;
  /** The names of other EKS clusters in the same account and region that may use the same cluster tag. */
  tagPeers: string[];
  /**
   * The source of the config: the cluster's SSM parameter, its ClusterRecord once the parameter is gone, or a command.
   */
  origin: 'parameter' | 'record' | 'operator';
  /** The VPC of a deleted cluster of which there is no record, as `sweep --vpc` gives it. */
  vpcId?: string;
  /** Set for a sweep and its dry run. A standalone sweep has no deployed warden, and so no approvals. */
  sweep?: 'deployed' | 'standalone';
  consent?: SweepConsent;
  /** Set for a scan: no warden has watched the cluster before, and no later run follows. */
  isSinglePass?: true;
}

/**
 * What the operator saw and confirmed for a sweep. The sweep touches nothing else. Consent is never stored or sent, so
 * it ends with the sweep's process, even if that crashes.
 */
export interface SweepConsent {
  /** Each candidate as it was shown, by its id. */
  stacks: ReadonlyMap<string, Approval>;
  /** The UIDs of terminating TargetGroupBindings. */
  bindings: string[];
  /** The ids of a deleted cluster's own network interfaces and security groups, and who confirmed their deletion. */
  clusterLeftovers?: { ids: string[]; by: string };
}

/** Performs one run for one cluster: lease, observe, plan, apply, report. */
export type Reconciler = (platform: Platform, job: Job) => Promise<RunReport>;
