import { MINUTE } from '../util/time.js';
import type { ClusterConfig, Problem } from './model.js';

/** Returns a warning for each setting that is valid but risky. */
export function risksOf({ status, heal, probe, cleanup }: ClusterConfig): Problem[] {
  const checks: [isRisky: boolean, key: string, message: string][] = [
    [status.repairAfter < MINUTE, 'status.repairAfter', 'under 1m, the warden races a healthy controller'],
    [status.stallAfter < 5 * MINUTE, 'status.stallAfter', 'under 5m, a slow controller can be reported as stalled'],
    [status.takeOver, 'status.takeOver', 'a wrong publishService will move live traffic'],
    [heal.mode === 'enforce' && status.mode === 'off', 'heal.mode', 'has no effect while status.mode is off'],
    [
      heal.mode === 'enforce' && probe.every === 'off',
      'probe.every',
      'without probes, a stalled leader is reported but never restarted',
    ],
    [heal.cooldown < 10 * MINUTE, 'heal.cooldown', 'under 10m, a second remedy can come before the first has worked'],
    [cleanup.stuckAfter < 10 * MINUTE, 'cleanup.stuckAfter', 'under 10m, the warden races a healthy controller'],
    [
      cleanup.orphanGrace < 15 * MINUTE,
      'cleanup.orphanGrace',
      'under 15m, there is little time to restore an object deleted by mistake',
    ],
    [cleanup.maxOrphans > 20, 'cleanup.maxOrphans', 'over 20, the circuit breaker may miss a mass deletion'],
    [cleanup.busyAbove > 10_000, 'cleanup.busyAbove', 'over 10000, a load balancer with real users can count as idle'],
  ];
  return checks.filter(([isRisky]) => isRisky).map(([, key, message]) => ({ key, message }));
}
