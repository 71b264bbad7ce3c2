// Findings about runs that cannot reach their cluster, lack a permission, or do not finish.

import { uniq } from 'es-toolkit';
import { KUBERNETES_GROUP, needsApprovalGrant } from '../../access/rbac.js';
import type { ClusterConfig } from '../../config/model.js';
import { kubectlFor } from '../../kube/kubectl.js';
import type { Message } from '../../util/message.js';
import { command, msg, wardenCommand } from '../../util/message.js';
import { MINUTE } from '../../util/time.js';
import type { Subject } from '../subject.js';
import { allowApprovals, applyGrant, listWebhooksCommand } from './advice.js';
import type { Description } from './entry.js';
import { entry } from './entry.js';

/** Shared by the kinds of run failure. `quietFor` exceeds one cleanup interval, so a single failed run pages nobody. */
export const RUN_FAILURE = {
  check: 'access',
  severity: 'critical',
  pages: 'warden',
  alarm: 'FailingClusters',
  quietFor: 9 * MINUTE,
} as const;

/** What failed, and the error's own text. */
export interface FailureFacts {
  cluster: ClusterConfig;
  subject: Subject;
  error: string;
}

const subjectAndEvidence = ({
  subject,
  error,
}: Omit<FailureFacts, 'cluster'>): Pick<Description, 'subject' | 'evidence'> => ({
  subject,
  evidence: [error],
});

type Denial = { reason: 'cluster-unauthorized' | 'aws-denied' } | { reason: 'cluster-forbidden'; operation: string };

const checkGroupAndGrant = (cluster: ClusterConfig, operations: string[]): Message =>
  operations.every((operation) => needsApprovalGrant(cluster, operation))
    ? allowApprovals(cluster)
    : msg`Check that the access entry has the group ${KUBERNETES_GROUP}, and ${applyGrant(cluster)}`;

function describeDenial(facts: FailureFacts & Denial): Pick<Description, 'summary' | 'next'> {
  if (facts.reason === 'cluster-forbidden')
    return {
      summary: `RBAC does not let the warden ${facts.operation}.`,
      next: checkGroupAndGrant(facts.cluster, [facts.operation]),
    };
  if (facts.reason === 'cluster-unauthorized')
    return {
      summary:
        'The API server does not know this IAM principal: its access entry is missing, or the role was re-created.',
      next: msg`To create the access entry, ${applyGrant(facts.cluster)}`,
    };
  return {
    summary: 'AWS denied a call.',
    next: "Check the role's policy, and for another account its trust policy, externalId and the stack's assumableRoles.",
  };
}

export interface MissingPermissions {
  cluster: ClusterConfig;
  deniedBy: 'rbac' | 'iam';
  /** IAM actions, or operations in RBAC's words, such as "list namespaces". */
  permissions: string[];
  /** True when no current setting needs these permissions, so `doctor` prints a note and does not fail. */
  areOptional?: boolean;
}

