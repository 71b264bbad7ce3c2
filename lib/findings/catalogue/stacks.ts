// Findings about a stack, a leaving group member or a TargetGroupBinding that cleanup has not deleted.

import { compact, uniq } from 'es-toolkit';
import type { LoadBalancer } from '../../aws/model.js';
import { isClassicArn, nameInArn } from '../../aws/model.js';
import { estimateMonthlyCost } from '../../aws/prices.js';
import { KEEP_TAG } from '../../aws/tags.js';
import type { NamedObject, Owner, TargetGroupBinding } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import type { Message } from '../../util/message.js';
import { command, joinMessages, msg, wardenCommand } from '../../util/message.js';
import { listSome } from '../../util/text.js';
import { iso, MINUTE } from '../../util/time.js';
import { objectSubject, stackSubject } from '../subject.js';
import { deleteCommand } from './advice.js';
import type { DnsCoverage } from './dns.js';
import { describeDnsCoverage, READ_OTHER_DNS } from './dns.js';
import type { Description } from './entry.js';
import { entry } from './entry.js';
import { FIX_CONTROLLER, nextStepWhenHeldStandalone, nextStepWhenKept, SWEEP_AGAIN } from './sweep-advice.js';

/** A guard that did not pass. With `denied`, it could not run because AWS denied a read. */
export interface HoldFacts {
  guard: string;
  reasons: string[];
  overridable: boolean;
  denied?: true;
}

export interface StackFacts {
  id: string;
  /** The owner in words, such as "Ingress shop/web". */
  owner: string;
  /** The ids of the resources in AWS. Not set for a leaving member, whose group keeps them. */
  resources?: string[];
  loadBalancers: LoadBalancer[];
  /** The objects whose deletion waits for the stack. */
  terminating: Owner[];
}

/** What will happen to a stack that no guard holds. `at` is the earliest time of its deletion, once known. */
export type Outlook =
  | { type: 'scheduled'; at?: number; waitingFor?: string }
  | { type: 'observe-mode' | 'shared-tag' | 'no-warden' }
  | { type: 'paused'; why: Message };

export interface DecidedStackFacts extends StackFacts {
  region: string;
  /** The CLI flags that select exactly this incarnation of the cluster. */
  clusterFlags: string[];
  isClusterDeleted: boolean;
  holds: HoldFacts[];
  /** The DNS records and CloudFront origins that point at the stack but do not hold its deletion. */
  dnsPointers: string[];
  /** Set once DNS has been looked at. */
  dnsCoverage?: DnsCoverage;
  /** True when the stack is held because external-dns writes where the warden cannot read. */
  isHeldByDnsElsewhere?: boolean;
  isHeldOnlyByRecentTraffic?: boolean;
  isStandaloneSweep?: boolean;
  outlook: Outlook;
  /** For a leaving member: the live members, and whatever keeps the controller from reconciling the group. */
  group?: { live: NamedObject[]; withoutClass: NamedObject[]; errors: string[] };
}

export interface BindingFacts {
  binding: TargetGroupBinding;
  /** The id to pass to `approve`. */
  id: string;
  targetGroup: string;
  clusterFlags: string[];
  isStandaloneSweep?: boolean;
  outlook: Outlook;
}

export const describeResources = (ids: string[]): string =>
  listSome(ids.map((id) => (id.startsWith('arn:') ? nameInArn(id) : id))) || 'nothing';

export const describeHolds = (holds: Pick<HoldFacts, 'guard' | 'reasons'>[]): string[] =>
  holds.flatMap(({ guard, reasons }) => reasons.slice(0, 10).map((reason) => `${guard}: ${reason}`));

export const describePointers = (pointers: string[]): string[] =>
  pointers.slice(0, 10).map((pointer) => `${pointer} points at it`);

export const describeStack = ({ terminating, resources }: StackFacts): string[] => [
  ...terminating
    .slice(0, 10)
    .map((object) => `${labelOf(object)} has been terminating since ${iso(object.terminatingSince ?? 0)}`),
  ...(resources ? [`in AWS: ${describeResources(resources)}`] : []),
];

const groupFaultsOf = ({ group }: DecidedStackFacts): string[] => [
  ...(group?.withoutClass ?? []).map(
    (member) => `${labelOf(member)} breaks the group: its IngressClass does not exist`,
  ),
  ...uniq(group?.errors ?? [])
    .slice(0, 5)
    .map((error) => `the controller says: ${error}`),
];

/** Returns the fields that all findings about a decided stack share. `step` is the next step for the stack itself. */
function commonFields(facts: DecidedStackFacts, step: Message): Omit<Description, 'summary'> {
  const { id, resources, loadBalancers, holds, dnsPointers, dnsCoverage, group } = facts;
  const faults = groupFaultsOf(facts);
  return {
    subject: stackSubject(id),
    monthlyCost: resources && estimateMonthlyCost(loadBalancers),
    evidence: [
      // First, since a message that is short of room shows only the first line.
      ...(dnsCoverage && holds.length === 0 ? [describeDnsCoverage(dnsCoverage)] : []),
      ...describeStack(facts),
      ...describeHolds(holds),
      ...describePointers(dnsPointers),
      ...(group ? [`live members: ${group.live.slice(0, 5).map(labelOf).join(', ')}`, ...faults] : []),
    ],
    next:
      faults.length > 0
        ? msg`Correct what stops the group, and the controller finishes the deletion by itself. ${step}`
        : step,
  };
}

