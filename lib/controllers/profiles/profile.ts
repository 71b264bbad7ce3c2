import * as z from 'zod';
import type { Gateway, Service } from '../../kube/model.js';
import type { Container, Workload } from '../../kube/workload-model.js';
import type { Flags } from './flags.js';
import type { ProbeSpecs } from './probes.js';

const publishingSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('service'), id: z.string() }),
  z.object({ type: z.literal('addresses'), addresses: z.array(z.string()) }),
  z.object({ type: z.literal('node-ips') }),
  /** The controller creates a load balancer for each object. */
  z.object({ type: z.literal('load-balancers') }),
  z.object({ type: z.literal('nothing'), why: z.string() }),
  z.object({ type: z.literal('unknown'), why: z.string() }),
]);

/** What an install writes into the status of the objects that it serves. */
export type Publishing = z.infer<typeof publishingSchema>;

const settingsSchema = z.object({
  publishes: publishingSchema,
  /**
   * The leader election Lease, as namespace/name. Not set if the install elects no leader, or the name is unreadable.
   */
  lease: z.string().optional(),
  /** The install serves an IngressClass that matches every field of any one of these entries. */
  ingressClasses: z.array(z.object({ name: z.string().optional(), controller: z.string().optional() })).default([]),
  /** The value of the class annotation that the install serves. */
  classAnnotation: z.string().optional(),
  /** Set if the install serves Ingresses that name no class; the value says why. */
  classless: z.enum(['by-flag', 'by-default']).optional(),
  /** With neither `namespaces` nor `namespaceSelector`, the install watches every namespace. */
  namespaces: z.array(z.string()).optional(),
  namespaceSelector: z.string().optional(),
  ignoredNamespaces: z.array(z.string()).optional(),
  /** The `loadBalancerClass` of the Services that the install serves. */
  serviceClass: z.string().optional(),
  /** The `controllerName`s of the GatewayClasses that the install serves. */
  gatewayControllers: z.array(z.string()).default([]),
  clusterTag: z.string().optional(),
  /** The VPC and region in which the install creates load balancers, if its flags name them. */
  vpcId: z.string().optional(),
  region: z.string().optional(),
  /** Why the install's settings keep it from answering a probe in time. */
  whyNoProbe: z.string().optional(),
  /** Why a restart of this version could take its proxies down. */
  whyNoRestart: z.string().optional(),
  /** True when the controller's pods are also the proxy, so that losing a pod can drop traffic. */
  carriesTraffic: z.boolean(),
  /** True when the proxy's config is only in memory, so a new pod must rebuild it from the cluster's objects. */
  keepsConfigInMemory: z.boolean().default(false),
});

/** The settings that a profile derives from one container's flags and environment. */
export type Settings = z.input<typeof settingsSchema>;

export const installSchema = settingsSchema.extend({
  /** The id of the install's Profile. */
  profile: z.string(),
  workload: z.object({
    kind: z.enum(['Deployment', 'DaemonSet', 'StatefulSet']),
    namespace: z.string(),
    name: z.string(),
  }),
  scaledToZero: z.boolean(),
  /** Set while no pod is known to run with the template's address source, as in a rollout that has not finished. */
  isSourceUnproven: z.literal(true).optional(),
  /** When the workload was created, or first seen with replicas again after it was scaled to zero. */
  startedAt: z.number().optional(),
  /** The ConfigMaps that hold some of the install's settings, as namespace/name. */
  configMaps: z.array(z.string()).default([]),
  /** RBAC denies one of those ConfigMaps. The settings are then the last known ones, or else the defaults. */
  hasUnreadConfigMap: z.literal(true).optional(),
  /** With `hostNetwork`, pods have their node's hostname, so the Lease's holder may be a node's name. */
  hostNetwork: z.boolean(),
});

/** A controller installed in a cluster. Stored between runs, since workloads are read only every few minutes. */
export type Install = z.infer<typeof installSchema>;

