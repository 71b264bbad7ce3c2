// What `doctor` checks of the deployment itself, with the caller's credentials.

import { difference } from 'es-toolkit';
import pMap from 'p-map';
import type { FleetRule, Listings } from '../../config/fleet-rule.js';
import { membersOf } from '../../config/fleet-rule.js';
import { TIMING } from '../../config/timing.js';
import type { Finding } from '../../findings/catalogue/index.js';
import { findingOf } from '../../findings/catalogue/index.js';
import type { Platform } from '../../reconcilers/run/platform.js';
import { DISPATCH_LEASE, FLEET_PARTITION } from '../../runtime/enrolment.js';
import { unlistedFleetFindings } from '../../runtime/fleet-findings.js';
import { readLeases } from '../../store/overview.js';
import { messageOf } from '../../util/text.js';
import type { WardenSession } from '../caller.js';
import type { CheckResult } from './check.js';

/** Runs a check, and reports it as skipped if its read fails, as it does when the caller lacks permission. */
const checkIfReadable = (
  name: string,
  deniedAction: string,
  check: () => Promise<Finding | undefined>,
): Promise<CheckResult> =>
  check().then(
    (finding) => ({ name, finding }),
    (error: unknown) => ({ name, finding: findingOf('check-skipped', { deniedAction, error: messageOf(error) }) }),
  );

export async function checkSchedule({ table, clock }: Platform): Promise<CheckResult> {
  const [dispatch] = await readLeases(table, FLEET_PARTITION, [DISPATCH_LEASE], clock.now());
  const lastTick = dispatch?.lastCompleteRun;
  const isRecent = clock.now() - Date.parse(lastTick ?? '') < 3 * TIMING.status.interval;
  return { name: 'The schedule ticks', finding: isRecent ? undefined : findingOf('schedule-stopped', { lastTick }) };
}

export function checkEnrolment({ listClusterNames, fleet, home }: WardenSession): Promise<CheckResult> {
  const enrolled = fleet.clusters.filter(({ account, region }) => account === home.account && region === home.region);
  const known = [...enrolled.map(({ name }) => name), ...fleet.invalid.map(({ id, clusterName }) => clusterName ?? id)];
  return checkIfReadable(`Every EKS cluster of ${home.region} is enrolled`, 'eks:ListClusters', async () => {
    const [first, ...others] = difference(await listClusterNames(), known);
    return first ? findingOf('not-enrolled', { names: [first, ...others] }) : undefined;
  });
}

/**
 * A new account has a Lambda concurrency limit of ten. Past the limit, Lambda throttles every function in the account.
 */
export const checkConcurrency = (warden: WardenSession, concurrency: number): Promise<CheckResult> =>
  checkIfReadable("Lambda's limit has room for the warden", 'lambda:GetAccountSettings', async () => {
    const [allowed, needed] = [await warden.unreservedConcurrency(), 2 * concurrency + 1];
    return allowed >= needed ? undefined : findingOf('concurrency-too-low', { allowed, needed });
  });

/**
 * Uses the deployed function's stored listings, because the caller may be able to list clusters that the function
 * cannot.
 */
export function checkFleet(rule: FleetRule, listings: Listings): CheckResult {
  const [unlisted] = unlistedFleetFindings([rule], listings);
  const empty = membersOf(rule, listings).length === 0 ? findingOf('fleet-empty', rule) : undefined;
  return { name: 'The warden lists its clusters', finding: unlisted ?? empty };
}

export const checkTopics = (warden: WardenSession, topics: Record<string, string>): Promise<CheckResult[]> =>
  pMap(Object.entries(topics), ([audience, arn]) =>
    checkIfReadable(
      `The topic for ${audience} has a confirmed subscription`,
      'sns:ListSubscriptionsByTopic',
      async () => {
        const { confirmed, pending } = await warden.countSubscriptions(arn);
        return pending === 0 && confirmed > 0
          ? undefined
          : findingOf('topic-unsubscribed', { arn, confirmed, pending });
      },
    ),
  );
