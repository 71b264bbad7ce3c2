import { plainDnsName } from '../../aws/dns-names.js';
import type { LoadBalancer, SecurityGroup, Tags, TargetGroup } from '../../aws/model.js';
import { belongsToCloudFormation, KEEP_TAG } from '../../aws/tags.js';
import type { Incarnation } from '../../config/incarnation.js';
import type { ClusterConfig } from '../../config/model.js';
import type { BlockerCause } from '../../findings/catalogue/deletions.js';
import type { IngressClass, Owner, TargetGroupBinding } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import type { Message } from '../../util/message.js';
import type { FailedRead } from '../../util/read.js';
import type { ElbResource } from '../run/elb-index.js';
import type { Job, SweepConsent } from '../run/platform.js';

/** A load balancer, target group or security group. A resource from the tagging API has only its ARN and tags. */
export interface Resource extends ElbResource {
  /** Set for a security group, whose `id` is then the group's id. */
  securityGroup?: SecurityGroup;
}

/** The AWS resources created for one Ingress, Ingress group, Service or Gateway. Not a CloudFormation stack. */
export interface Stack {
  /** Formatted as kind:name. */
  id: string;
  /** The id of the stack's OwnerKind. */
  kind: string;
  name: string;
  /** The owner in words, such as "Ingress shop/web". */
  owner: string;
  /** Whether the stack lives as long as its owner or as long as the cluster. A `managed` stack is never deleted. */
  lifetime: 'owner' | 'cluster' | 'managed';
  /** The finalizer that the controller keeps on the owner until the stack is deleted. */
  finalizer?: string;
  resources: Resource[];
}

/** The Kubernetes objects that decide who owns a stack. */
export interface ClusterObjects {
  /** Every Ingress, Service and Gateway. */
  owners: Owner[];
  bindings: TargetGroupBinding[];
  classes: IngressClass[];
  /** The Ingress group that each IngressClassParams sets. */
  classGroups: Map<string, string | undefined>;
  hasGatewayApi: boolean;
  /** The lists that failed. Any of their objects could claim any stack, so no stack is known to be ownerless. */
  unread: FailedRead[];
}

/** How a Kubernetes object is related to a stack. Approvals and deletions store these words. */
export type Relation =
  /** The object has the stack's finalizer. */
  | 'holds'
  /** The controller would assign this stack to the object. */
  | 'owns'
  /** The object names the stack's Ingress group. */
  | 'names'
  /** The object publishes, or points at, the DNS name of one of the stack's load balancers. */
  | 'publishes'
  /** The object is another cluster's TargetGroupBinding for one of the stack's target groups. */
  | 'binds'
  /** The object only shares the owner's name: it was re-created, moved to a group, or changed its type. */
  | 'namesake';

/** A live object that refers to a stack in any way, which is a reason to keep the stack. Not always the owner. */
export interface Claim {
  object: Owner | TargetGroupBinding;
  relation: Relation;
  /** The name of the object's cluster, if that is a neighbour. */
  neighbour?: string;
}

/** Who owns a stack: the rows of the table in docs/cleanup.md. */
export type Ownership =
  | 'live'
  /** Something needed to determine the owner could not be read. */
  | 'unknown'
  /** EKS Auto Mode manages the stack. */
  | 'managed'
  /** The owner is terminating, and no live object except a namesake refers to the stack. */
  | 'stuck'
  /** The owner no longer exists, and no live object refers to the stack. */
  | 'absent'
  /** An object with the owner's name exists, but no longer uses this stack. */
  | 'superseded'
  /** The stack has no live owner, but other objects publish its DNS name or name its Ingress group. */
  | 'claimed'
  | 'cluster-gone';

/** A stack that cleanup decides about. */
export interface StackCandidate {
  type: 'stack';
  /** The stack's id. */
  id: string;
  stack: Stack;
  ownership: Ownership;
  claims: Claim[];
  /** The terminating objects that have the stack's finalizer, and so wait for its deletion. */
  terminatingOwners: Owner[];
  /** Every terminating object that is related to the stack, with or without its finalizer. */
  allTerminating: Owner[];
  /** Set when the ownership is `unknown`. */
  whyUnknown?: string;
}

/**
 * A terminating Ingress whose Ingress group has live members. Cleanup may remove its finalizer, but keeps the stack.
 */
