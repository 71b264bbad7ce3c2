import { clusterKeyOf } from '../../config/identity.js';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import type { FindingKind, Reason } from '../../findings/kinds.js';
import type { Finding } from '../../findings/model.js';
import type { StoredPlan } from '../../reconcilers/cleanup/report/stored-plan.js';
import { readStoredPlan } from '../../reconcilers/cleanup/report/stored-plan.js';
import { describeFailure } from '../../reconcilers/run/failures.js';
import { formatDuration, iso } from '../../util/time.js';
import type { DeployedWarden } from '../caller.js';
import { CommandError } from '../errors.js';

/** A command reaches a cluster with its caller's credentials and network, which are not the warden's. */
const CALLERS_WORDS: Partial<Record<FindingKind | Reason, Pick<Finding, 'summary' | 'next'>>> = {
  'cluster-unreachable': {
    summary: 'The API server did not answer you. The deployed warden may well reach it.',
    next: 'Run this from a network that reaches the endpoint. For what the warden sees, run: ingress-warden status',
  },
  'cluster-unauthorized': {
    summary: 'The API server does not know the IAM principal that you use.',
    next: 'Pass a --profile that has an access entry in this cluster.',
  },
  'cluster-forbidden': {
    summary: 'RBAC does not let you read all that this takes.',
    next: 'Pass a --profile that may read the whole cluster.',
  },
  'aws-denied': {
    summary: 'AWS denied a call that was made with your credentials.',
    next: "Pass a --profile that may make it. For a cluster in another account, you need to be able to assume the parameter's roleArn.",
  },
};

const isCallersFailure = ({ kind, reason }: Finding): boolean => (reason ?? kind) in CALLERS_WORDS;

export const asCallers = <F extends Finding>(finding: F): F => ({
  ...finding,
  ...CALLERS_WORDS[finding.reason ?? finding.kind],
});

export const describeClusterFailure = (error: unknown, config: ClusterConfig): Finding =>
  asCallers(describeFailure(error, config, { type: 'cluster', name: config.id }));

/** A command could not read a cluster. */
export class ClusterFailure extends CommandError {
  constructor(readonly finding: Finding) {
    super(`${finding.summary} (${finding.evidence.join('; ')}) ${finding.next}`);
  }
}

/** The plan that the deployed warden last stored, in place of a read that failed on the caller's side. Otherwise it throws. */
export async function storedPlanInstead(
  error: unknown,
  { platform: { table, clock }, progress }: DeployedWarden,
  config: ClusterConfig,
): Promise<StoredPlan> {
  const plan =
    error instanceof ClusterFailure &&
    isCallersFailure(error.finding) &&
    (await readStoredPlan(table, clusterKeyOf(config)));
  if (!plan) throw error;
  progress(
    `${config.id}: ${error.finding.summary} This is the ${plan.complete ? '' : 'partial '}plan that the warden stored ${formatDuration(clock.now() - plan.at)} ago.`,
  );
  return plan;
}

/** How a command's JSON says that it rests on a stored plan. */
export const describeStoredPlan = ({ at, complete }: StoredPlan): { at: string; complete: boolean } => ({
  at: iso(at),
  complete,
});

/** A stored plan is still current after two missed runs. */
const STALE_AFTER = 3 * TIMING.cleanup.interval;

export function whyNotCurrent(
  { complete, at }: Pick<StoredPlan, 'complete' | 'at'>,
  now: number,
): 'too old' | 'too incomplete' | undefined {
  if (!complete) return 'too incomplete';
  return now - at > STALE_AFTER ? 'too old' : undefined;
}
