import type { Controller } from '../../../controllers/discovery/controller-map.js';
import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import type { LeaseReading } from '../../../controllers/leases.js';
import type { Cause } from '../../../controllers/profiles/profile.js';
import type { Warning } from '../../../controllers/warnings.js';
import type { ControllerLease, KubeEvent, NamedObject, ObjectRef, Revision } from '../../../kube/model.js';
import type { PodFailure } from '../../../kube/workload-model.js';
import type { Read } from '../../../util/read.js';
import type { ProbeReading } from '../probes/record.js';
import type { Probing } from '../probes/target.js';
import type { ControllerHistory, Unanswered } from './history.js';
import type { Stall } from './stall.js';

/** The verdict when something that it depends on is unread. */
type Unknown = 'unknown';

/** Something that a working controller has to answer. */
export interface Work {
  /** The earliest time at which the controller could have answered. */
  since: number;
  /** When the object last changed, if that was before the warden first saw the work. */
  arrivedAt?: number;
  /** For a deletion: the id of the stack that has to go. Cleanup may delete it, which removes the evidence. */
  deletesStack?: string;
  /** The controller has added its finalizer to the object, so a reconcile worker has started on it. */
  isBegun?: true;
}

/** An Ingress, Service, Gateway or route, with what it says about its controller. */
export interface ServedObject extends Pick<ObjectRef, 'kind' | 'namespace' | 'name' | 'uid'>, Revision {
  controller: Controller;
  /** When the controller last wrote the object's status or finalizer. Zero if it never did. */
  answeredAt: number;
  /** The object's Ingress group. */
  group?: string;
  /** True when the object's stack has an ALB. */
  hasAlb?: boolean;
  terminatingSince?: number;
  /** A fault in this object that blocks its whole group, and that no Event reports. */
  breaksGroup?: string;
  /** The object's current Warning, if its Events were read and include one. */
  warning?: Warning;
  /** When the object's status began to drift. Not set while the status is right. */
  driftingSince?: number;
  work?: Work;
  /** True when this run has repaired the object's status. */
  wasRepaired?: boolean;
}

/** A current Warning, with the object that carries it and its real cause. */
export interface Failure {
  involvedObject: NamedObject & { uid?: string; group?: string };
  warning: Pick<Warning, 'reason' | 'message' | 'at'>;
  cause: Cause;
}

/** What a controller's Warnings say. */
export interface Failures {
  all: Failure[];
  /** Failures after which the controller applies no config at all. */
  blocking: Failure[];
}

interface ControllerEvents {
  failures: Failures;
  /** Read only when the controller may be stalled. */
  fromLeader: KubeEvent[];
}

/** All that was read about one controller. */
export interface ControllerFacts {
  controller: Controller;
  objects: ServedObject[];
  reading: LeaseReading;
  probing: Probing;
  probeReading: ProbeReading;
  reloadFailure: ControllerHistory['reloadFailure'];

  events: Read<ControllerEvents>;
  /** The deletions that waited for the controller in the last run, and that the warden has since done itself. */
  takenOver: Unanswered[];
  /** Set when the Lease's holder is a pod behind another class's Service. Names that class. */
  holdersClass?: ControllerScope;
}

/** What is wrong with a controller. Both the findings and the remedy are derived from the diagnosis. */
export interface Diagnosis {
  controller: Controller;
  objects: ServedObject[];
  lease?: ControllerLease;
  whyNoLease?: string;
  /**
   * `not-reporting`: the controller is stalled, and has no Lease to check. `works-without-lease`: the Lease has
   * expired, but the controller still works.
   */
  leadership: 'working' | 'works-without-lease' | 'no-leader' | 'stalled-leader' | 'not-reporting' | Unknown;
  stall?: Stall;
  probing: Probing;
  /** When the controller's probes began to fail. Not set unless they are failing. */
  probeFailingSince?: number;
  /** When the controller's newest unanswered work arrived. */
  newestWorkSince?: number;
  /** Objects that a reconcile worker has started on and not finished, while the leader does other work. */
  hanging: ServedObject[];
  /**
   * Another controller that uses the same Lease. With `byName`, both are configured with that Lease; otherwise the
   * Lease's holder is the other controller's pod.
   */
  sharedLock?: { with: ControllerScope; byName: boolean };
  /** Leadership keeps changing hands. */
  isUnstable: boolean;
  /** Work that the leader has skipped (see `wasPassedOver`) does not count as waiting. */
  work: 'none' | 'waiting' | Unknown;
  failures: Read<Failures>;
  /**
   * True when the workloads, the namespaces or some of the controller's objects are unread. The diagnosis can then raise
   * a finding, but it closes none and permits no remedy.
   */
  hasUnreadInput?: boolean;
  /** Why the pods of a controller with no leader do not run, if that could be read. */
  podFailure?: PodFailure;
  /** What to remember for the next run. */
  history: ControllerHistory;
}