/** Who is at fault for a Warning. The culprit need not be the Event's involved object. */
export type Cause =
  | { culprit: 'involved-object' }
  /** Members of the involved object's group, as namespace/name, or by name alone if the message has no namespace. */
  | { culprit: 'members'; ids: string[] }
  /** The involved object or its group is at fault, and the message names no member. */
  | { culprit: 'group' }
  /** `other` is an unrecognised error that occurs on several unrelated objects. */
  | { culprit: 'controller'; part: 'role' | 'quota' | 'subnets' | 'throttling' | 'network' | 'webhook' | 'other' }
  | { culprit: 'unknown' };

/** A workload's container, for a profile to recognise. */
export interface FoundContainer {
  flags: Flags;
  container: Container;
  workload: Workload;
  /** Returns undefined when the ConfigMap cannot be read, as on permission denied. */
  readConfigMap(id: string): Promise<Record<string, string> | undefined>;
}

/** All that the warden knows about one kind of controller. To add one, see docs/architecture.md. */
export interface Profile {
  id: string;
  title: string;
  /**
   * Returns the settings of each install that a container runs, or none if it is other software. Images get renamed, so
   * match on flags first.
   */
  recognise(found: FoundContainer): Settings[] | Promise<Settings[]>;
  /** The `spec.controller` of this controller's IngressClasses, if no other software uses the same value. */
  ingressClassController?: string;
  /** The name of the Lease to look for when the controller's workload is not known. */
  defaultLease?: string;
  /** The controller serves only Services or Gateways. */
  servesNoIngress?: true;
  /** The controller creates one load balancer per Ingress group, so one bad member can block changes to all. */
  groupsIngresses?: true;
  /** The finalizer that the controller adds to a Service before it creates the Service's load balancer. */
  serviceFinalizer?: string;
  /** The controller writes a Service's status once and never rechecks it, so the warden may fill an empty status. */
  writesServiceStatusOnce?: true;
  /** EKS runs the controller in its managed control plane, unless a workload for it is found in the cluster. */
  runByEks?: true;
  /** The controller gives an address only to objects that it has routed, and the warden cannot see which those are. */
  publishesOnlyRouted?: true;
  /** How to probe the controller. Without probes, a stalled controller is reported but never healed. */
  probes?: ProbeSpecs;
  /** True when a Service belongs to this Gateway's proxy. Without this method, Gateway API's own label says so. */
  isProxyOf?(service: Service, gateway: Gateway): boolean;
  /** How long the controller's Lease can be expired before it recovers unaided, if that is longer than a handover. */
  recoversWithin?: number;
  /** The name suffix of the controller's admission webhooks, if they fail closed. */
  webhookDomain?: string;
  /** True when the controller restores a status that someone else has changed. */
  rewritesStatus: boolean;
  /** The longest that a healthy controller takes to write a status that is due. */
  writesStatusWithin: number;
  /** The `reason` values of the controller's Events. */
  events: {
    /** Warnings that mean the controller could not apply an object. A reason here must be in no other profile's list. */
    failed: string[];
    /** Events that mean the controller applied an object. */
    applied: string[];
    /** Events that only the leader emits, and that therefore show that the leader is working. */
    fromLeader: string[];
    /** The reason in `failed` after which the controller applies nothing at all, until the object is corrected. */
    blocksAll?: string;
    /**
     * The Warning that the proxy rejected a new config. The proxy keeps running on the old config, which a new pod
     * could not rebuild.
     */
    reloadFailed?: string;
  };
  /** Returns who is at fault for a Warning. Without this method, the involved object always is. */
  causeOf?(message: string): Cause;
  /** How to give an install a Lease of its own. */
  ownLeaseAdvice?: string;
}

export const NO_EVENTS: Profile['events'] = { failed: [], applied: [], fromLeader: [] };

/** A Service that a flag names, with or without its namespace. */
export const publishingService = (name: string, { namespace }: Workload): Publishing => ({
  type: 'service',
  id: name.includes('/') ? name : `${namespace}/${name}`,
});

export const unknownBecause = (why: string): Publishing => ({ type: 'unknown', why });

/** Returns the namespace that a controller treats as its own. POD_NAMESPACE need not be the workload's namespace. */
export const ownNamespaceOf = ({ container, workload }: FoundContainer): string =>
  container.env.POD_NAMESPACE || workload.namespace;
