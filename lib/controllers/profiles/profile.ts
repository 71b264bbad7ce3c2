import * as z from 'zod';
import type { Container, Workload } from '../../kube/workload-model.js';
import type { Flags } from './flags.js';
import type { ProbeKinds } from './probes.js';

const publishingSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('service'), id: z.string() }),
  z.object({ type: z.literal('addresses'), addresses: z.array(z.string()) }),
  z.object({ type: z.literal('node-ips') }),
  /** It makes a load balancer for each object. */
  z.object({ type: z.literal('load-balancers') }),
  z.object({ type: z.literal('nothing'), why: z.string() }),
  z.object({ type: z.literal('unknown'), why: z.string() }),
]);

/** What an install writes into the status of the objects that it serves. */
export type Publishing = z.infer<typeof publishingSchema>;

const settingsSchema = z.object({
  publishes: publishingSchema,
  /** As namespace/name. Not set if it elects no leader, or the name cannot be read. */
  lease: z.string().optional(),
  /** It serves an IngressClass that has all that one of these entries gives. */
  ingressClasses: z.array(z.object({ name: z.string().optional(), controller: z.string().optional() })).default([]),
  /** The value of the class annotation that it serves. */
  classAnnotation: z.string().optional(),
  /** Whether it serves Ingresses that name no class, and why. */
  classless: z.enum(['by-flag', 'by-default']).optional(),
  /** With neither, it watches every namespace. */
  namespaces: z.array(z.string()).optional(),
  namespaceSelector: z.string().optional(),
  ignoredNamespaces: z.array(z.string()).optional(),
  /** The `loadBalancerClass` of the Services that it serves. */
  serviceClass: z.string().optional(),
  /** The `controllerName`s of the GatewayClasses that it serves. */
  gatewayControllers: z.array(z.string()).default([]),
  clusterTag: z.string().optional(),
  /** Where it builds load balancers, if its flags say so. */
  vpcId: z.string().optional(),
  region: z.string().optional(),
  /** Why its settings keep it from answering a probe in time. */
  whyNoProbe: z.string().optional(),
  /** Its pods are the proxy too, so that losing one can drop traffic. */
  carriesTraffic: z.boolean(),
  /** Its proxy's config is only in memory, and a new pod has to build it from the cluster's objects. */
  keepsConfigInMemory: z.boolean().default(false),
});

/** What one container's flags and environment come to. */
export type Settings = z.input<typeof settingsSchema>;

export const installSchema = settingsSchema.extend({
  /** The id of its Profile. */
  profile: z.string(),
  workload: z.object({
    kind: z.enum(['Deployment', 'DaemonSet', 'StatefulSet']),
    namespace: z.string(),
    name: z.string(),
  }),
  scaledToZero: z.boolean(),
  /** When it was seen to have replicas again, after it had none or was gone. */
  startedAt: z.number().optional(),
  /** Those that hold some of its settings, as namespace/name. */
  configMaps: z.array(z.string()).default([]),
  /** Its pods have their node's host name, and so the Lease's holder may be a node's name. */
  hostNetwork: z.boolean(),
});

/** One installed controller. It is stored between runs, since workloads are read only every few minutes. */
export type Install = z.infer<typeof installSchema>;

/** Whom a Warning is really about. It need not be the object that carries it. */
export type Cause =
  | { culprit: 'carrier' }
  /** Members of the carrier's group, as namespace/name, or by name alone where the message gives no more. */
  | { culprit: 'members'; ids: string[] }
  /** The carrier or its group is at fault, and the message names no member. */
  | { culprit: 'group' }
  /** `other` is an error that is not understood, and that hits unrelated objects alike. */
  | { culprit: 'controller'; part: 'role' | 'quota' | 'subnets' | 'throttling' | 'network' | 'webhook' | 'other' }
  | { culprit: 'unknown' };

/** One container of a workload, for a profile to recognise. */
export interface FoundContainer {
  flags: Flags;
  container: Container;
  workload: Workload;
  /** Undefined when it may not be read. */
  readConfigMap(id: string): Promise<Record<string, string> | undefined>;
}

/** All that the warden knows about one kind of controller. To add one, see docs/architecture.md. */
export interface Profile {
  id: string;
  title: string;
  /** The installs that a container is: none, if it is something else. Images get renamed, so flags come first. */
  recognise(found: FoundContainer): Settings[] | Promise<Settings[]>;
  /** The controller of its IngressClasses, where no other software claims that too. */
  ingressClassController?: string;
  /** The name of its Lease, to look for when its workload is not known. */
  defaultLease?: string;
  /** It serves only Services or Gateways. */
  servesNoIngress?: true;
  /** It builds one load balancer for an Ingress group, so one member can stop the changes of all. */
  groupsIngresses?: true;
  /** What it puts on a Service before it builds that Service's load balancer. */
  serviceFinalizer?: string;
  /** It writes a Service's status once and never looks again, so the warden may fill an empty one. */
  writesServiceStatusOnce?: true;
  /** EKS runs it outside the cluster, unless a workload shows otherwise. */
  runByEks?: true;
  /** It gives an address only to what it has routed, and nothing shows from outside whether it has. */
  publishesOnlyRouted?: true;
  /** Without these, its stall is named and never healed. */
  probes?: ProbeKinds;
  /** The end of the names of its admission webhooks, if they fail closed. */
  webhookDomain?: string;
  /** Whether it writes a status again that someone else has changed. */
  rewritesStatus: boolean;
  /** The longest that it takes to write a status that is due, when it is healthy. */
  answersWithin: number;
  /** The reasons of its Events. */
  events: {
    /** The Warnings with which it says that it could not apply an object. */
    failed: string[];
    /** With these it says that it did. */
    applied: string[];
    /** Only its leader sends these, so they are signs of life. */
    fromLeader: string[];
    /** The one of `failed` after which it applies nothing at all, until the object is corrected. */
    blocksAll?: string;
    /** The Warning that its proxy refused a new config, and so runs on one that a new pod could not build. */
    reloadFailed?: string;
  };
  /** Without it, a Warning is about its carrier. */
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

export const unknownSince = (why: string): Publishing => ({ type: 'unknown', why });

/** Controllers take their own namespace from this variable, which need not be the workload's. */
export const ownNamespaceOf = ({ container, workload }: FoundContainer): string =>
  container.env.POD_NAMESPACE || workload.namespace;