const approveCommand = ({ id, clusterFlags }: Pick<BindingFacts, 'id' | 'clusterFlags'>): Message =>
  wardenCommand`approve ${id} ${clusterFlags}`;

function nextStepWhenHeld(facts: DecidedStackFacts): Message {
  const { holds, resources } = facts;
  if (facts.isStandaloneSweep) return nextStepWhenHeldStandalone(facts);
  const advice = facts.isHeldByDnsElsewhere ? `${READ_OTHER_DNS} ` : '';
  if (holds.every(({ overridable }) => overridable))
    return msg`${advice}To ${resources ? 'delete this stack' : 'remove the finalizer anyway'}, run: ${approveCommand(facts)}`;
  if (holds.some(({ denied }) => denied)) return "Let the warden's role make the read that AWS denied.";
  return 'No approval overrides this. To delete the stack, first remove the protection, tag or use that the evidence names.';
}

/** The keep tag works on any one resource of a stack. */
function keepCommand({ resources: [id = ''] = [], region }: DecidedStackFacts): Message {
  const tag = `Key=${KEEP_TAG},Value=true`;
  if (id.startsWith('sg-')) return command`aws ec2 create-tags --region ${region} --resources ${id} --tags ${tag}`;
  return isClassicArn(id)
    ? command`aws elb add-tags --region ${region} --load-balancer-names ${nameInArn(id)} --tags ${tag}`
    : command`aws elbv2 add-tags --region ${region} --resource-arns ${id} --tags ${tag}`;
}

/** Returns the reason when a pause or a shared cluster tag prevents deletion in every mode. */
function whyObserveOnly(outlook: Outlook): Message | undefined {
  if (outlook.type === 'paused') return msg`Nothing is deleted, since ${outlook.why}`;
  return outlook.type === 'shared-tag'
    ? 'Nothing is deleted until the cluster has a cluster tag of its own; see the finding shared-cluster-tag.'
    : undefined;
}

function nextStepWhenNotHeld(facts: DecidedStackFacts): Message {
  const { outlook } = facts;
  if (facts.isStandaloneSweep) return whyObserveOnly(outlook) ?? SWEEP_AGAIN;
  if (outlook.type === 'no-warden')
    return msg`With the warden deployed and the cluster added, run: ${approveCommand(facts)}`;
  if (outlook.type !== 'scheduled')
    return whyObserveOnly(outlook) ?? msg`Set cleanup.mode to enforce, or run: ${approveCommand(facts)}`;
  const when = outlook.at === undefined ? 'when the wait is over' : `in its first run after ${iso(outlook.at)}`;
  return msg`The warden deletes it ${when}, unless a guard holds it then. To keep it, tag it ${KEEP_TAG}: ${keepCommand(facts)}`;
}

const deletesAtOf = ({ outlook }: DecidedStackFacts): string | undefined =>
  outlook.type === 'scheduled' && outlook.at !== undefined ? iso(outlook.at) : undefined;

function describeLeak({ owner, loadBalancers, isClusterDeleted }: DecidedStackFacts): string {
  const [what, verb] = loadBalancers.length > 0 ? ['load balancer', 'does'] : ['AWS resources', 'do'];
  return isClusterDeleted
    ? `The cluster no longer exists, but the ${what} of ${owner} ${verb}.`
    : `${owner} no longer exists, but its ${what} ${verb}.`;
}

const describeAutoModeLeak = ({
  id,
  resources = [],
  loadBalancers,
  region,
}: StackFacts & { region: string }): Description => ({
  subject: stackSubject(id),
  summary:
    "EKS Auto Mode made the stack, and no object in the cluster uses it any longer. The warden never deletes Auto Mode's resources.",
  evidence: [`in AWS: ${describeResources(resources)}`],
  next: msg`If nothing else uses it, delete it: ${joinMessages(
    resources.map((resource) => deleteCommand(resource, region)),
    ' && ',
  )}`,
  monthlyCost: estimateMonthlyCost(loadBalancers),
});

type HeldLeakFacts = DecidedStackFacts & { reason?: 'superseded' | 'still-claimed' | 'breaker' };

function summaryOfHeldLeak(facts: HeldLeakFacts): string {
  const { owner, reason } = facts;
  if (reason === 'superseded') return `${owner} no longer uses this stack: it was re-created, regrouped or changed.`;
  if (reason === 'still-claimed') return `${owner} is gone or terminating, but other objects still refer to its stack.`;
  if (reason === 'breaker') return 'Too many stacks were ownerless at once, so none of them is deleted.';
  return `${describeLeak(facts)} A guard keeps the warden from deleting it.`;
}

