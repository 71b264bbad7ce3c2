import { uniq } from 'es-toolkit';
import type { Listener, ListenerRule } from '../../../../aws/model.js';
import { isBackendOf, RESOURCE_TAG } from '../../../../controllers/profiles/lbc/objects.js';
import type { WantedRule } from '../../../../controllers/profiles/lbc/routing.js';
import {
  describeWantedRule,
  hasDefaultAction,
  hasHostsAndPaths,
  wantedRulesOf,
} from '../../../../controllers/profiles/lbc/routing.js';
import type { Ingress, ObjectRef } from '../../../../kube/model.js';
import { idOf } from '../../../../kube/model.js';
import type { LeavingMember } from '../../model.js';
import { memberGuard } from './guard.js';

const isIngress = (object: ObjectRef): object is Ingress => object.kind === 'Ingress';

/**
 * Describes the leaving member's target groups and rules that the group's stack still has. Anything ambiguous counts as
 * the member's.
 */
function leftoversOf({ stack, member, claims }: LeavingMember, listeners: Listener[]): string[] {
  if (!isIngress(member)) return [];
  const siblings = claims.map(({ object }) => object).filter(isIngress);
  const rules = listeners.flatMap((listener) => listener.rules);
  // A rule is a sibling's only if the sibling asks for the very same conditions and action.
  const siblingRules = new Set(siblings.flatMap(wantedRulesOf).map((wanted) => JSON.stringify(wanted)));
  const mayMatch = (rule: ListenerRule, wanted: WantedRule): boolean =>
    hasHostsAndPaths(rule, wanted) && (rule.redirects || !wanted.action?.redirectconfig);
  // The member's spec may have changed since its target groups were made.
  const belongsToMember = (resourceTag: string): boolean =>
    isBackendOf(member, resourceTag) ||
    (resourceTag.startsWith(`${idOf(member)}-`) && !siblings.some((sibling) => isBackendOf(sibling, resourceTag)));

  const groups = stack.resources.filter(
    ({ targetGroup, tags }) => targetGroup && belongsToMember(tags[RESOURCE_TAG] ?? ''),
  );
  const ownRules = wantedRulesOf(member).filter(
    (wanted) => !siblingRules.has(JSON.stringify(wanted)) && rules.some((rule) => mayMatch(rule, wanted)),
  );
  const answersByDefault =
    hasDefaultAction(member) &&
    !siblings.some(({ defaultBackend }) => defaultBackend) &&
    rules.some(({ isDefault, answers }) => isDefault && answers);
  return uniq([
    ...groups.map(({ id }) => `target group ${id}`),
    ...ownRules.map((wanted) => `the rule for ${describeWantedRule(wanted)}`),
    ...(answersByDefault ? ['its default action'] : []),
  ]);
}

export const memberRemains = memberGuard({
  name: 'member-remains',
  overridable: true,
  needs: ['listeners'],
  check: ({ candidate }, { listeners }) =>
    leftoversOf(candidate, Object.values(listeners).flat()).map(
      (leftover) => `the group's live stack still has ${leftover}`,
    ),
});
