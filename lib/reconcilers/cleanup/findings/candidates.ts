import { nameInArn } from '../../../aws/model.js';
import type { ClusterConfig } from '../../../config/model.js';
import type { Finding, FindingKind } from '../../../findings/kinds.js';
import { estimateMonthlyCost } from '../../../findings/prices.js';
import { isNamespaceGone, isWebhookDown } from '../../../kube/errors.js';
import type { Binding, Owner, WriteResult } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import { listSome, shell } from '../../../util/text.js';
import { iso, MINUTE } from '../../../util/time.js';
import type { Obstacle } from '../apply/delete-stack.js';
import type { Case, Stack } from '../model.js';
import { loadBalancersOf } from '../model.js';
import type { Hold } from '../plan/guards/index.js';
import type { Judgement } from '../plan/planner.js';

/** An ALB's interfaces can take 35 minutes to go. */
const PATIENCE = 45 * MINUTE;

const OWN_TAG_FIRST = 'Nothing goes until the cluster has a tag of its own; see the finding shared-cluster-tag.';

export const describeParts = ({ parts }: Stack): string =>
  listSome(parts.map(({ id, securityGroup }) => (securityGroup ? id : nameInArn(id)))) || 'nothing';

export const describeHolds = (holds: Hold[]): string[] =>
  holds.flatMap(({ guard, reasons }) => reasons.slice(0, 10).map((reason) => `${guard}: ${reason}`));

export const describeSubject = ({ stack, terminating, situation }: Case): string[] => [
  ...terminating
    .slice(0, 10)
    .map((object) => `${labelOf(object)} has been terminating since ${iso(object.deletedAt ?? 0)}`),
  ...(situation === 'leaving' ? [] : [`in AWS: ${describeParts(stack)}`]),
];

const costOf = ({ stack, situation }: Case): number | undefined =>
  situation === 'leaving' ? undefined : estimateMonthlyCost(loadBalancersOf(stack));

function heldKind({ subject, decision }: Judgement): [FindingKind, string] {
  if (subject.situation === 'superseded')
    return ['superseded', 'Its owner has moved on to another load balancer, or was re-created.'];
  if (subject.situation === 'claimed')
    return ['still-claimed', 'Its owner is gone or terminating, but other objects still refer to it.'];
  if (subject.terminating.length > 0)
    return ['deletion-held', 'The deletion is stuck, and a guard keeps the warden from finishing it.'];
  if (decision.holds.some(({ guard }) => guard === 'breaker'))
    return ['breaker', 'Too many stacks were ownerless at once, so none of them is deleted.'];
  return ['leak-held', 'It has no owner, but a guard keeps it.'];
}

/** The finding for a case that is not acted on. `context` adds evidence from the cluster. */
export function describeUndone(judgement: Judgement, config: ClusterConfig, context: string[] = []): Finding {
  const { subject, decision } = judgement;
  const about = { object: subject.id, monthlyCost: costOf(subject) };
  const evidence = [...describeSubject(subject), ...describeHolds(decision.holds), ...context];
  const approve = shell`ingress-warden approve ${subject.id} --cluster ${config.id}`;
  if (decision.step === 'hold') {
    const [kind, summary] = heldKind(judgement);
    const next = decision.holds.every(({ overridable }) => overridable)
      ? `If it should go, run: ${approve}`
      : 'No approval lifts this. If it should go, remove the protection, tag or use that is named.';
    return { kind, ...about, summary, evidence, next };
  }
  const unaided =
    config.cleanup.mode === 'enforce'
      ? 'The warden deletes it when the wait is over. To keep it, tag it ingress-warden/keep.'
      : `Set cleanup.mode to enforce, or run: ${approve}`;
  const next = decision.tagShared ? OWN_TAG_FIRST : unaided;
  if (subject.terminating.length > 0)
    return {
      kind: 'deletion-stuck',
      ...about,
      summary: 'The controller has not finished this deletion.',
      evidence,
      next,
    };
  return {
    kind: 'leak',
    ...about,
    summary: 'It has no owner.',
    evidence: decision.step === 'wait' ? [...evidence, decision.why] : evidence,
    next,
  };
}

export function describeObstacle(object: string, { passing, reasons }: Obstacle, waited: number): Finding {
  const about = { object, evidence: reasons.slice(0, 20) };
  if (passing && waited < PATIENCE)
    return {
      kind: 'deletion-waiting',
      ...about,
      summary: 'The deletion is waiting for something that passes by itself.',
      next: 'Nothing: the next run goes on.',
    };
  return {
    kind: 'deletion-blocked',
    ...about,
    summary: 'The deletion cannot go on.',
    next: "Remove or correct what is named, and the next run goes on. If AWS denied the call, add the cluster tag to the stack's clusterTags, or do that step by hand.",
  };
}

export function describeRefusal(
  object: Owner | Binding,
  { reason, webhook }: Extract<WriteResult, { result: 'refused' }>,
  act = 'the removal of the finalizer',
): Finding {
  if (isNamespaceGone(reason)) {
    return {
      kind: 'deletion-blocked',
      object: labelOf(object),
      summary: 'Its namespace was removed by force, so the API server refuses every change to it.',
      evidence: [reason],
      next: `Bring the namespace back, and the next run goes on: ${shell`kubectl create namespace ${object.namespace}`}`,
    };
  }
  const remedy = isWebhookDown(reason)
    ? "Bring the webhook's pods back"
    : 'Restore what it asks for, such as the IngressClass';
  return {
    kind: 'webhook-refused',
    object: labelOf(object),
    summary: `${webhook ? `Admission webhook ${webhook}` : 'An admission policy'} refuses ${act}.`,
    evidence: [reason],
    next: `${remedy} or, if its controller is uninstalled, delete its configuration. To find it: kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations`,
  };
}

export const describeStuckBinding = (binding: Binding, tagShared: boolean): Finding => ({
  kind: 'deletion-stuck',
  object: labelOf(binding),
  summary: 'It is terminating and its target group is gone, but the warden only observes.',
  evidence: [`terminating since ${iso(binding.deletedAt ?? 0)}`],
  next: tagShared ? OWN_TAG_FIRST : 'Set cleanup.mode to enforce, and the warden removes its finalizer.',
});
