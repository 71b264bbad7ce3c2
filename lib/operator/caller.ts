import * as z from 'zod';
import type { ParameterStore } from '../aws/parameter-store.js';
import type { Fleet } from '../config/fleet.js';
import type { ClusterConfig, Home } from '../config/model.js';
import { DEFAULT_PREFIX } from '../config/model.js';
import type { Finding } from '../findings/catalogue/index.js';
import type { KubeContext } from '../kube/kubeconfig.js';
import type { ClusterConnector, Platform } from '../reconcilers/run/platform.js';
import type { AwsAccess } from '../runtime/aws-access.js';
import type { ClusterRecord } from '../store/records.js';
import type { Message } from '../util/message.js';
import type { ChangeLog } from './change-log.js';

export const deploymentSchema = z.object({
  format: z.number(),
  roleArn: z.string(),
  dispatchFunction: z.string(),
  concurrency: z.number().default(10),
  /** The ARNs of the SNS topics, by audience. */
  topics: z.record(z.string(), z.string()).default({}),
  hasPagerDuty: z.boolean().default(false),
});

/** `unlisted` are the findings about fleets whose clusters neither the caller nor the warden can list. */
export type SeenFleet = Fleet & { unlisted?: Finding[] };

/** The person who runs the CLI, and what their own credentials can do. */
export interface Caller {
  arn: string;
  home: Home;
  connector: ClusterConnector<AwsAccess>;
  parameters: ParameterStore;
  /** Every change that the command makes goes through this log. */
  changes: ChangeLog;
  readFleet(): Promise<SeenFleet>;
  /** Returns what the warden would look after if these were its parameters. */
  enrolFrom(parameters: Fleet): Promise<SeenFleet>;
  unreservedConcurrency(): Promise<number>;
  countSubscriptions(topicArn: string): Promise<{ confirmed: number; pending: number }>;
  /** Reads the SSM parameter in which the CloudFormation stack describes the deployment. */
  readDeployment(): Promise<z.infer<typeof deploymentSchema>>;
  /** True when a warden is deployed in that region of the caller's account, under the caller's prefix. */
  isDeployedIn(region: string): Promise<boolean>;
  listClusterNames(): Promise<string[]>;
  listRegions(): Promise<string[]>;
  /** Reads a context of the caller's kubeconfig. */
  loadContext(name: string): KubeContext;
  /** The kubeconfig context to use, by cluster ARN. A cluster without an entry is reached at its EKS endpoint. */
  contexts: Map<string, KubeContext>;
  /** Creates the entry unless it exists, and returns the Kubernetes groups that the entry has. */
  createAccessEntry(config: ClusterConfig, principalArn: string): Promise<string[]>;
  invokeFunction(name: string, event: unknown): Promise<unknown>;
  /** Prints a progress line or a note, such as a read that the command had to skip. */
  progress(line: Message): void;
}

/** A deployed warden, seen with the caller's credentials. */
export interface WardenSession extends Caller {
  platform: Platform;
  fleet: SeenFleet;
  records: ClusterRecord[];
  /** The path of the journal file. Set only when the command works without a deployed warden. */
  journalFile?: string;
}

/** The flags by which a caller reaches one warden. */
export interface WardenFlags {
  profile?: string;
  region?: string;
  prefix: string;
  table?: string;
}

/** Returns the flags with which the caller reached the warden, to repeat them in printed commands. */
export function callersFlags({ profile, region, prefix, table }: WardenFlags): string[] {
  const given = Object.entries({ region, profile, prefix: prefix === DEFAULT_PREFIX ? undefined : prefix, table });
  return given.flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
}
