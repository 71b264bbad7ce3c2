import { z } from 'zod';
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

export const deploymentSchema = z.object({
  format: z.number(),
  roleArn: z.string(),
  dispatchFunction: z.string(),
  concurrency: z.number().default(10),
  /** Their ARNs, by whom each is for. */
  topics: z.record(z.string(), z.string()).default({}),
  hasPagerDuty: z.boolean().default(false),
});

/** `unlisted` are the findings about fleets whose clusters neither the caller nor the warden can list. */
export type SeenFleet = Fleet & { unlisted?: Finding[] };

/** The person at the keyboard, and what they can do with their own credentials. */
export interface Caller {
  arn: string;
  home: Home;
  connector: ClusterConnector<AwsAccess>;
  parameters: ParameterStore;
  readFleet(): Promise<SeenFleet>;
  unreservedConcurrency(): Promise<number>;
  countSubscriptions(topicArn: string): Promise<{ confirmed: number; pending: number }>;
  /** What the stack publishes about itself. */
  readDeployment(): Promise<z.infer<typeof deploymentSchema>>;
  listClusterNames(): Promise<string[]>;
  listRegions(): Promise<string[]>;
  /** Reads a context of the caller's kubeconfig. */
  loadContext(name: string): KubeContext;
  /** The contexts to reach clusters through, by ARN. Any other is reached at its EKS endpoint. */
  contexts: Map<string, KubeContext>;
  createAccessEntry(config: ClusterConfig, principalArn: string): Promise<'created' | 'exists'>;
  invokeFunction(name: string, event: unknown): Promise<unknown>;
  /** Tells the caller what a command is doing, or what it had to do without. */
  progress(line: Message): void;
}

/** A deployed warden, seen with the caller's credentials. */
export interface DeployedWarden extends Caller {
  platform: Platform;
  fleet: SeenFleet;
  records: ClusterRecord[];
  /** Set when no warden is deployed, and this file has the journal. */
  journalFile?: string;
}

/** The flags by which a caller reaches one warden. */
export interface WardenFlags {
  profile?: string;
  region?: string;
  prefix: string;
  table?: string;
}

/** A command that is printed needs the flags by which its reader has just reached the warden. */
export function callersFlags({ profile, region, prefix, table }: WardenFlags): string[] {
  const given = Object.entries({ region, profile, prefix: prefix === DEFAULT_PREFIX ? undefined : prefix, table });
  return given.flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
}
