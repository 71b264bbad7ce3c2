import type { LoadBalancer, SecurityGroup, Tags, TargetGroup } from '../../aws/model.js';
import type { Binding, IngressClass, Owner } from '../../kube/model.js';

/** A tagged AWS resource. A glance through the tagging API leaves out the ELB descriptions. */
export interface Part {
  id: string;
  tags: Tags;
  loadBalancer?: LoadBalancer;
  targetGroup?: TargetGroup;
  securityGroup?: SecurityGroup;
}

/** The cluster, as far as ownership goes. */
export interface ClusterObjects {
  owners: Owner[];
  bindings: Binding[];
  classes: IngressClass[];
  classGroups: Map<string, string | undefined>;
  gatewaysRead: boolean;
}

/** How an object stands to a stack: it holds its finalizer, is or would become its owner, names its group, or only shares a name. */
type Tie = 'holds' | 'owns' | 'names' | 'namesake';

/** One kind of thing that causes load balancers. To add one, see docs/architecture.md. */
export interface OwnerKind {
  /** The first part of its stacks' ids. */
  id: string;
  /** Set when its stacks are never deleted, or only with their cluster. */
  lifetime?: 'managed' | 'cluster';
  /** The stack that a resource belongs to, whatever the cluster. `all` is every resource in the VPC. */
  recognise(part: Part, all: Part[]): { name: string; clusterTags: string[] } | undefined;
  /** The stacks that an object may be tied to, under the same keys as `keyOf`. */
  keysOf(object: Owner, cluster: ClusterObjects): string[];
  /** Defaults to the stack's name. */
  keyOf?(name: string): string;
  tie(name: string, object: Owner, context: { cluster: ClusterObjects; publishes: boolean }): Tie | undefined;
  /** The stacks that a terminating object waits for, even if nothing is left of them. */
  heldBy(object: Owner): string[];
  finalizer?(name: string): string;
  /** Why it cannot be known whether the stack has an owner. */
  unknown?(stack: Stack, cluster: ClusterObjects): string | undefined;
  /** Whether the controller generated this TargetGroupBinding for the stack. */
  generated?(name: string, binding: Binding): boolean;
}

/** Everything in AWS that one owner caused. */
export interface Stack {
  /** As kind:name. */
  id: string;
  kind: OwnerKind;
  name: string;
  parts: Part[];
}

export interface Claim {
  object: Owner;
  how: Tie | 'publishes';
}

/** The rows of the ownership table in docs/cleanup.md. */
export type Situation =
  'live' | 'unknown' | 'managed' | 'stuck' | 'leaving' | 'absent' | 'superseded' | 'claimed' | 'cluster-gone';

/** One decision to make: about a stack, or about one member that is leaving a live group. */
export interface Case {
  /** The stack's id; for a member, followed by #namespace/name. */
  id: string;
  stack: Stack;
  situation: Situation;
  /** The objects whose deletion waits for this stack. */
  terminating: Owner[];
  /** Every terminating object that is tied to it, with or without the finalizer. */
  departing?: Owner[];
  /** The live objects that are tied to it. */
  claims: Claim[];
  unknown?: string;
}

export const loadBalancersOf = ({ parts }: Stack): LoadBalancer[] =>
  parts.flatMap(({ loadBalancer }) => loadBalancer ?? []);
export const targetGroupsOf = ({ parts }: Stack): TargetGroup[] =>
  parts.flatMap(({ targetGroup }) => targetGroup ?? []);
export const securityGroupsOf = ({ parts }: Stack): SecurityGroup[] =>
  parts.flatMap(({ securityGroup }) => securityGroup ?? []);
export const resourceIdsOf = ({ parts }: Stack): string[] => parts.map(({ id }) => id);

export function finalizerOf({ kind, name }: Stack): string {
  if (!kind.finalizer) throw new Error(`an object waits for a stack of kind ${kind.id}, which has no finalizer`);
  return kind.finalizer(name);
}

/** Stable for as long as it is the same object making the same claim. */
export const claimKeysOf = ({ claims, terminating }: Case): string[] => [
  ...claims.map(({ object, how }) => `${how} ${object.uid}`),
  ...terminating.map(({ uid }) => `terminating ${uid}`),
];
