import { plainDnsName } from '../../aws/dns-names.js';
import type { FailedRead, LoadBalancer, SecurityGroup, Tags, TargetGroup } from '../../aws/model.js';
import { belongsToCloudFormation, KEEP_TAG } from '../../aws/tags.js';
import type { Incarnation } from '../../config/incarnation.js';
import type { ClusterConfig } from '../../config/model.js';
import type { BlockerCause } from '../../findings/catalogue/deletions.js';
import type { IngressClass, Owner, TargetGroupBinding } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import type { Message } from '../../util/message.js';
import type { ElbResource } from '../run/elb-index.js';
import type { SweepConsent } from '../run/platform.js';

/** A load balancer, target group or security group. One from the tagging API alone has only its ARN and its tags. */
export interface Resource extends ElbResource {
  /** Set for a security group, whose `id` is then the group's id. */
  securityGroup?: SecurityGroup;
}

/** Everything in AWS that one Ingress, Ingress group, Service or Gateway caused. It is not a CloudFormation stack. */
export interface Stack {
  /** As kind:name. */
  id: string;
  /** The id of its OwnerKind. */
  kind: string;
  name: string;
  /** Its owner in words, such as "Ingress shop/web". */
  owner: string;
  /** What it lasts as long as. A `managed` stack is never deleted. */
  lifetime: 'owner' | 'cluster' | 'managed';
  /** What its controller puts on the owner until the stack is deleted. */
  finalizer?: string;
  resources: Resource[];
}

/** The Kubernetes objects that decide who owns a stack. */
export interface ClusterObjects {
  /** Every Ingress, Service and Gateway. */
  owners: Owner[];
  bindings: TargetGroupBinding[];
  classes: IngressClass[];
  /** The group that each IngressClassParams sets. */
  classGroups: Map<string, string | undefined>;
  gatewaysRead: boolean;
}

/** How a Kubernetes object is related to a stack. Approvals and deletions store these words. */
export type Relation =
  /** It has the stack's finalizer. */
  | 'holds'
  /** The controller would give it this stack. */
  | 'owns'
  /** It names the stack's Ingress group. */
  | 'names'
  /** It shows, or points at, the DNS name of one of the stack's load balancers. */
  | 'publishes'
  /** It is another cluster's TargetGroupBinding for one of the stack's target groups. */
  | 'binds'
  /** It only has the same name as the owner: it was re-created, moved to a group, or changed its type. */
  | 'namesake';

/** A live object that refers to a stack in any way, and so a reason to keep it. It need not be the owner. */
export interface Claim {
  object: Owner | TargetGroupBinding;
  relation: Relation;
  /** Set for an object of another cluster. */
  neighbour?: string;
}

/** Who owns a stack: the rows of the table in docs/cleanup.md. */
export type Ownership =
  | 'live'
  /** Something that would tell could not be read. */
  | 'unknown'
  /** It is EKS Auto Mode's. */
  | 'managed'
  /** Its owner is terminating, and no live object but a namesake refers to it. */
  | 'stuck'
  /** Its owner no longer exists, and no live object refers to it. */
  | 'absent'
  /** An object with the owner's name exists, but no longer uses this stack. */
  | 'superseded'
  /** It has no live owner, but other objects publish its name or name its group. */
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

/** A terminating Ingress whose Ingress group has live members. It may lose its finalizer; the stack stays. */
export interface LeavingMember {
  type: 'member';
  /** The stack's id, followed by #namespace/name. */
  id: string;
  stack: Stack;
  member: Owner;
  claims: Claim[];
}

/** One thing to decide about. */
export type Candidate = StackCandidate | LeavingMember;

