import type { Finding } from '../../../findings/kinds.js';
import { labelOf } from '../../../kube/model.js';
import type { Case } from '../model.js';
import { securityGroupsOf } from '../model.js';
import type { Survey } from '../observe/snapshot.js';
import { generatedBindings } from '../ownership/bindings.js';
import { describeRule, rulesNaming } from '../ownership/security-group-rules.js';
import { planReleases } from '../plan/bindings.js';
import { waitFor } from '../plan/decide.js';
import type { Judgement, Review } from '../plan/planner.js';
import { describeStuckBinding, describeUndone } from './candidates.js';
import { whatBreaksGroup } from './snapshot.js';

/** The finding, if any, for a case that is not acted on. A deletion that the controller still has time for gets none. */
export async function describeLeftUndone(
  judgement: Judgement,
  { site, survey }: Review,
  now: number,
): Promise<Finding[]> {
  const { subject } = judgement;
  if (subject.terminating.length > 0 && waitFor({ subject, config: site.config.cleanup, now })) return [];
  const context =
    subject.situation === 'leaving' && site.kube ? await whatBreaksGroup(subject, survey.objects, site.kube) : [];
  return [describeUndone(judgement, site.config, context)];
}

/** The findings for the bindings that would be released, were the warden allowed to. */
export const describeStuckBindings = (survey: Survey, { site, memory }: Review, now: number): Finding[] =>
  planReleases(survey, site, memory, now)
    .filter(({ step }) => step === 'observe')
    .map(({ binding }) => describeStuckBinding(binding, site.sharedWith.length > 0));

/** What goes with a stack without being part of it. */
export function describeDependents(
  { stack, situation }: Case,
  { site: { config }, survey: { inventory, objects } }: Review,
): string[] {
  if (situation === 'leaving') return [];
  const groups = inventory.parts.flatMap(({ securityGroup }) => securityGroup ?? []);
  const rules = securityGroupsOf(stack).flatMap((group) => rulesNaming(group, groups, config.clusterTag));
  return [
    ...generatedBindings(stack, objects.bindings, inventory.targetGroups ?? [], config).map(labelOf),
    ...rules.filter(({ controllers }) => controllers).map(({ rule, holder }) => describeRule(rule, holder)),
  ];
}
