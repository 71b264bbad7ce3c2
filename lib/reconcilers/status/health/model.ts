import type { Controller } from '../../../controllers/discovery/controller-map.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import type { LeaseReading } from '../../../controllers/leases.js';
import type { Cause } from '../../../controllers/profiles/profile.js';
import type { Warning } from '../../../controllers/warnings.js';
import type { ControllerLease, KubeEvent, NamedObject, ObjectRef, Revision } from '../../../kube/model.js';
import type { ProbeReading } from '../probes/record.js';
import type { Probing } from '../probes/target.js';
import type { ControllerHistory } from './history.js';
import type { Stall } from './stall.js';

/** Something that the answer depends on could not be read. */
type Unknown = 'unknown';

/** Something that a working controller has to answer. */
export interface Work {
  /** Since when the controller could have answered it. */
  since: number;
  /** Cleanup is about to finish this deletion, which removes the evidence. */
  takenOver?: true;
  /** The controller has put its finalizer on the object, so a worker has taken it up. */
  isBegun?: true;
}

/** An Ingress, Service or Gateway, with what it says about its controller. */
export interface ServedObject extends Pick<ObjectRef, 'kind' | 'namespace' | 'name' | 'uid'>, Revision {
  controller: Controller;
  /** When the controller last wrote its status or finalizer. Zero if it never did. */
  answeredAt: number;
  /** The Ingress group that it is in. */
  group?: string;
  /** Its stack has an ALB. */
  hasAlb?: boolean;
  terminatingSince?: number;
  /** A fault of its own that stops its whole group, and that no Event reports. */
  breaksGroup?: string;
  /** Set once its Events were read, and one of them is a Warning that stands. */
  warning?: Warning;
  /** Set while its status is not right. */
  driftingSince?: number;
  work?: Work;
  /** This run has written its status. */
  wasRepaired?: boolean;
}

/** A Warning that stands, with the object that carries it and whom it is really about. */
export interface Failure {
  involvedObject: NamedObject & { uid?: string; group?: string };
  warning: Pick<Warning, 'reason' | 'message' | 'at'>;
  cause: Cause;
}

/** What a controller's Warnings say. */
export interface Failures {
  all: Failure[];
  /** After one of these, the controller applies nothing at all. */
  blocking: Failure[];
}

/** All that was read about one controller. */
export interface ControllerFacts {
  controller: Controller;
  objects: ServedObject[];
  reading: LeaseReading;
  probing: Probing;
  probeReading: ProbeReading;
  reloadFailure: ControllerHistory['reloadFailure'];
  /** `fromLeader` is read only while there is work to judge it against. */
  events: { failures: Failures; fromLeader: KubeEvent[] } | Unknown;
  /** The class whose Service the Lease's holder stands behind, if that is another than this controller's. */
  holdersClass?: ControllerScope;
}

/** What is wrong with a controller. Its findings and its remedy both follow from this. */
export interface Diagnosis {
  controller: Controller;
  objects: ServedObject[];
  lease?: ControllerLease;
  whyNoLease?: string;
  /** `not-reporting` is a stall of a controller that has no Lease to ask. With `works-without-lease`, its Lease has expired and it works all the same. */
  leadership: 'working' | 'works-without-lease' | 'no-leader' | 'stalled-leader' | 'not-reporting' | Unknown;
  stall?: Stall;
  probing: Probing;
  /** Set once its probes have failed. */
  probeFailingSince?: number;
  /** Since when the newest of the work that it has not answered has waited. */
  newestWorkSince?: number;
  /** What a worker has taken up and not finished, while the leader does other work. */
  hanging: ServedObject[];
  /** The other controller that uses its Lease. With `byName`, both name that Lease; otherwise its holder is the other's pod. */
  sharedLock?: { with: ControllerScope; byName: boolean };
  /** Leadership keeps changing hands. */
  isUnstable: boolean;
  /** Work that the leader has passed over does not count as waiting. */
  work: 'none' | 'waiting' | Unknown;
  failures: Failures | Unknown;
  /** What to remember for the next run. */
  history: ControllerHistory;
}