/** What planning needs to know about the cluster itself. */
export interface ClusterFacts {
  config: ClusterConfig;
  vpcId: string;
  /** EKS no longer knows the cluster. */
  deleted: boolean;
  /** The cluster is deleted and has no record, so only an operator's word says that it ever existed. */
  neverSeen: boolean;
  /** Timers, deletions, approvals and printed commands are all tied to this. */
  incarnation: Incarnation & { vpcId: string };
  /** The other clusters in the VPC that use the same cluster tag. */
  sharesTagWith: string[];
  consent?: SweepConsent;
  /** Set for a scan, whose findings cannot count on a deployed warden. */
  looksOnce?: true;
  /** Set if a pause was in force when the run began. Cleanup then only observes, even what is approved. */
  whyPaused?: Message;
  /** When the last pause ended, or will end. Zero if there has been none. */
  pauseEndsAt: number;
}

/** Whether cleanup may only observe, whatever the mode and the approvals say. */
export const isObserveOnly = ({
  sharesTagWith,
  whyPaused,
}: Pick<ClusterFacts, 'sharesTagWith' | 'whyPaused'>): boolean => sharesTagWith.length > 0 || whyPaused !== undefined;

/** What the other clusters in the VPC said about a stack. */
export interface NeighbourAnswers {
  claims: Claim[];
  /** Without `neighbour`, it is the list of clusters that could not be read. */
  unasked: (FailedRead & { neighbour?: string })[];
}

/** A Route 53 record or a CloudFront origin that leads to a load balancer. */
export type DnsPointer = {
  /** The load balancer's DNS name. */
  target: string;
  /** What it names instead: one of the load balancer's IP addresses, or its ARN. */
  address?: string;
  /** The record that it names instead, which leads on to the load balancer. */
  via?: string;
} & (
  | {
      source: 'route53';
      zoneId: string;
      name: string;
      type: string;
      setIdentifier?: string;
      /** external-dns keeps it for the stack's own vanished owner. */
      keptByExternalDns: boolean;
      /** A Kubernetes object that sends its clients to this record. */
      usedBy?: string;
    }
  | { source: 'cloudfront'; distribution: string }
);

export interface DnsPointers {
  found: DnsPointer[];
  unread: FailedRead[];
}

/** Why a deletion that is allowed cannot go on just now. A transient blocker goes away without anyone's help. */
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

/** The terminating objects that lose a finalizer if the candidate goes ahead. */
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

/** It would be in question, but somebody has chosen to keep it, and no object waits for it. */
export const isKept = (candidate: Candidate): boolean =>
  needsDecision(candidate) && terminatingOwnersOf(candidate).length === 0 && candidate.stack.resources.some(hasKeepTag);

/** The one word for a candidate's state that the CLI and the journal print. */
export const situationOf = (candidate: Candidate): Ownership | 'leaving' =>
  candidate.type === 'member' ? 'leaving' : candidate.ownership;

/** One key for each claim and waiting object. A key stays the same for as long as its object and relation do. */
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
  if (pointer.source === 'cloudfront') return `an origin of CloudFront distribution ${pointer.distribution}${way}`;
  const { type, name, setIdentifier, zoneId, keptByExternalDns, usedBy } = pointer;
  const set = setIdentifier === undefined ? '' : ` (${setIdentifier})`;
  const keeper = keptByExternalDns ? ', kept by external-dns' : '';
  return `Route 53 ${type} record ${plainDnsName(name)}${set} in zone ${zoneId}${keeper}${usedBy ? `, which ${usedBy} names,` : way}`;
}

/** What tells one pointer from another, for an approval to store. */
export const pointerKeyOf = (pointer: DnsPointer): string =>
  pointer.source === 'cloudfront'
    ? `cloudfront ${pointer.distribution}`
    : `route53 ${pointer.zoneId} ${pointer.type} ${plainDnsName(pointer.name)} ${pointer.setIdentifier ?? ''}`;

/** A record that only mirrors the vanished owner is no sign of use. What points at that record is. */
export const isSignOfUse = (pointer: DnsPointer): boolean =>
  pointer.source !== 'route53' || !pointer.keptByExternalDns || pointer.usedBy !== undefined;