const waitingObjectsOf = ({ terminating }: StackFacts): string => listSome(terminating.map(labelOf));

const terminatingSince = ({ binding }: BindingFacts): string =>
  `terminating since ${iso(binding.terminatingSince ?? 0)}`;

const LEAK = { check: 'cleanup', severity: 'warning', alarm: 'NewLeaks' } as const;

export const BLOCKED_DELETION = { check: 'cleanup', severity: 'warning', alarm: 'BlockedDeletions' } as const;

export const STACK_FINDINGS = {
  leak: entry<DecidedStackFacts | (StackFacts & { region: string; madeByAutoMode: true })>({
    ...LEAK,
    headline: (object) => `${object} has no owner`,
    describe(facts) {
      if ('madeByAutoMode' in facts) return describeAutoModeLeak(facts);
      const { outlook, isClusterDeleted } = facts;
      const common = commonFields(facts, nextStepWhenNotHeld(facts));
      return {
        ...common,
        summary: describeLeak(facts),
        evidence: compact([...common.evidence, outlook.type === 'scheduled' && outlook.waitingFor]),
        deletesAt: deletesAtOf(facts),
        // For short-lived clusters this is routine. In a living cluster, somebody may want to stop the deletion.
        expected: (outlook.type === 'scheduled' && isClusterDeleted) || undefined,
      };
    },
  }),

  'leak-held': entry<HeldLeakFacts>({
    ...LEAK,
    headline: (object) => `${object} may be a leak, and is held`,
    describe: (facts) => ({
      ...commonFields(facts, nextStepWhenHeld(facts)),
      reason: facts.reason,
      summary: summaryOfHeldLeak(facts),
      alarm: facts.reason === 'breaker' ? 'BreakerTrips' : undefined,
    }),
  }),

  'deletion-stuck': entry<DecidedStackFacts | BindingFacts>({
    ...BLOCKED_DELETION,
    headline: (object) => `the deletion of ${object} is stuck`,
    describe: (facts) =>
      'binding' in facts
        ? {
            subject: objectSubject(facts.binding),
            summary: 'The binding is terminating and its target group is gone, but the warden only observes.',
            evidence: [terminatingSince(facts)],
            next: whyObserveOnly(facts.outlook) ?? 'Set cleanup.mode to enforce, and the warden removes its finalizer.',
          }
        : {
            ...commonFields(facts, nextStepWhenNotHeld(facts)),
            summary: `The controller has not finished deleting ${waitingObjectsOf(facts)}.`,
            deletesAt: deletesAtOf(facts),
          },
  }),

  'deletion-held': entry<(DecidedStackFacts & { controllerRefuses: boolean }) | BindingFacts>({
    ...BLOCKED_DELETION,
    headline: (object) => `the deletion of ${object} is held`,
    describe: (facts) =>
      'binding' in facts
        ? {
            subject: objectSubject(facts.binding),
            summary:
              'The binding is terminating, and holds up its namespace until the controller has deregistered its targets.',
            evidence: [terminatingSince(facts), `its target group is ${facts.targetGroup}`],
            next: facts.isStandaloneSweep
              ? FIX_CONTROLLER
              : msg`Fix the controller. Or remove the finalizer, in which case its targets stay registered: ${approveCommand(facts)}`,
          }
        : {
            ...commonFields(facts, nextStepWhenHeld(facts)),
            summary: facts.controllerRefuses
              ? `The controller refuses to delete ${waitingObjectsOf(facts)}, and its load balancer may be in use.`
              : `The deletion of ${waitingObjectsOf(facts)} is stuck, and a guard keeps the warden from finishing it.`,
          },
  }),

  kept: entry<StackFacts & { failsSweep?: { heldVpc?: string } }>({
    check: 'leftovers',
    severity: 'info',
    headline: (object) => `${object} is unused, and kept by its tag`,
    describe: (facts) => ({
      subject: stackSubject(facts.id),
      summary: `${facts.owner} does not use this stack, but the stack has the tag ${KEEP_TAG}.`,
      evidence: describeStack(facts),
      next: facts.failsSweep
        ? nextStepWhenKept(facts.failsSweep)
        : 'No action is needed. To let the warden delete the stack, remove the tag.',
      monthlyCost: estimateMonthlyCost(facts.loadBalancers),
    }),
  }),

  'owner-unknown': entry<{ id: string; why?: string }>({
    ...LEAK,
    quietFor: 30 * MINUTE,
    headline: (object) => `the owner of ${object} is unknown`,
    describe: ({ id, why }) => ({
      subject: stackSubject(id),
      summary: 'The warden cannot tell whether the stack has an owner, so it keeps the stack.',
      evidence: compact([why]),
      next: 'Restore the object that the evidence names, or grant the warden read access to it.',
    }),
  }),
};
