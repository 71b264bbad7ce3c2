// Findings about a controller's leader, with what healing has done or would do about it.

import { compact } from 'es-toolkit';
import type { ClusterConfig } from '../../config/model.js';
import type { Controller } from '../../controllers/discovery/controller-map.js';
import type { ControllerScope } from '../../controllers/discovery/scope.js';
import { describeScope } from '../../controllers/discovery/scope.js';
import { hostOf, leaseIdOf } from '../../controllers/leases.js';
import type { ProbeDepth } from '../../controllers/profiles/probes.js';
import { kubectlFor } from '../../kube/kubectl.js';
import type { ControllerLease, NamedObject } from '../../kube/model.js';
import { idOf, labelOf, splitId } from '../../kube/model.js';
import type { PodFailure } from '../../kube/workload-model.js';
import type { Message } from '../../util/message.js';
import { msg } from '../../util/message.js';
import { listSome } from '../../util/text.js';
import { formatDuration, iso } from '../../util/time.js';
import { controllerSubject } from '../subject.js';
import type { RestartFacts } from './advice.js';
import { podFailureAdvice, restartAdvice } from './advice.js';
import type { Description } from './entry.js';
import { entry } from './entry.js';

export interface RemedyFacts {
  type: 'evict' | 'restart';
  target: NamedObject;
}

export const describeRemedy = ({ type, target }: RemedyFacts): string => `${type} ${labelOf(target)}`;

/** A remedy that has not cured the controller yet. Without `confirmed`, the API server's reply was lost. */
export interface AppliedRemedy {
  remedy: RemedyFacts;
  at: number;
  confirmed: boolean;
}

export interface HealingFacts {
  applied?: AppliedRemedy;
  /** The remedy that is due, or why none is: not yet (`wait`), or not until something changes (`forbidden`). */
  choice?: RemedyFacts | { type: 'wait' | 'forbidden'; why: Message };
  /** Why the API server refused the last remedy. */
  refusal?: string;
  /**
   * Set while nobody needs to be paged: a remedy is about to be applied, or the first remedy still has time to work.
   */
  outlook?: 'remedy-pending' | 'awaiting-cure';
}

export interface LeaderFacts extends RestartFacts {
  /** The last holder of the Lease. */
  leader?: string;
  /** The work that the leader has left undone. With `wasTakenOver`, the warden has done or will do some of it. */
  stall?: { since: number; objects: string[]; count: number; wasTakenOver: boolean };
  failedProbes?: { depth?: ProbeDepth; since: number };
  healing?: HealingFacts;
  /** The fault no longer shows, but the controller has not yet proved that its remedy worked. */
  isUnproven?: true;
}

const describeApplied = ({ remedy, confirmed, at }: AppliedRemedy): string =>
  `the warden asked Kubernetes to ${describeRemedy(remedy)} at ${iso(at)}${confirmed ? '' : ' and got no answer, which counts as done'}`;

function describeChoice(choice: NonNullable<HealingFacts['choice']>, { heal }: ClusterConfig): Message {
  if ('why' in choice) return msg`no remedy${choice.type === 'wait' ? ' yet' : ''}: ${choice.why}`;
  return `remedy: ${describeRemedy(choice)}${heal.mode === 'enforce' ? '' : ', once heal.mode is enforce'}`;
}

const OUTLOOKS: Record<NonNullable<HealingFacts['outlook']>, Partial<Description>> = {
  'remedy-pending': {
    expected: true,
    remedyPending: true,
    next: 'No action is needed. The warden is about to restart the controller.',
  },
  'awaiting-cure': {
    expected: true,
    next: 'No action is needed. This closes when the controller works again, and pages if it does not.',
  },
};

const nextStepAfterRemedy = (facts: RestartFacts): Message =>
  msg`Read the controller's log for what stops its new leader. Once that is fixed, ${restartAdvice(facts)}`;

type Words = Omit<Description, 'subject'>;

