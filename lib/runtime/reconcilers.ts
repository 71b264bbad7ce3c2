import type { ReconcilerName } from '../config/timing.js';
import { reconcileCleanup } from '../reconcilers/cleanup/reconciler.js';
import type { Reconciler } from '../reconcilers/run/platform.js';
import { reconcileStatus } from '../reconcilers/status/reconciler.js';

/** For `ingress-warden run` and the simulation. Each Lambda handler imports only its own. */
export const RECONCILERS: Record<ReconcilerName, Reconciler> = { status: reconcileStatus, cleanup: reconcileCleanup };
