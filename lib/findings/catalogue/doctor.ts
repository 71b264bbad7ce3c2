// Findings that only `ingress-warden doctor` reports. The command fails on any whose severity is not `info`.

import type { ClusterConfig } from '../../config/model.js';
import type { Controller } from '../../controllers/discovery/controller-map.js';
import type { Message } from '../../util/message.js';
import { msg, wardenCommand } from '../../util/message.js';
import { count } from '../../util/text.js';
import type { Subject } from '../subject.js';
import { controllerSubject } from '../subject.js';
import { applyGrant } from './advice.js';
import { READ_OTHER_DNS } from './dns.js';
import { entry } from './entry.js';

const DEPLOYMENT: Subject = { type: 'deployment', name: 'deployment' };

const FAILURE = { check: 'doctor', severity: 'warning' } as const;
const NOTE = { check: 'doctor', severity: 'info' } as const;

/** Why a check was skipped: the caller's read was denied, or probes cannot be sent right now. */
type SkipFacts = { deniedAction: string; error: string } | { whyNoProbes: Message };

export const DOCTOR_FINDINGS = {
  'schedule-stopped': entry<{ lastTick?: string }>({
    ...FAILURE,
    headline: () => 'the schedule does not tick',
    describe: ({ lastTick = 'never' }) => ({
      subject: DEPLOYMENT,
      summary: 'The dispatcher has not completed a tick lately.',
      evidence: [`last tick: ${lastTick}`],
      next: "If you have only just deployed, wait two minutes. Otherwise check that the EventBridge rule is enabled, and read the dispatch function's log.",
    }),
  }),

  'function-unreachable': entry<{ error: string }>({
    ...FAILURE,
    headline: () => 'the deployed function does not answer',
    describe: ({ error }) => ({
      subject: DEPLOYMENT,
      summary: 'The dispatch function could not be invoked, or it failed.',
      evidence: [error],
      next: 'Check that you may invoke it. In a VPC, it needs a NAT gateway or endpoints for the AWS APIs.',
    }),
  }),

  'concurrency-too-low': entry<{ allowed: number; needed: number }>({
    ...FAILURE,
    headline: () => "Lambda's concurrency limit is too low",
    describe: ({ allowed, needed }) => ({
      subject: DEPLOYMENT,
      summary: `The account allows ${allowed} runs at a time, and the warden can use ${needed}.`,
      evidence: [],
      next: 'Raise the quota "Concurrent executions" of Lambda, or lower the concurrency prop.',
    }),
  }),

  /** A topic may be unused on purpose, so the check fails only when there are subscriptions and none is confirmed. */
  'topic-unsubscribed': entry<{ arn: string; confirmed: number; pending: number }>({
    ...FAILURE,
    headline: () => 'a topic lacks a confirmed subscription',
    describe: ({ arn, confirmed, pending }) => ({
      subject: DEPLOYMENT,
      evidence: [],
      expected: pending === 0 || confirmed > 0 || undefined,
      ...(pending > 0
        ? {
            summary: `The topic ${arn} has ${count(pending, 'subscription')} unconfirmed or suspended.`,
            next: 'Follow the link in the e-mail from AWS, or subscribe again.',
          }
        : {
            summary: `The topic ${arn} has no subscription, so nobody receives its messages.`,
            next: 'Subscribe to it, unless you use another topic in its place. See docs/alarms.md.',
          }),
    }),
  }),

  /** EventBridge accepts an event before it calls the pager, so only a person can confirm that the page arrived. */
  'test-page': entry<{ headline: string; hasPagerDuty: boolean } | { error: string }>({
    check: 'doctor',
    severity: 'warning',
    headline: () => 'a test page was asked for',
    describe: (facts) => ({
      subject: { type: 'deployment', name: 'pages' },
      ...('error' in facts
        ? {
            summary: 'The test page was not sent and resolved.',
            evidence: [facts.error],
            next: 'You need the permissions of grantOperate(). If you have them, look for "paging failed" in the dispatch function\'s log. In a VPC, check the route to EventBridge.',
          }
        : {
            expected: true,
            summary: 'EventBridge accepted a test page and its resolve. Only your pager can show that they arrived.',
            evidence: [],
            next: `Confirm that ${facts.hasPagerDuty ? 'PagerDuty' : 'your pager'} shows the incident "${facts.headline}", that it notified someone, and that it is resolved. If not, ${facts.hasPagerDuty ? 'check the integration key, the alarm UndeliveredPages and its dead-letter queue' : 'check your EventBridge rule or your subscription to the topic for pagers; see docs/alarms.md'}.`,
          }),
    }),
  }),

  'fleet-empty': entry<{ parameter: string }>({
    ...NOTE,
    headline: (object) => `${object} matches no cluster`,
    describe: ({ parameter }) => ({
      subject: { type: 'parameter', name: parameter },
      summary: 'No cluster has matched the fleet so far.',
      evidence: [],
      next: 'Check match and regions, or wait for the next tick.',
    }),
  }),

  /**
   * `pendingId` is a cluster that has a parameter or matches a fleet, but that the warden has not enrolled yet. `names`
   * are EKS clusters that are not enrolled at all, which may be deliberate.
   */
  'not-enrolled': entry<{ pendingId: string } | { names: [string, ...string[]] }>({
    ...FAILURE,
    headline: () => 'a cluster is not enrolled',
    describe: (facts) =>
      'pendingId' in facts
        ? {
            subject: { type: 'cluster', name: facts.pendingId },
            summary: 'The warden has not enrolled the cluster yet.',
            evidence: [],
            next: msg`Wait five minutes. If it is still not enrolled, see: ${wardenCommand`status`}`,
          }
        : {
            subject: DEPLOYMENT,
            expected: true,
            summary: `Some clusters are not enrolled: ${facts.names.join(', ')}.`,
            evidence: [],
            next: msg`To enrol one, run: ${wardenCommand`cluster add ${facts.names[0]}`}`,
          },
  }),

  /** Fails `doctor` only when healing is enforced and the controller's profile has a probe. */
  'cannot-probe': entry<{
    cluster: ClusterConfig;
    controller: Controller;
    why: Message;
    isDenied?: true;
    isExpected?: true;
  }>({
    ...FAILURE,
    headline: (object) => `${object} cannot be probed`,
    describe: ({ cluster, controller, why, isDenied, isExpected }) => ({
      subject: controllerSubject(controller.key),
      expected: cluster.heal.mode !== 'enforce' || !controller.profile?.probes || isExpected,
      summary: 'The controller cannot be probed, so a stalled leader is reported and not restarted.',
      evidence: [why],
      next: isDenied ? msg`To allow probes, ${applyGrant(cluster)}` : 'See docs/healing.md.',
    }),
  }),

  'probe-unanswered': entry<{ cluster: ClusterConfig; controller: Controller }>({
    ...FAILURE,
    headline: (object) => `${object} did not answer a probe`,
    describe: ({ cluster, controller }) => ({
      subject: controllerSubject(controller.key),
      summary: 'The controller did not answer the probe.',
      evidence: [],
      next: msg`Check that its leader works: ${wardenCommand`status --cluster ${cluster.id}`}`,
    }),
  }),

  /** DNS that the warden cannot read only holds stacks, so it fails `doctor` only where the warden should delete them. */
  'dns-unread': entry<{ cluster: ClusterConfig } & ({ roleArn?: string; error: string } | { destinations: string[] })>({
    ...FAILURE,
    headline: (object) => `some DNS of ${object} is not read`,
    describe({ cluster: { id, cleanup }, ...facts }) {
      const subject: Subject = { type: 'cluster', name: id };
      if ('error' in facts)
        return {
          subject,
          summary: `The warden cannot read DNS through ${facts.roleArn}, so it holds every orphaned load balancer.`,
          evidence: [facts.error],
          next: "Add the role to the warden's assumableRoles, let it trust the warden's role, and give it the policy in examples/terraform/dns-role/policy.json.",
        };
      const effect = cleanup.ignoreUnreadDns ? 'deleted all the same' : 'held';
      return {
        subject,
        expected: cleanup.mode !== 'enforce' || cleanup.ignoreUnreadDns || undefined,
        summary: `The cluster's DNS records may be where the warden cannot read. Orphaned load balancers are ${effect}.`,
        evidence: facts.destinations,
        next: READ_OTHER_DNS,
      };
    },
  }),

  /** Only a note, because the caller's own permissions and timing say nothing about the warden. */
  'check-skipped': entry<SkipFacts>({
    ...NOTE,
    headline: () => 'a check was skipped',
    describe: (facts) => ({
      subject: DEPLOYMENT,
      ...('error' in facts
        ? {
            summary: 'The check was skipped because a read failed.',
            evidence: [facts.error],
            next: `Use credentials that allow ${facts.deniedAction}.`,
          }
        : { summary: 'No probes were sent.', evidence: [facts.whyNoProbes], next: 'Run doctor again later.' }),
    }),
  }),
};
