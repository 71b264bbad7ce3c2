import { uniq } from 'es-toolkit';
import type { ClusterConfig } from '../../../config/model.js';
import { TIMING } from '../../../config/timing.js';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import { CONTROLLER_FAULTS, UNKNOWN_ERROR_ADVICE } from '../../../controllers/faults.js';
import { isGroup } from '../../../controllers/profiles/lbc/objects.js';
import { isNamedIn, quoteWarning } from '../../../controllers/warnings.js';
import type { Finding } from '../../../findings/model.js';
import { stackSubject } from '../../../findings/model.js';
import type { Kubectl } from '../../../kube/kubectl.js';
import { describeCommand, kubectlFor } from '../../../kube/kubectl.js';
import { labelOf } from '../../../kube/model.js';
import { indexBy } from '../../../util/collections.js';
import { listSome } from '../../../util/text.js';
import { stackNameOf } from './activity.js';
import type { Failure, Failures, ServedObject } from './model.js';

// Findings about a controller that is alive and answers with errors. Each next step is addressed to the culprit.

const newestFirst = (failures: Failure[]): Failure[] => failures.toSorted((a, b) => b.warning.at - a.warning.at);

function describeControllerError({ key }: Controller, failures: Failure[]): Finding[] {
  const own = newestFirst(failures).filter(({ cause }) => cause.culprit === 'controller');
  const [latest] = own;
  if (latest?.cause.culprit !== 'controller') return [];
  const { summary, next } = CONTROLLER_FAULTS[latest.cause.part];
  return [
    {
      kind: 'controller-error',
      subject: { type: 'controller', name: key },
      summary: `${summary} The objects are not at fault, and a restart would not help.`,
      evidence: [
        quoteWarning(latest.warning),
        `held up: ${listSome(own.map(({ involvedObject }) => labelOf(involvedObject)))}`,
      ],
      next,
    },
  ];
}

function describeBlocked({ key }: Controller, blocking: Failure[], kubectl: Kubectl): Finding[] {
  // The controller's pod carries the same Warning, but is never the culprit.
  const onObjects = blocking.filter(({ involvedObject }) => involvedObject.kind !== 'Pod');
  const failures = newestFirst(onObjects.length > 0 ? onObjects : blocking);
  const [first] = failures;
  if (!first) return [];
  const culprit =
    onObjects.length > 0 ? listSome(uniq(failures.map(({ involvedObject }) => labelOf(involvedObject)))) : 'one object';
  return [
    {
      kind: 'config-blocked',
      subject: { type: 'controller', name: key },
      summary: `The proxy refuses ${culprit}, and with it every change to any route.`,
      evidence: failures
        .slice(0, 5)
        .map(({ involvedObject, warning }) => `${labelOf(involvedObject)}: ${quoteWarning(warning)}`),
      next: `Correct or delete ${culprit}, and restart nothing: a new proxy could start with no routes. See: ${describeCommand(kubectl, first.involvedObject)}`,
    },
  ];
}

/** The members at fault, and why. There may be none. */
function whatFreezes(members: ServedObject[], failures: Failure[]): { culprits: ServedObject[]; evidence: string[] } {
  const breaking = members.filter(({ breaksGroup }) => breaksGroup);
  const isBlamed = (member: ServedObject): boolean =>
    failures.some(({ cause, involvedObject }) =>
      cause.culprit === 'members'
        ? isNamedIn(cause.ids, member)
        : cause.culprit === 'involved-object' && involvedObject.uid === member.uid,
    );
  return {
    culprits: uniq([...breaking, ...members.filter(isBlamed)]),
    evidence: [
      ...breaking.slice(0, 5).map((member) => `${labelOf(member)}: ${member.breaksGroup}`),
      ...uniq(newestFirst(failures).map(({ warning }) => quoteWarning(warning))).slice(0, 2),
    ],
  };
}

/** Whether a member's deletion has hung for so long that cleanup has had two runs in which to release it. */
function holdsUpDeletion(members: ServedObject[], { cleanup }: ClusterConfig, now: number): boolean {
  const overdueAfter = cleanup.stuckAfter + 2 * TIMING.cleanup.interval;
  return cleanup.mode !== 'off' && members.some(({ terminatingSince = now }) => now - terminatingSince >= overdueAfter);
}

const stepWithoutCulprit = (failures: Failure[]): string =>
  failures.every(({ cause }) => cause.culprit === 'unknown')
    ? UNKNOWN_ERROR_ADVICE
    : 'Correct what the message names. If it is a conflict, make the members agree.';

function describeFrozenGroups(objects: ServedObject[], all: Failure[], config: ClusterConfig, now: number): Finding[] {
  // A member that cannot even name its group fails alone.
  const freezing = all.filter(
    ({ cause, involvedObject }) =>
      cause.culprit !== 'controller' && !(cause.culprit === 'involved-object' && involvedObject.group),
  );
  const failuresByStack = indexBy(freezing, ({ involvedObject }) =>
    involvedObject.kind === 'Ingress' ? [stackNameOf(involvedObject)] : [],
  );
  const byStack = indexBy(objects, (object) => (object.kind === 'Ingress' ? [stackNameOf(object)] : []));
  return [...byStack].flatMap(([stack, members]): Finding[] => {
    const failures = failuresByStack.get(stack) ?? [];
    const { culprits, evidence } = whatFreezes(members, failures);
    const [first] = [...culprits, ...members];
    if (!first || evidence.length === 0) return [];
    // An Ingress that is in no group has the finding ingress-rejected for this.
    if (!isGroup(stack) && first.driftingSince !== undefined && failures.length > 0) return [];
    const effect = members.some(({ hasAlb }) => hasAlb) ? 'Its ALB keeps the rules that it had.' : 'It has no ALB.';
    const step = culprits.length > 0 ? `Correct ${listSome(culprits.map(labelOf))}.` : stepWithoutCulprit(failures);
    return [
      {
        kind: 'group-frozen',
        subject: stackSubject(`ingress:${stack}`),
        summary: `The controller applies no change to ${isGroup(stack) ? `any member of Ingress group ${stack}` : `Ingress ${stack}`}. ${effect}`,
        evidence: [...evidence, `held up: ${listSome(members.map(labelOf))}`],
        next: `${step} See: ${describeCommand(kubectlFor(config), first)}`,
        alarm: holdsUpDeletion(members, config, now) ? 'BlockedDeletions' : undefined,
      },
    ];
  });
}

export const describeFailures = (
  controller: Controller,
  objects: ServedObject[],
  { all, blocking }: Failures,
  config: ClusterConfig,
  now: number,
): Finding[] => [
  ...describeControllerError(controller, all),
  ...describeBlocked(controller, blocking, kubectlFor(config)),
  ...(controller.profile?.groupsIngresses ? describeFrozenGroups(objects, all, config, now) : []),
];
