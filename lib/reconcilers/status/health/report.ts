import { compact } from 'es-toolkit';
import type { ClusterConfig } from '../../../config/model.js';
import { describeScope } from '../../../controllers/discovery/scope.js';
import { hostOf, leaseIdOf } from '../../../controllers/leases.js';
import type { Finding } from '../../../findings/model.js';
import { kubectlFor } from '../../../kube/kubectl.js';
import type { ControllerLease, Service } from '../../../kube/model.js';
import { labelOf, splitId } from '../../../kube/model.js';
import { listSome } from '../../../util/text.js';
import { formatDuration, iso } from '../../../util/time.js';
import { restartAdvice } from './advice.js';
import { UNSTABLE_WINDOW } from './history.js';
import type { Diagnosis } from './model.js';
import { describeFailures } from './report-failures.js';

/** What a finding's words depend on, beside the diagnosis. */
export interface Wording {
  config: ClusterConfig;
  /** The Services that the classes publish, by id. */
  services: ReadonlyMap<string, Service>;
  now: number;
}

type Words = Omit<Finding, 'subject'>;

const notLoaded = ({ controller: { profile } }: Diagnosis): string =>
  profile?.servesNoIngress
    ? ''
    : ' The warden can write addresses, but an address does not mean that its route is loaded.';

/** Also shown in a plan, where nothing was written, so it must not say that the work was done. */
const whyItStaysOpen = ({ missedWork }: Diagnosis['history']): string[] =>
  missedWork
    ? ['this stays open until the controller works or has a new leader, even if the warden does the work for it']
    : [];

const leftUndone = ({ stall, history }: Diagnosis): string[] =>
  stall
    ? [`left undone since ${iso(stall.since)}: ${listSome(stall.objects, stall.count)}`, ...whyItStaysOpen(history)]
    : [];

const unansweredProbes = ({ probeFailingSince, history: { probes } }: Diagnosis): string[] =>
  probeFailingSince === undefined
    ? []
    : [`it has answered no ${probes?.open?.depth} probe since ${iso(probeFailingSince)}, and it used to`];

const restart = ({ controller, lease }: Diagnosis, { config, services }: Wording): string =>
  restartAdvice(kubectlFor(config), {
    controller,
    lease,
    service: services.get(controller.classConfig?.publishService ?? ''),
  });

/** A process on a node's own network holds the Lease under the node's name. */
const isHeldByNode = ({ controller: { install, profile } }: Diagnosis): boolean =>
  install ? install.hostNetwork : profile?.runByEks === true;

function leaderOf(diagnosis: Diagnosis): string {
  const { leader } = diagnosis.history;
  if (!leader) return 'no pod';
  return isHeldByNode(diagnosis) ? `the process on ${hostOf(leader)}` : `pod ${hostOf(leader)}`;
}

function describeSharedLock(diagnosis: Diagnosis): Words | undefined {
  const { controller, sharedLock } = diagnosis;
  if (!sharedLock) return undefined;
  const [id, other] = [leaseIdOf(controller), describeScope(sharedLock.with)];
  return {
    kind: 'shared-lock',
    summary: `It shares a leader lock with ${other}, so only one of the two controllers leads.${notLoaded(diagnosis)}`,
    evidence: [
      sharedLock.byName
        ? `both name Lease ${id}, held by ${leaderOf(diagnosis)}`
        : `Lease ${id} is held by ${leaderOf(diagnosis)}, which serves ${other}`,
      ...leftUndone(diagnosis),
    ],
    next: `Give each controller ${controller.profile?.ownLeaseAdvice ?? 'a Lease of its own'}, and put that in the parameter. A restart alone only moves the lock.`,
  };
}

