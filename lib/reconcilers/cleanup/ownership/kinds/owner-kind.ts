import type { Owner, TargetGroupBinding } from '../../../../kube/model.js';
import type { ClusterObjects, Relation, Resource, Stack } from '../../model.js';

/** What a resource's tags say: the name of its stack, and the clusters that call it their own. */
export interface StackTags {
  name: string;
  clusterTags: string[];
}

/** One kind of thing that causes load balancers. To add one, see docs/architecture.md. */
export interface OwnerKind {
  /** The first part of its stacks' ids. */
  id: string;
  /** The kind of Kubernetes object that owns its stacks, if any does. */
  objectKind?: Owner['kind'];
  /** Defaults to `owner`. */
  lifetime?: Stack['lifetime'];
  /** Its resources carry the EKS cluster's name, whatever `clusterTag` is. */
  tagsWithEksName?: true;
  /** The owner of the stack of this name, in words. */
  describeOwner(name: string): string;
  /** The stack that a resource belongs to, whatever the cluster. `all` is every resource in the VPC. */
  recognise(resource: Resource, all: Resource[]): StackTags | undefined;
  /** An index: an object is asked for its `relation` to the stacks whose `keyOf` is among these. */
  keysOf(object: Owner, cluster: ClusterObjects): string[];
  /** Defaults to the stack's name. */
  keyOf?(name: string): string;
  /** `publishes` says whether the object shows the stack's DNS name. */
  relation(name: string, object: Owner, context: { cluster: ClusterObjects; publishes: boolean }): Relation | undefined;
  /** The names of the stacks whose finalizer an object holds, even if nothing is left of them. */
  stacksWithFinalizerOn(object: Owner): string[];
  finalizer?(name: string): string;
  /** Why it cannot be known whether the stack has an owner. */
  whyUnknown?(stack: Stack, cluster: ClusterObjects): string | undefined;
  /** Whether the controller generated this TargetGroupBinding for the stack. */
  generated?(name: string, binding: TargetGroupBinding): boolean;
}