export interface LeavingMember {
  type: 'member';
  /** The stack's id, followed by #namespace/name. */
  id: string;
  stack: Stack;
  member: Owner;
  claims: Claim[];
}

/** The unit that cleanup decides about: a stack, or an Ingress that is leaving its group. */
export type Candidate = StackCandidate | LeavingMember;

/** A notice of deletion that both topics have had. */
export interface PublishedNotice {
  at: number;
  /** The time of deletion that the notice gave. */
  deletesAt: number;
}

/** What planning needs to know about the cluster itself. */
export interface ClusterFacts {
  config: ClusterConfig;
  vpcId: string;
  /** EKS no longer knows the cluster. */
  deleted: boolean;
  /** The cluster is deleted and has no record, so only the operator's arguments say that it ever existed. */
  neverSeen: boolean;
  /** Timers, deletions, approvals and printed commands are all tied to this incarnation. */
  incarnation: Incarnation & { vpcId: string };
  /** The other clusters in the VPC that use the same cluster tag. */
  sharesTagWith: string[];
  sweep?: Job['sweep'];
  consent?: SweepConsent;
  /** Set for a scan, whose findings must not assume that a warden is deployed. */
  isSinglePass?: true;
  /** Set if a pause was in force when the run began. Cleanup then only observes, even for approved candidates. */
  whyPaused?: Message;
  /** When the last pause ended, or will end. Zero if there has been none. */
  pauseEndsAt: number;
  /** By stack id. Not set for a command, which informs its operator and has no subscribers. */
  publishedNotices?: ReadonlyMap<string, PublishedNotice>;
}

/** True when cleanup may only observe, regardless of the mode and of approvals. */
export const isObserveOnly = ({
  sharesTagWith,
  whyPaused,
}: Pick<ClusterFacts, 'sharesTagWith' | 'whyPaused'>): boolean => sharesTagWith.length > 0 || whyPaused !== undefined;

/** A neighbour that could not be read. */
export interface UnaskedNeighbour extends FailedRead {
  /** Not set when listing the clusters failed. */
  neighbour?: string;
  /** True for an enrolled cluster in this VPC, whose answer the warden normally has before it deletes. */
  isAnswerOwed?: boolean;
}

/** What the other clusters in the VPC said about a stack. */
export interface NeighbourAnswers {
  claims: Claim[];
  unasked: UnaskedNeighbour[];
}

/** A Route 53 record or a CloudFront origin that leads to a load balancer. */
export type DnsPointer = {
  /** The load balancer's DNS name. */
  target: string;
  /** Set if the pointer uses one of the load balancer's IP addresses, or its ARN, instead of the DNS name. */
  address?: string;
  /** Set if the pointer is indirect: the name of the record through which it reaches the load balancer. */
  via?: string;
  /** Set if the pointer is in another account than the cluster. */
  account?: string;
} & (
  | {
      source: 'route53';
      zoneId: string;
      name: string;
      type: string;
      setIdentifier?: string;
      /** True when external-dns manages the record for the stack's own owner, and that owner is no longer live. */
      keptByExternalDns: boolean;
      /** A Kubernetes object that sends its clients to this record. */
      usedBy?: string;
    }
  | { source: 'cloudfront'; distribution?: string; vpcOriginId?: string }
);

export interface DnsPointers {
  found: DnsPointer[];
  unread: FailedRead[];
  /** The DNS that was read in full, in words. Not set for a stack that has no load balancer. */
  read?: string[];
  /** Where the cluster's external-dns writes that the warden cannot read, in words. */
  elsewhere?: string[];
  /** Set if another run read the hosted zones. Such a copy can hold a stack, but never lets one be deleted. */
  isFromCopy?: true;
}

/** Why an allowed deletion cannot continue right now. A transient blocker clears by itself. */
export type DeletionBlocker = { reasons: string[] } & (
  | { transient: true; waitingFor: string }
  | { transient: false; cause?: BlockerCause }
);

export const loadBalancersOf = ({ resources }: Pick<Stack, 'resources'>): LoadBalancer[] =>
  resources.flatMap(({ loadBalancer }) => loadBalancer ?? []);
export const targetGroupsOf = ({ resources }: Pick<Stack, 'resources'>): TargetGroup[] =>
  resources.flatMap(({ targetGroup }) => targetGroup ?? []);
export const securityGroupsOf = ({ resources }: Pick<Stack, 'resources'>): SecurityGroup[] =>
  resources.flatMap(({ securityGroup }) => securityGroup ?? []);
