import type { ResourceBackup } from '../../../aws/backup.js';
import type { Listener, Tags, Target, Traffic } from '../../../aws/model.js';
import type { FailedRead, Read } from '../../../util/read.js';
import type { DnsPointers, NeighbourAnswers, Stack } from '../model.js';

export interface AutoScalingUse {
  /** The names of the Auto Scaling groups that register instances with a stack. */
  groups: string[];
  unread: FailedRead[];
}

/** What a guard can ask to know about a stack, beyond the inventory. Each `Record` is keyed by resource id. */
export interface StackDetails {
  listeners: Record<string, Listener[]>;
  attributes: Record<string, Record<string, string>>;
  /** Traffic over the last day. */
  traffic: Record<string, Read<Traffic>>;
  targets: Record<string, Target[]>;
  /** The ids of the VPC endpoint services that the stack's load balancers serve. */
  endpointServices: string[];
  /** The ARNs of other stacks' target groups that have one of this stack's ALBs as a target. */
  foreignAlbTargetGroups: string[];
  autoScaling: AutoScalingUse;
  /** The controller's Warnings about refusing to delete the stack. */
  refusals: Read<string[]>;
  neighbours: NeighbourAnswers;
  dnsPointers: DnsPointers;
  backup: ResourceBackup[];
  /**
   * The current tags of the resources that still exist. The inventory may be minutes old, and a keep tag added since
   * then must count.
   */
  tags: Record<string, Tags>;
}

export type DetailName = keyof StackDetails;

/** The details that show who uses a stack from outside its cluster. */
export const OUTSIDE_DETAILS: DetailName[] = ['neighbours', 'dnsPointers'];

/** The details that cost many API calls. Read one at a time in this order, and only while nothing holds the stack. */
export const COSTLY_DETAILS: DetailName[] = [...OUTSIDE_DETAILS, 'backup'];

/** The details that were read for one candidate. `unread` has the ones that got permission denied. */
export interface GuardEvidence {
  details: Partial<StackDetails>;
  unread: Partial<Record<DetailName, FailedRead>>;
}

export const hasDeletionProtection = (attributes: Record<string, string>): boolean =>
  attributes['deletion_protection.enabled'] === 'true';

/** Returns the evidence with some details replaced. */
export const withDetails = ({ details, unread }: GuardEvidence, newer: Partial<StackDetails>): GuardEvidence => ({
  details: { ...details, ...newer },
  unread,
});

/** The denied IAM actions of the details that record their own failed reads. */
export function deniedActionsIn({
  details: { neighbours, dnsPointers, autoScaling, backup = [] },
}: GuardEvidence): string[] {
  const unread = [
    neighbours?.unasked ?? [],
    dnsPointers?.unread ?? [],
    autoScaling?.unread ?? [],
    ...backup.map(({ missing }) => missing),
  ];
  return unread.flat().flatMap(({ deniedActions }) => deniedActions);
}

export const tagsById = ({ resources }: Stack): StackDetails['tags'] =>
  Object.fromEntries(resources.map(({ id, tags }) => [id, tags]));