export const ACCESS_FINDINGS = {
  'cluster-not-found': entry<FailureFacts & { pinnedId?: string }>({
    ...RUN_FAILURE,
    headline: () => 'EKS does not know the cluster',
    describe(facts) {
      const { name, account, region } = facts.cluster;
      const ifDeleted = facts.pinnedId
        ? msg`run: ${wardenCommand`sweep --cluster ${facts.pinnedId}`}`
        : msg`the warden has no record of its VPC, so pass --vpc to sweep. This prints the command: ${command`ingress-warden scan --region ${region}`}`;
      return {
        ...subjectAndEvidence(facts),
        summary: `EKS knows no cluster ${name} in account ${account}, region ${region}.`,
        next: msg`Check name, region and roleArn in the parameter. If the cluster was deleted, ${ifDeleted}`,
      };
    },
  }),

  /** `unansweredWrite` is set when reads were answered and only this write was not. */
  'cluster-unreachable': entry<FailureFacts & { unansweredWrite?: string }>({
    ...RUN_FAILURE,
    headline: () => 'the API server does not answer',
    describe: (facts) =>
      facts.unansweredWrite
        ? {
            ...subjectAndEvidence(facts),
            summary: `The API server did not answer a request to ${facts.unansweredWrite}.`,
            next: msg`If this lasts, look for an admission webhook that hangs: ${listWebhooksCommand(facts.cluster)}`,
          }
        : {
            ...subjectAndEvidence(facts),
            summary: 'The API server did not answer.',
            next: "If its endpoint is private or limited by address, deploy the warden in a VPC that reaches it, and admit the warden to the cluster's security group on port 443. Otherwise the API server is down.",
          },
  }),

  'access-denied': entry<FailureFacts & Denial>({
    ...RUN_FAILURE,
    headline: () => 'the warden is denied access',
    describe: (facts) => ({ reason: facts.reason, ...subjectAndEvidence(facts), ...describeDenial(facts) }),
  }),

  'run-failed': entry<Omit<FailureFacts, 'cluster'> & { inDryRun?: true }>({
    ...RUN_FAILURE,
    headline: () => "the warden's runs fail",
    describe: (facts) =>
      facts.inDryRun
        ? {
            ...subjectAndEvidence(facts),
            summary: 'The stack could not be read, so nothing is decided about it.',
            next: 'Run the command again.',
          }
        : {
            ...subjectAndEvidence(facts),
            summary: 'The run failed.',
            next: msg`The next run tries again. If this lasts, read the evidence and run: ${wardenCommand`doctor`}`,
          },
  }),

  'run-unfinished': entry<{ subject: Subject }>({
    ...RUN_FAILURE,
    quietFor: 30 * MINUTE,
    headline: () => "the warden's runs do not finish",
    describe: ({ subject }) => ({
      subject,
      summary: 'The run reached its deadline and left the rest to the next run.',
      evidence: [],
      next: 'No action is needed if this closes by itself. If it lasts, see the limits in docs/performance.md.',
    }),
  }),

  'not-granted': entry<FailureFacts>({
    check: 'access',
    severity: 'warning',
    quietFor: 15 * MINUTE,
    headline: () => 'the cluster has not granted the warden access',
    describe: (facts) => ({
      ...subjectAndEvidence(facts),
      summary: 'A fleet enrols the cluster, but the cluster has not granted the warden access.',
      next: msg`Narrow the fleet's match, or ${applyGrant(facts.cluster)}`,
    }),
  }),

  /** A role gets a single finding, however many of its calls were denied. */
  'read-failing': entry<{ cluster: ClusterConfig; subject: Subject; errors: string[] }>({
    check: 'access',
    severity: 'warning',
    quietFor: 10 * MINUTE,
    headline: () => 'a read keeps failing',
    describe: ({ cluster, subject, errors }) => ({
      subject,
      summary:
        'Some reads of the API server or of AWS fail. The warden skips what depends on them, and leaves the findings that depend on them open.',
      evidence: uniq(errors).sort(),
      next: msg`Correct what the evidence names. To check the API server, run: ${kubectlFor(cluster)`get --raw /readyz?verbose`}`,
    }),
  }),

  'missing-permission': entry<MissingPermissions>({
    check: 'access',
    severity: 'warning',
    headline: () => 'the warden lacks a permission',
    describe: ({ cluster, deniedBy, permissions, areOptional }) => ({
      evidence: uniq(permissions).sort(),
      expected: areOptional || undefined,
      ...(deniedBy === 'rbac'
        ? {
            subject: { type: 'cluster-role', name: KUBERNETES_GROUP },
            summary: 'RBAC denies some calls. The warden skips what depends on them, and does the rest.',
            next: checkGroupAndGrant(cluster, permissions),
          }
        : {
            subject: { type: 'cluster', name: cluster.id },
            summary: `AWS denies ${cluster.roleArn ?? `the role in account ${cluster.account}`} some reads that come before a deletion. Ownerless stacks are held, and stuck deletions finish with less evidence or a smaller backup.`,
            next: "Allow these actions, as examples/member-policy.json does. If the role's policy has them, look for a permissions boundary or an SCP.",
          }),
    }),
  }),
};

/** The CLI uses its caller's credentials and network, so advice about the warden's role and VPC would mislead. */
const CALLER_WORDING: Record<string, Pick<Description, 'summary' | 'next'>> = {
  'cluster-unreachable': {
    summary: 'The API server did not answer you. The deployed warden may still reach it.',
    next: msg`Run this from a network that reaches the endpoint. For what the warden sees, run: ${wardenCommand`status`}`,
  },
  'cluster-unauthorized': {
    summary: 'The API server does not know the IAM principal that you use.',
    next: 'Pass a --profile that has an access entry in this cluster.',
  },
  'cluster-forbidden': {
    summary: 'RBAC does not let you read everything that this command needs.',
    next: 'Pass a --profile that may read the whole cluster.',
  },
  'aws-denied': {
    summary: 'AWS denied a call that was made with your credentials.',
    next: "Pass a --profile that may make the call. For a cluster in another account, you need to be able to assume the parameter's roleArn.",
  },
};

type Failure = Description & { kind: string };

export const isCallersFailure = ({ kind, reason }: Failure): boolean => (reason ?? kind) in CALLER_WORDING;

/** Rewords an access failure for the CLI's caller. Returns any other finding unchanged. */
export const forCaller = <F extends Failure>(finding: F): F => ({
  ...finding,
  ...CALLER_WORDING[finding.reason ?? finding.kind],
});

/** Suggests --context for a cluster that `scan` cannot read, since a scan has no deployed warden to fall back on. */
export const forScan = <F extends Failure>(finding: F): F =>
  isCallersFailure(finding) && finding.reason !== 'aws-denied'
    ? {
        ...finding,
        next: 'Scan with a profile that may read this cluster or, with --context, through a kubeconfig context that reaches it.',
      }
    : finding;