/** Adds the state of healing to the description of a fault that a remedy can cure. */
function withHealing(facts: LeaderFacts, faultWords: Words): Description {
  const { applied, choice, refusal, outlook } = facts.healing ?? {};
  const words: Words = facts.isUnproven
    ? {
        summary: 'The warden restarted the controller, and is waiting for the new leader to respond.',
        evidence: [],
        next: nextStepAfterRemedy(facts),
      }
    : faultWords;
  const notes = compact([
    applied && describeApplied(applied),
    choice && describeChoice(choice, facts.cluster),
    refusal && `the last remedy was refused: ${refusal}`,
  ]);
  return {
    ...words,
    subject: controllerSubject(facts.controller.key),
    evidence: [...words.evidence, ...notes],
    ...(applied && { remedyAt: iso(applied.at) }),
    ...(outlook && OUTLOOKS[outlook]),
  };
}

const missingRoutesCaveat = ({ controller: { profile, isNamedByGatewayClass } }: LeaderFacts): string =>
  profile?.servesNoIngress || isNamedByGatewayClass
    ? ''
    : ' The warden can give an Ingress its address, but its traffic may fail until the controller works again.';

/**
 * Evidence of missed work. `plan` prints these lines in a dry run too, so they must not claim that the work was done.
 */
const missedWorkEvidence = ({ stall }: LeaderFacts): string[] =>
  compact([
    stall && `left undone since ${iso(stall.since)}: ${listSome(stall.objects, stall.count)}`,
    stall?.wasTakenOver &&
      'this stays open until the controller works or has a new leader, even if the warden does the work for it',
  ]);

/** A pod with hostNetwork, or a controller that EKS runs, holds the Lease under its host's name and not a pod's. */
const isHeldByNode = ({ install, profile }: Controller): boolean =>
  install ? install.hostNetwork : profile?.runByEks === true;

function leaderOf({ leader, controller }: LeaderFacts): string {
  if (!leader) return 'no pod';
  return isHeldByNode(controller) ? `the process on ${hostOf(leader)}` : `pod ${hostOf(leader)}`;
}

export const SICK_CONTROLLER = {
  check: 'health',
  severity: 'critical',
  pages: 'controller',
  alarm: 'SickControllers',
} as const;

