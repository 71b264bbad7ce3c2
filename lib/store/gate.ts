import type { Mode } from '../config/model.js';
import type { Lease } from './lease.js';

export const modeAllows = (mode: Mode, approved: boolean): boolean =>
  mode === 'enforce' || (mode === 'observe' && approved);

/** Every write that a reconciler makes to a cluster or to its AWS account passes through here. */
export type Gate = <T>(write: () => Promise<T>) => Promise<T>;

export function gateFor(lease: Lease, mode: Mode, approved = false): Gate {
  return async (write) => {
    if (!modeAllows(mode, approved)) throw new Error(`a write was attempted in ${mode} mode`);
    lease.requireHeld();
    // ELB, EC2 and Kubernetes take no fencing token, so a call starts only if it must end inside the lease.
    lease.deadline.requireTimeToWork();
    return write();
  };
}
