// Findings about a controller that is alive and answers with Warning Events.

import { compact, uniq } from 'es-toolkit';
import type { ClusterConfig } from '../../../config/model.js';
import { TIMING } from '../../../config/timing.js';
import type { Controller } from '../../../controllers/discovery/controller-map.js';
import { isGroup } from '../../../controllers/profiles/lbc/objects.js';
import { isNamedIn } from '../../../controllers/warnings.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import { indexBy } from '../../../util/collections.js';
import { stackNameOf } from './activity.js';
import type { Failure, Failures, ServedObject } from './model.js';

const newestFirst = (failures: Failure[]): Failure[] => failures.toSorted((a, b) => b.warning.at - a.warning.at);

/** True when a member has been stuck terminating for so long that cleanup has had two runs in which to release it. */
function isDeletionOverdue(members: ServedObject[], { cleanup }: ClusterConfig, now: number): boolean {
  const overdueAfter = cleanup.stuckAfter + 2 * TIMING.cleanup.interval;
  return cleanup.mode !== 'off' && members.some(({ terminatingSince = now }) => now - terminatingSince >= overdueAfter);
}

function controllerErrorFinding({ key: scope }: Controller, failures: Failure[]): Finding | undefined {
  const own = newestFirst(failures).filter(({ cause }) => cause.culprit === 'controller');
  const [latest] = own;
  if (latest?.cause.culprit !== 'controller') return undefined;
  const affected = own.map(({ involvedObject }) => involvedObject);
  return findingOf('controller-error', { scope, part: latest.cause.part, latest: latest.warning, affected });
}

function blockedConfigFinding(
  { key: scope }: Controller,
  blocking: Failure[],
  cluster: ClusterConfig,
): Finding | undefined {
  // The controller's pod carries the same Warning, but is never the cause.
  const onObjects = blocking.filter(({ involvedObject }) => involvedObject.kind !== 'Pod');
  const [first, ...others] = newestFirst(onObjects.length > 0 ? onObjects : blocking);
  return first && findingOf('config-blocked', { cluster, scope, warnings: [first, ...others] });
}

function frozenGroupFinding(
  [stack, members]: [string, ServedObject[]],
  failures: Failure[],
  { config, now }: { config: ClusterConfig; now: number },
): Finding | undefined {
  const unloadable = members.flatMap((member) => (member.breaksGroup ? [{ member, why: member.breaksGroup }] : []));
  const isBlamed = (member: ServedObject): boolean =>
    failures.some(({ cause, involvedObject }) =>
      cause.culprit === 'members'
        ? isNamedIn(cause.ids, member)
        : cause.culprit === 'involved-object' && involvedObject.uid === member.uid,
    );
  const [first, ...others] = members;
  if (!first || unloadable.length + failures.length === 0) return undefined;
  // An Ingress outside any group gets the `ingress-rejected` finding instead.
  if (!isGroup(stack) && first.driftingSince !== undefined && failures.length > 0) return undefined;
  return findingOf('group-frozen', {
    cluster: config,
    stack,
    members: [first, ...others],
    culprits: uniq([...unloadable.map(({ member }) => member), ...members.filter(isBlamed)]),
    unloadable,
    warnings: newestFirst(failures).map(({ warning }) => warning),
    isErrorUnknown: failures.every(({ cause }) => cause.culprit === 'unknown'),
    hasAlb: members.some(({ hasAlb }) => hasAlb),
    blocksDeletion: isDeletionOverdue(members, config, now),
  });
}

export function warningFindings(
  controller: Controller,
  objects: ServedObject[],
  { all, blocking }: Failures,
  context: { config: ClusterConfig; now: number },
): Finding[] {
  // A member whose group cannot even be determined fails alone, and does not freeze the group.
  const freezing = all.filter(
    ({ cause, involvedObject }) =>
      cause.culprit !== 'controller' && !(cause.culprit === 'involved-object' && involvedObject.group),
  );
  const stackOf = (object: Failure['involvedObject']): string[] =>
    object.kind === 'Ingress' ? [stackNameOf(object)] : [];
  const failuresByStack = indexBy(freezing, ({ involvedObject }) => stackOf(involvedObject));
  const groups = controller.profile?.groupsIngresses ? [...indexBy(objects, stackOf)] : [];
  return compact([
    controllerErrorFinding(controller, all),
    blockedConfigFinding(controller, blocking, context.config),
    ...groups.map((group) => frozenGroupFinding(group, failuresByStack.get(group[0]) ?? [], context)),
  ]);
}