export const LEADER_FINDINGS = {
  'no-leader': entry<LeaderFacts & { stillWorks?: boolean; podFailure?: PodFailure }>({
    ...SICK_CONTROLLER,
    headline: (object) => `${object} has no leader`,
    describe(facts) {
      const { cluster, lease, stillWorks, podFailure } = facts;
      const evidence = [`Lease ${lease?.id} was last renewed at ${iso(lease?.renewedAt ?? 0)}, by ${leaderOf(facts)}`];
      if (podFailure)
        // No remedy fixes this, so the finding pages even while an earlier remedy has time to work.
        return withHealing(
          { ...facts, healing: { ...facts.healing, outlook: undefined } },
          {
            summary: `The controller has no leader, and its pods do not run: ${podFailure.reason}.`,
            evidence: [
              compact([`pod ${idOf(podFailure.pod)}`, podFailure.reason, podFailure.message]).join(': '),
              ...evidence,
            ],
            next: podFailureAdvice(cluster, podFailure),
          },
        );
      if (stillWorks)
        return withHealing(facts, {
          expected: true,
          summary:
            'The Lease has expired, but the controller still does its work. Another replica could not take over from it cleanly.',
          evidence,
          next: msg`Nothing is urgent. Check that the controller may update Leases. At a quiet time, ${restartAdvice(facts)}`,
        });
      return withHealing(facts, {
        summary: `The controller has no leader: its Lease expired and nobody took it.${missingRoutesCaveat(facts)}`,
        evidence,
        next: msg`Check that the controller may update Leases, then ${restartAdvice(facts)}`,
      });
    },
  }),

  'stalled-leader': entry<LeaderFacts>({
    ...SICK_CONTROLLER,
    headline: (object) => `the leader of ${object} has stalled`,
    describe(facts) {
      const { lease, failedProbes: probes } = facts;
      return withHealing(facts, {
        summary: `The leader, ${leaderOf(facts)}, renews its Lease but does no work.${missingRoutesCaveat(facts)}`,
        evidence: compact([
          `Lease ${lease?.id} is fresh`,
          probes && `it has answered no ${probes.depth} probe since ${iso(probes.since)}, and it used to`,
          ...missedWorkEvidence(facts),
        ]),
        next: msg`To force a new leader election, ${restartAdvice(facts)}`,
      });
    },
  }),

  'not-reporting': entry<LeaderFacts & { whyNoLease?: string }>({
    ...SICK_CONTROLLER,
    headline: (object) => `${object} writes no status`,
    describe: (facts) =>
      withHealing(facts, {
        summary: `The controller does not ${facts.controller.isNamedByGatewayClass ? 'answer its Gateways and routes' : 'publish addresses'}, and no Lease was found by which to check its leader.${missingRoutesCaveat(facts)}`,
        evidence: compact([!facts.controller.isNamedByGatewayClass && facts.whyNoLease, ...missedWorkEvidence(facts)]),
        next: msg`Check that the controller runs and is set to report status, then ${restartAdvice(facts)}`,
      }),
  }),

  /** With `byName`, both controllers name the Lease. Otherwise its holder is a pod of the other controller. */
  'shared-lock': entry<LeaderFacts & { other: ControllerScope; byName: boolean }>({
    ...SICK_CONTROLLER,
    headline: (object) => `${object} shares its leader lock`,
    describe(facts) {
      const { controller, byName } = facts;
      const [id, other] = [leaseIdOf(controller), describeScope(facts.other)];
      return {
        subject: controllerSubject(controller.key),
        summary: `The controller shares a leader lock with ${other}, so only one of the two leads.${missingRoutesCaveat(facts)}`,
        evidence: [
          byName
            ? `both name Lease ${id}, held by ${leaderOf(facts)}`
            : `Lease ${id} is held by ${leaderOf(facts)}, which serves ${other}`,
          ...missedWorkEvidence(facts),
        ],
        next: `Give each controller ${controller.profile?.ownLeaseAdvice ?? 'a Lease of its own'}, and put that in the parameter. A restart alone only moves the lock.`,
      };
    },
  }),

  /** `changes` are the times at which the leader changed, all within `window`. */
  'unstable-leadership': entry<LeaderFacts & { lease: ControllerLease; changes: number[]; window: number }>({
    ...SICK_CONTROLLER,
    headline: (object) => `${object} keeps changing leaders`,
    describe(facts) {
      const { cluster, controller, lease, leader, changes, window } = facts;
      const { namespace } = splitId(lease.id);
      const inspect =
        leader && !isHeldByNode(controller)
          ? kubectlFor(cluster)`-n ${namespace} logs ${hostOf(leader)} --previous`
          : kubectlFor(cluster)`-n ${namespace} get pods -o wide`;
      return {
        subject: controllerSubject(controller.key),
        summary: `The leader changed at least ${changes.length} times in ${formatDuration(window)}.`,
        evidence: [
          `Lease ${lease.id} has been moving since ${iso(changes[0] ?? 0)}, and is now with ${leaderOf(facts)}`,
          ...missedWorkEvidence(facts),
        ],
        next: msg`Look for crashes, CPU throttling and failed renewals: ${inspect}`,
      };
    },
  }),

  /** The controller gets a single finding, because one restart unblocks all the objects. */
  'work-hangs': entry<RestartFacts & { hanging: { object: NamedObject; since: number }[] }>({
    check: 'health',
    // The controller still works for every other object.
    severity: 'warning',
    alarm: 'SickControllers',
    headline: (object) => `a worker of ${object} hangs`,
    describe: (facts) => ({
      subject: controllerSubject(facts.controller.key),
      summary: `The controller works, but it started on ${listSome(facts.hanging.map(({ object }) => labelOf(object)))} and has neither finished nor failed. One of its workers hangs.`,
      evidence: facts.hanging
        .slice(0, 5)
        .map(
          ({ object, since }) =>
            `${labelOf(object)} has its finalizer, but has had no address or error since ${iso(since)}`,
        ),
      next: msg`To free the worker, ${restartAdvice(facts)}`,
    }),
  }),

  'healing-gave-up': entry<RestartFacts & { applied: AppliedRemedy }>({
    ...SICK_CONTROLLER,
    headline: (object) => `restarts did not cure ${object}`,
    describe: (facts) => ({
      subject: controllerSubject(facts.controller.key),
      summary: 'Two remedies did not cure the controller, so the warden has stopped trying.',
      evidence: [describeApplied(facts.applied)],
      next: nextStepAfterRemedy(facts),
    }),
  }),
};