function describeLeadership(diagnosis: Diagnosis, wording: Wording): Words | undefined {
  const { leadership, lease, sharedLock, whyNoLease } = diagnosis;
  if (leadership === 'no-leader')
    return {
      kind: leadership,
      summary: `The controller has no leader: its Lease expired and nobody took it.${notLoaded(diagnosis)}`,
      evidence: [`Lease ${lease?.id} was last renewed at ${iso(lease?.renewedAt ?? 0)}, by ${leaderOf(diagnosis)}`],
      next: `Check that the controller may update Leases, then ${restart(diagnosis, wording)}`,
    };
  if (leadership === 'works-without-lease')
    return {
      kind: 'no-leader',
      expected: true,
      summary:
        'Its Lease has expired, but the controller still does its work. Another replica could not take over from it cleanly.',
      evidence: [`Lease ${lease?.id} was last renewed at ${iso(lease?.renewedAt ?? 0)}, by ${leaderOf(diagnosis)}`],
      next: `Nothing is urgent. Check that the controller may update Leases. At a quiet time, ${restart(diagnosis, wording)}`,
    };
  // A shared lock explains a stall, so it is named instead.
  if (sharedLock) return undefined;
  if (leadership === 'stalled-leader')
    return {
      kind: leadership,
      summary: `The leader, ${leaderOf(diagnosis)}, renews its Lease but does no work.${notLoaded(diagnosis)}`,
      evidence: [`Lease ${lease?.id} is fresh`, ...unansweredProbes(diagnosis), ...leftUndone(diagnosis)],
      next: `To have a new leader, ${restart(diagnosis, wording)}`,
    };
  if (leadership !== 'not-reporting') return undefined;
  return {
    kind: leadership,
    summary: `The controller does not publish addresses, and no Lease was found by which to check its leader.${notLoaded(diagnosis)}`,
    evidence: [...compact([whyNoLease]), ...leftUndone(diagnosis)],
    next: `Check that the controller runs and is set to report status, then ${restart(diagnosis, wording)}`,
  };
}

function describeUnstable(diagnosis: Diagnosis, lease: ControllerLease, { config }: Wording): Words {
  const { leader, changes } = diagnosis.history;
  const { namespace } = splitId(lease.id);
  const kubectl = kubectlFor(config);
  const look =
    leader && !isHeldByNode(diagnosis)
      ? kubectl`-n ${namespace} logs ${hostOf(leader)} --previous`
      : kubectl`-n ${namespace} get pods -o wide`;
  return {
    kind: 'unstable-leadership',
    summary: `Leadership changed hands at least ${changes.length} times in ${formatDuration(UNSTABLE_WINDOW)}.`,
    evidence: [
      `Lease ${lease.id} has been moving since ${iso(changes[0] ?? 0)}, and is now with ${leaderOf(diagnosis)}`,
      ...leftUndone(diagnosis),
    ],
    next: `Look for crashes, CPU throttling and failed renewals: ${look}`,
  };
}

/** One finding for the controller, since one restart is the step for all. */
function describeHanging(diagnosis: Diagnosis, wording: Wording): Words | undefined {
  const { hanging } = diagnosis;
  if (hanging.length === 0) return undefined;
  return {
    kind: 'work-hangs',
    summary: `The controller works, but it took up ${listSome(hanging.map(labelOf))} and has neither finished nor failed. One of its workers hangs.`,
    evidence: hanging
      .slice(0, 5)
      .map(
        (object) =>
          `${labelOf(object)} has its finalizer, but has had no address or error since ${iso(object.work?.since ?? 0)}`,
      ),
    next: `To free the worker, ${restart(diagnosis, wording)}`,
  };
}

/** None if the diagnosis is unknown. The findings of the last run then stay open. */
export function describeDiagnosis(diagnosis: Diagnosis, wording: Wording): Finding[] {
  const { controller, objects, lease, leadership, isUnstable, failures } = diagnosis;
  if (leadership === 'unknown') return [];
  const aboutController = compact([
    describeSharedLock(diagnosis),
    describeLeadership(diagnosis, wording),
    describeHanging(diagnosis, wording),
    lease && isUnstable ? describeUnstable(diagnosis, lease, wording) : undefined,
  ]);
  return [
    ...aboutController.map((words): Finding => ({ ...words, subject: { type: 'controller', name: controller.key } })),
    // Without a leader, its last errors are no longer what holds anything up.
    ...(failures === 'unknown' || leadership === 'no-leader'
      ? []
      : describeFailures(controller, objects, failures, wording.config, wording.now)),
  ];
}
