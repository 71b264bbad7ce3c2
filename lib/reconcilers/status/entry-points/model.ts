// An entry point is an address that live Ingresses or Gateways publish: an ALB, or the load balancer and Service of a
// proxy. Traffic to it passes up to three links: the load balancer, its targets and the proxy.

import * as z from 'zod';
import type { LoadBalancer, Target } from '../../../aws/model.js';
import { incarnationSchema } from '../../../config/incarnation.js';
import type { Gateway, Ingress, Service } from '../../../kube/model.js';

const failureSchema = z.object({
  /** The first and the latest of an unbroken row of reads that found the link broken. */
  since: z.number(),
  seenAt: z.number(),
  /** Set once the link has been broken for long enough to page. Only a read that finds it working clears this. */
  isDown: z.literal(true).optional(),
});

export type LinkFailure = z.infer<typeof failureSchema>;

const loadBalancerSchema = z.object({
  id: z.string(),
  name: z.string(),
  type: z.enum(['application', 'network', 'gateway', 'classic']),
  createdAt: z.number().optional(),
  failure: failureSchema.optional(),
});

const proxySchema = z.object({
  /** As namespace/name. */
  service: z.string(),
  /** `unknown`: nothing shows whether the proxy has pods, or should have. */
  state: z.enum(['serving', 'no-ready-pod', 'scaled-to-zero', 'service-deleted', 'terminating', 'unknown']),
  readyPods: z.number(),
  hasServed: z.literal(true).optional(),
  failure: failureSchema.optional(),
});

const targetGroupSchema = z.object({
  /** The ARN of a target group, or of a Classic load balancer. */
  id: z.string(),
  targets: z.number(),
  reachable: z.number(),
  wasReachable: z.literal(true).optional(),
  failure: failureSchema.optional(),
});

export type TargetGroupRecord = z.infer<typeof targetGroupSchema>;

const entryPointSchema = z.object({
  address: z.string(),
  /** Set once a run has found no link broken. Only such an entry point can be down. */
  wasUp: z.literal(true).optional(),
  /** Set once the warden has seen the load balancer in this account. */
  loadBalancer: loadBalancerSchema.optional(),
  /** When the warden first and last looked for a load balancer that it has never found. */
  notFound: z.object({ since: z.number(), at: z.number() }).optional(),
  proxy: proxySchema.optional(),
  /** Kept only for a proxy, since an application's own backends are not the warden's business. */
  targetGroups: z.array(targetGroupSchema).optional(),
  /** When the target groups were listed. */
  listedAt: z.number().optional(),
  controller: z.string().optional(),
  ingresses: z.number(),
  gateways: z.number(),
  /** The first few host names. */
  hosts: z.array(z.string()),
});

/** What the warden remembers of an entry point. The record of a working one does not change from run to run. */
export type EntryPointRecord = z.infer<typeof entryPointSchema>;

export const entryPointsSchema = z.object({ incarnation: incarnationSchema, entryPoints: z.array(entryPointSchema) });

/** An address, and what stands behind it in the cluster. */
export interface PublishedAddress {
  address: string;
  /** Empty for a proxy's address that no object has at the moment. */
  objects: (Ingress | Gateway)[];
  hosts: string[];
  /** The proxy's Service. */
  service?: Service;
  /** The controller's name, in words. */
  controller?: string;
}

type LoadBalancerReading =
  | { found: Pick<LoadBalancer, 'id' | 'name' | 'type' | 'createdAt'> }
  /** `hasSuccessor`: the same owner has a newer load balancer. */
  | { found?: undefined; hasSuccessor: boolean };

export interface ProxyReading extends Pick<z.infer<typeof proxySchema>, 'service' | 'state' | 'readyPods'> {
  /** Not set once the Service is deleted. */
  object?: Service;
}

/** What one run read about an entry point. A reading is missing if it failed, or was not due. */
export interface EntryPointFacts extends PublishedAddress {
  before?: EntryPointRecord;
  loadBalancer?: LoadBalancerReading;
  proxy?: ProxyReading;
  /** Set when this run listed the load balancer's target groups. */
  targetGroupIds?: string[];
  /** The targets of each group that this run read, by ARN. */
  targets: Map<string, Target[]>;
}
