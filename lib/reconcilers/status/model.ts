import type { Controller } from '../../controllers/controller-map.js';
import type { Finding } from '../../findings/model.js';
import type { Address, Ingress, Service } from '../../kube/model.js';
import type { ObservedObject, Work } from '../health/model.js';
import type { WorkTimes } from '../health/work.js';
import type { Unrouted } from './drift.js';
import type { AddressSource } from './source.js';
import type { DriftRecord, DriftRecords } from './state.js';

/** A status to write. */
export interface Repair {
  object: Ingress | Service;
  addresses: Address[];
  record: DriftRecord;
}

/** What to do about the addresses of one scope's objects. */
export interface StatusPlan {
  repairs: Repair[];
  /** Drift that the controller still has time to mend. */
  waiting: (Ingress | Service)[];
  findings: Finding[];
  drift: DriftRecords;
  /** Every object of the scope that has a controller, for the health check. */
  observed: ObservedObject[];
  /** False when the deadline came before all drift was judged. */
  complete: boolean;
}

/** An Ingress's controller, and where its address comes from. */
export interface Served {
  controller: Controller;
  source?: AddressSource;
  /** The source may not be what the controller publishes, so a status that has an address is left as it is. */
  fillOnly?: boolean;
}

/** No controller that the scope knows serves the Ingress. `source` is what the scope's others get. */
export interface Unserved {
  whyUnserved: string;
  source?: AddressSource;
}

/** How one scope finds its Ingresses' addresses: from a class's source, or from LBC's load balancers. */
export interface IngressSources {
  /** Reads what `place` needs for a page. */
  prepare(page: Ingress[]): Promise<void>;
  /** Undefined when an install that is none of the scope's serves the Ingress. */
  place(ingress: Ingress): Served | Unserved | undefined;
  /** Adds to an Ingress's record what only this scope can tell. */
  observe(ingress: Ingress, observed: ObservedObject): ObservedObject;
  /** Makes sure of what `prepare` read, before these Ingresses are written to. */
  confirm(due: Ingress[]): Promise<void>;
  /** What to write for an Ingress that drifts, and what its controller owes it. */
  resolve(
    ingress: Ingress,
    served: Served,
    times: WorkTimes,
  ): Promise<{ addresses: Address[]; unrouted?: Unrouted; work?: Work }>;
  /** About the sources themselves. */
  findings(): Promise<Finding[]>;
}
