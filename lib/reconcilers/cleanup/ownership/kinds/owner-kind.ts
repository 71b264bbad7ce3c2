import type { Owner, TargetGroupBinding } from '../../../../kube/model.js';
import type { ClusterObjects, Relation, Resource, Stack } from '../../model.js';

/** What a resource's tags say: the name of its stack, and the clusters that own it. */
export interface StackTags {
  name: string;
  clusterTags: string[];
}

/** A kind of owner for which a controller creates load balancers. To add a kind, see docs/architecture.md. */
export interface OwnerKind {
  /** The prefix of the ids of this kind's stacks. */
  id: string;
  /** The kind of Kubernetes object that owns these stacks, if any. */
  objectKind?: Owner['kind'];
  /** Defaults to `owner`. */
  lifetime?: Stack['lifetime'];
  /** Set when resources are tagged with the EKS cluster's name, regardless of `clusterTag`. */
  tagsWithEksName?: true;
  /** Returns the owner of the named stack, in words. */
  describeOwner(name: string): string;
  /** Returns the stack that a resource belongs to, in any cluster. `all` is every resource in the VPC. */
  recognise(resource: Resource, all: Resource[]): StackTags | undefined;
  /** Returns an object's index keys. `relation` is called only for the stacks whose `keyOf` is among them. */
  keysOf(object: Owner, cluster: ClusterObjects): string[];
  /** Returns a stack's index key. Defaults to the stack's name. */
  keyOf?(name: string): string;
  /**
   * Returns how an object is related to the named stack. `publishes`: it publishes or points at the stack's DNS name.
   */
  relation(name: string, object: Owner, context: { cluster: ClusterObjects; publishes: boolean }): Relation | undefined;
  /** Returns the names of the stacks whose finalizer an object has, even if they have no resources left. */
  stacksWithFinalizerOn(object: Owner): string[];
  finalizer?(name: string): string;
  /** Returns why the stack's owner cannot be determined, or undefined if it can. */
  whyUnknown?(stack: Stack, cluster: ClusterObjects): string | undefined;
  /** True when the controller generated this TargetGroupBinding for the stack. */
  generated?(name: string, binding: TargetGroupBinding): boolean;
}
