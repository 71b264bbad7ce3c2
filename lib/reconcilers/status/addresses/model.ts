import type { Listener, LoadBalancer } from '../../../aws/model.js';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Warning } from '../../../controllers/warnings.js';
import type { Address, KubeEvent, Service, StatusObject } from '../../../kube/model.js';
import type { ClusterView } from '../cluster-reads.js';
import type { OwnLoadBalancers } from './load-balancers.js';
import type { AddressSource } from './sources/address-source.js';
import type { KnownAlb, ScopeState, SourceRecord } from './state.js';

/** The cluster's Services: which publish each name, and which exist. */
export interface Publishers {
  byName: Map<string, string[]>;
  ids: Set<string>;
}

/** What is read about an object only once its repair is due. */
export interface RepairDetails {
  events: KubeEvent[];
  /** Those of its load balancer, if it has one of its own. */
  listeners: Listener[];
  /** Its controller's workload publishes something else than when the workloads were last listed. */
  installChanged: boolean;
}

/** All that the plan for one scope is made from. */
export interface StatusInput extends ClusterView {
  scope: ControllerScope;
  objects: StatusObject[];
  state: ScopeState;
  now: number;
  /** The Services that the scope's class publishes, by id. One that does not exist is left out. */
  services: Map<string, Service>;
  /** By the workload of each discovered install. */
  sources: Map<string, { trust: 'confirmed' | 'guess' | 'contradicted'; record: SourceRecord }>;
  /** Not read while `state.albs` explains every status. */
  loadBalancers?: OwnLoadBalancers;
  /** The keys of the controllers whose Lease has expired. */
  leaderless: Set<ControllerScope>;
  /** Read only if an Ingress has a wrong address. */
  publishers?: Publishers;
  /** By UID. An object is missing if the run had no time left to read about it. */
  details: Map<string, RepairDetails>;
}

/** Who serves an object, and where its address comes from. */
export interface ObjectServing {
  /** An Ingress of a class, an Ingress with an ALB of LBC's, or a LoadBalancer Service. */
  by: 'class' | 'alb' | 'service';
  /** Not set for a Service that no known controller serves. */
  controller?: Controller;
  source?: AddressSource;
  /** The source may not be what the controller publishes, so a status that has an address is left as it is. */
  fillOnly?: boolean;
  /** It gets only an address that its controller was seen to give this generation. */
  onlyIfRouted?: boolean;
  /** Its own ALB or NLB, if the load balancers were read and there is exactly one. */
  loadBalancer?: LoadBalancer;
  /** What its stack publishes, to remember for the next run. */
  alb?: { stack: string } & KnownAlb;
}

/** No single controller serves the Ingress. `source` is where the others of its class get their address. */
export type Unserved = { whyUnserved: string; source?: AddressSource } | { rivals: Install[] };

/** Why a load balancer cannot be published for an object. */
interface Unrouted {
  reason: string;
  /** The names in its status whose load balancers no longer exist. */
  dead?: string[];
}

/** What to write for an object, or why nothing can be. */
export type AddressResolution = { addresses: Address[] } | { unrouted: Unrouted };

export type StatusVerdict =
  | { type: 'right' | 'terminating' | 'class-conflict' | 'no-source' }
  /** Its controller still has time to write the status. */
  | { type: 'waiting' }
  /** Its repair is due, but the run had no time left to judge it. */
  | { type: 'unread' }
  | { type: 'unserved'; why: string }
  /** Several controllers write its status, each with an address of its own. */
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
  /** When the warden first saw its status wrong. */
  driftingSince?: number;
  /** Set once its Events were read, and one of them is a Warning that stands. */
  warning?: Warning;
}

/** A status to write. */
export interface Repair {
  object: StatusObject;
  addresses: Address[];
}

export interface StatusPlan {
  /** Objects that are ignored, or that an install outside the scope serves, have none. */
  outcomes: StatusOutcome[];
  /** In the order in which to write them. */
  repairs: Repair[];
  state: ScopeState;
}

/** A scope that was planned, and what was written of its plan. */
export interface PlannedScope {
  input: StatusInput;
  plan: StatusPlan;
  done: Repair[];
}