export const resourceIdsOf = ({ resources }: Stack): string[] => resources.map(({ id }) => id);

export function finalizerOf({ kind, finalizer }: Stack): string {
  if (!finalizer) throw new Error(`an object waits for a stack of kind ${kind}, which has no finalizer`);
  return finalizer;
}

/** Returns the terminating objects that lose a finalizer if cleanup acts on the candidate. */
export const terminatingOwnersOf = (candidate: Candidate): Owner[] =>
  candidate.type === 'member' ? [candidate.member] : candidate.terminatingOwners;

export const hasOwnership = (candidate: Candidate, ...ownerships: Ownership[]): boolean =>
  candidate.type === 'stack' && ownerships.includes(candidate.ownership);

export const isOrphan = (candidate: Candidate): boolean => hasOwnership(candidate, 'absent', 'cluster-gone');

/** False for live, Auto Mode and unknown stacks, which are never deleted. */
export const needsDecision = (candidate: Candidate): boolean => !hasOwnership(candidate, 'live', 'managed', 'unknown');

export const hasKeepTag = ({ tags }: { tags: Tags }): boolean => Object.hasOwn(tags, KEEP_TAG);

export const hasProtectiveTag = (resource: { tags: Tags }): boolean =>
  hasKeepTag(resource) || belongsToCloudFormation(resource.tags);

/** True when the candidate would need a decision, but has the keep tag and no terminating object waits for it. */
export const isKeptByTag = (candidate: Candidate): boolean =>
  needsDecision(candidate) && terminatingOwnersOf(candidate).length === 0 && candidate.stack.resources.some(hasKeepTag);

/** The one word for a candidate's state that the CLI and the journal print. */
export const situationOf = (candidate: Candidate): Ownership | 'leaving' =>
  candidate.type === 'member' ? 'leaving' : candidate.ownership;

/** Returns a key for each claim and each terminating owner. A key changes only if its object or relation does. */
export const claimKeysOf = (candidate: Candidate): string[] => [
  ...candidate.claims.map(({ object, relation }) => `${relation} ${object.uid}`),
  ...terminatingOwnersOf(candidate).map(({ uid }) => `terminating ${uid}`),
];

const RELATION_WORDS: Record<Relation, string> = {
  holds: 'holds its finalizer',
  owns: 'is its owner',
  names: 'names its group',
  publishes: 'publishes or points at its DNS name',
  binds: 'binds one of its target groups',
  namesake: "has its owner's name but does not use it",
};

export const describeClaimant = ({ object, neighbour }: Pick<Claim, 'object' | 'neighbour'>): string =>
  neighbour ? `${labelOf(object)} in cluster ${neighbour}` : labelOf(object);

export const describeClaim = (claim: Claim): string => `${describeClaimant(claim)} ${RELATION_WORDS[claim.relation]}`;

export function describePointer(pointer: DnsPointer): string {
  const way = pointer.via ? `, by way of ${pointer.via},` : '';
  const account = pointer.account ? ` of account ${pointer.account}` : '';
  if (pointer.source === 'cloudfront')
    return pointer.distribution
      ? `an origin of CloudFront distribution ${pointer.distribution}${account}${way}`
      : `CloudFront VPC origin ${pointer.vpcOriginId}${account}`;
  const { type, name, setIdentifier, zoneId, keptByExternalDns, usedBy } = pointer;
  const set = setIdentifier === undefined ? '' : ` (${setIdentifier})`;
  const keeper = keptByExternalDns ? ', kept by external-dns' : '';
  return `Route 53 ${type} record ${plainDnsName(name)}${set} in zone ${zoneId}${account}${keeper}${usedBy ? `, which ${usedBy} names,` : way}`;
}

/** Returns a key that identifies the pointer. Approvals store these keys. */
export const pointerKeyOf = (pointer: DnsPointer): string =>
  pointer.source === 'cloudfront'
    ? `cloudfront ${pointer.distribution ?? pointer.vpcOriginId}`
    : `route53 ${pointer.zoneId} ${pointer.type} ${plainDnsName(pointer.name)} ${pointer.setIdentifier ?? ''}`;

/**
 * False for a record that external-dns left behind for the deleted owner, unless a live object points at that record.
 */
export const isSignOfUse = (pointer: DnsPointer): boolean =>
  pointer.source !== 'route53' || !pointer.keptByExternalDns || pointer.usedBy !== undefined;
