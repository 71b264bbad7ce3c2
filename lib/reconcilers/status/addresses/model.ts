import type { Listener, LoadBalancer } from '../../../aws/model.js';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import type { ServedGateway } from '../../../controllers/discovery/gateways.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Warning } from '../../../controllers/warnings.js';
import type { Address, KubeEvent, Service, StatusObject } from '../../../kube/model.js';
import type { ClusterView } from '../cluster-reads.js';
import type { OwnLoadBalancers } from './load-balancers.js';
import type { AddressSource } from './sources/address-source.js';
import type { KnownAlb, ScopeState, SourceRecord } from './state.js';

/**
 * The cluster's Services: `byName` lists the Services that publish each address, and `ids` every Service that exists.
 */
export interface Publishers {
  byName: Map<string, string[]>;
  ids: Set<string>;
}

/** What is read about an object only once its repair is due. */
export interface RepairDetails {
  events: KubeEvent[];
  /** The listeners of the object's own load balancer, if it has one. */
  listeners: Listener[];
  /** True when the controller's workload has changed what it publishes since the workloads were last listed. */
  installChanged: boolean;
}

/** The input to one scope's plan. */
export interface StatusInput extends ClusterView {
  scope: ControllerScope;
  objects: StatusObject[];
  state: ScopeState;
  now: number;
  /** The Services that the scope's class publishes, by id. A Service that does not exist is left out. */
  services: Map<string, Service>;
  /** The live Gateways, which belong to LBC's scope as the LoadBalancer Services do. Not set while they are unread. */
  gateways?: Map<string, ServedGateway>;
  /** How far each discovered source is trusted, keyed by its install's workload. */
  sources: Map<string, { trust: 'confirmed' | 'guess' | 'contradicted'; record: SourceRecord }>;
  /** Not read while `state.albs` explains every status. */
  loadBalancers?: OwnLoadBalancers;
  /** The addresses that a due repair would write, and whose load balancer is known to be gone. */
  goneNames: string[];
  /** The keys of the controllers whose Lease has expired. */
  leaderless: Set<ControllerScope>;
  /** True when a failed read leaves open who serves the scope's objects, or with what. Nothing is then written. */
  hasUnreadInput: boolean;
  /** Read only if an Ingress has a wrong address. */
  publishers?: Publishers;
  /** Keyed by UID. An object is missing if the run ran out of time before reading its details. */
  details: Map<string, RepairDetails>;
}

/** Who serves an object, and where its address comes from. */
export interface ObjectServing {
  /**
   * `class`: an Ingress of a class. `alb`: an Ingress with an ALB that LBC manages. `service`: a LoadBalancer Service.
   * `gateway`: a Gateway.
   */
  by: 'class' | 'alb' | 'service' | 'gateway';
  /** Not set for a Service or Gateway that no known controller serves. */
  controller?: Controller;
  source?: AddressSource;
  /** The source may not be what the controller publishes, so a status that has an address is left as it is. */
  fillOnly?: boolean;
  /** Repair the status only if the controller was seen to give this generation of the object an address. */
  onlyIfRouted?: boolean;
  /** The object's own ALB or NLB, if the load balancers were read and there is exactly one. */
  loadBalancer?: LoadBalancer;
  /** The Service of the proxy of a Gateway that has no address, or is refused. */
  proxyService?: Service;
  /** The load balancers that the object's stack publishes, to remember for the next run. */
  alb?: { stack: string } & KnownAlb;
}

/** No single controller serves the Ingress. `source` is where the other Ingresses of its class get their address. */
export type Unserved = { whyUnserved: string; source?: AddressSource } | { rivals: Install[] };

/** Why a load balancer cannot be published for an object. */
interface Unrouted {
  reason: string;
  /** The names in the object's status whose load balancers no longer exist. */
  dead?: string[];
}

/** What to write for an object, or why nothing can be. */
export type AddressResolution = { addresses: Address[] } | { unrouted: Unrouted };

export type StatusVerdict =
  | { type: 'right' | 'terminating' | 'class-conflict' | 'no-source' }
  /** The controller still has time to write the status. */
  | { type: 'waiting' }
  /** The repair is due, but the run ran out of time before reading the object's details. */
  | { type: 'unread' }
  | { type: 'unserved'; why: string }
  /** Several controllers write the status, each with a different address. */
  | { type: 'shared'; rivals: Install[] }
  | { type: 'repair'; addresses: Address[] }
  /** With `freezesGroup`, the controller applies no change to the other members either. */
  | { type: 'rejected'; warning: Warning; freezesGroup: boolean }
  | { type: 'contested'; services: string[] }
  | { type: 'fight'; until: number }
  | ({ type: 'not-routed' } & Unrouted);

/** What the plan says about one object. */
export interface StatusOutcome {
  object: StatusObject;
  verdict: StatusVerdict;
  served?: ObjectServing;
  /** When the warden first saw that the object's status was wrong. */
  driftingSince?: number;
  /** The object's current Warning, if its Events were read and include one. */
  warning?: Warning;
}

/** A status to write. */
export interface Repair {
  object: StatusObject;
  addresses: Address[];
}

export interface StatusPlan {
  /** No outcome is listed for an object that is ignored, or that an install outside the scope serves. */
  outcomes: StatusOutcome[];
  /** In the order in which to write them. */
  repairs: Repair[];
  state: ScopeState;
}

/** A scope's plan, and the repairs from it that were written. */
export interface PlannedScope {
  input: StatusInput;
  plan: StatusPlan;
  done: Repair[];
}
