import { compact, partition } from 'es-toolkit';
import type { ClusterConfig } from '../../../config/model.js';
import { buildsElsewhere } from '../../../controllers/discovery/installs.js';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { HealingFacts, LeaderFacts } from '../../../findings/catalogue/leaders.js';
import type { Service } from '../../../kube/model.js';
import type { ClusterView } from '../cluster-reads.js';
import { UNSTABLE_WINDOW } from './history.js';
import type { Diagnosis } from './model.js';
import { warningFindings } from './report-warnings.js';

/** What a controller's findings depend on, beside its diagnosis. */
export interface ReportContext {
  config: ClusterConfig;
  /** The Services that the classes publish, by id. */
  services: ReadonlyMap<string, Service>;
  now: number;
}

export function leaderFactsOf(diagnosis: Diagnosis, { config, services }: ReportContext): LeaderFacts {
  const { controller, lease, stall, history, probeFailingSince: since } = diagnosis;
  return {
    cluster: config,
    controller,
    lease,
    service: services.get(controller.classConfig?.publishService ?? ''),
    leader: history.leader,
    stall: stall && { ...stall, wasTakenOver: history.missedWork !== undefined },
    failedProbes: since === undefined ? undefined : { depth: history.probes?.open?.depth, since },
  };
}

function leadershipFinding(
  { leadership, sharedLock, whyNoLease, podFailure }: Diagnosis,
  facts: LeaderFacts,
): Finding | undefined {
  if (leadership === 'no-leader') return findingOf('no-leader', { ...facts, podFailure });
  if (leadership === 'works-without-lease') return findingOf('no-leader', { ...facts, stillWorks: true });
  // A shared lock explains a stall, so it is reported instead.
  if (sharedLock) return undefined;
  if (leadership === 'stalled-leader') return findingOf('stalled-leader', facts);
  return leadership === 'not-reporting' ? findingOf('not-reporting', { ...facts, whyNoLease }) : undefined;
}

/** Returns no findings if the diagnosis is unknown. The findings of the last run then stay open. */
export function diagnosisFindings(diagnosis: Diagnosis, context: ReportContext, healing?: HealingFacts): Finding[] {
  const { controller, objects, lease, leadership, isUnstable, failures, sharedLock, history } = diagnosis;
  if (leadership === 'unknown') return [];
  const facts = leaderFactsOf(diagnosis, context);
  const hanging = diagnosis.hanging.map((object) => ({ object, since: object.work?.since ?? 0 }));
  return compact([
    sharedLock && findingOf('shared-lock', { ...facts, other: sharedLock.with, byName: sharedLock.byName }),
    leadershipFinding(diagnosis, { ...facts, healing }),
    hanging.length > 0 && findingOf('work-hangs', { ...facts, hanging }),
    lease &&
      isUnstable &&
      findingOf('unstable-leadership', { ...facts, lease, changes: history.changes, window: UNSTABLE_WINDOW }),
    // Without a leader, the controller's last errors are no longer the cause of any delay.
    ...(failures.unread || leadership === 'no-leader'
      ? []
      : warningFindings(controller, objects, failures.value, context)),
  ]);
}

/**
 * Reports where discovery cannot tell what a workload publishes, or finds one that builds load balancers elsewhere. An
 * unknown source matters only for the classes that the warden is asked to serve.
 */
export function unclearInstallFindings({ map, config, vpcId }: ClusterView): Finding[] {
  const { discover, classes } = config.status;
  const isAskedFor = (install: Install): boolean =>
    discover || Object.keys(classes).some((name) => map.classes.get(name)?.some((entry) => entry.install === install));
  const running = map.installs.filter(({ scaledToZero }) => !scaledToZero);
  const [elsewhere, here] = partition(running, (install) => buildsElsewhere(install, { ...config, vpcId }));
  const unknown = here.filter((install) => install.publishes.type === 'unknown' && isAskedFor(install));
  const isUnclear = elsewhere.length + unknown.length > 0;
  return isUnclear ? [findingOf('source-unknown', { cluster: config, vpcId, elsewhere, unknown })] : [];
}
