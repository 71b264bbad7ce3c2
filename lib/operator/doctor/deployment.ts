import pMap from 'p-map';
import { membersOf } from '../../config/fleet-rule.js';
import { TIMING } from '../../config/timing.js';
import type { Platform } from '../../reconcilers/run/platform.js';
import { describeUnlisted, FLEET_PARTITION, readFleetMemory } from '../../runtime/enrolment.js';
import { readLeases } from '../../store/overview.js';
import { count, messageOf, shell } from '../../util/text.js';
import type { DeployedWarden } from '../caller.js';
import type { Check } from './check.js';

// What `doctor` checks of the deployment itself, with the caller's credentials.

export type SubjectCheck = Check & { subject: string };

/** A note, not a failure: the caller's own permissions say nothing about the warden. */
const unreadable = (error: unknown, action: string): Omit<Check, 'name'> => ({
  ok: true,
  detail: `cannot be read: ${messageOf(error)}`,
  fix: `Use credentials that allow ${action}.`,
});

export async function checkSchedule({ table, clock }: Platform): Promise<SubjectCheck> {
  const [dispatch] = await readLeases(table, FLEET_PARTITION, ['dispatch'], clock.now());
  const ok = clock.now() - Date.parse(dispatch?.lastCompleteRun ?? '') < 3 * TIMING.status.interval;
  const failure = {
    detail: `last tick: ${dispatch?.lastCompleteRun ?? 'never'}`,
    fix: "If you have only just deployed, wait two minutes. Otherwise check that the EventBridge rule is enabled, and read the dispatch function's log.",
  };
  return { subject: 'deployment', name: 'The schedule ticks', ok, ...(!ok && failure) };
}

/** A note, not a failure: a cluster may be left out on purpose. */
export async function noteUnenrolled({ listClusterNames, fleet, home }: DeployedWarden): Promise<SubjectCheck[]> {
  const enrolled = fleet.clusters.filter(({ account, region }) => account === home.account && region === home.region);
  const known = [...enrolled.map(({ name }) => name), ...fleet.invalid.map(({ id }) => id)];
  const check = { subject: 'deployment', name: `Every EKS cluster of ${home.region} is enrolled`, ok: true };
  try {
    const others = (await listClusterNames()).filter((name) => !known.includes(name));
    const fix = others[0] && `To enrol one, run: ${shell`ingress-warden cluster add ${others[0]}`}`;
    return fix ? [{ ...check, detail: `not enrolled: ${others.join(', ')}`, fix }] : [];
  } catch (error) {
    return [{ ...check, ...unreadable(error, 'eks:ListClusters') }];
  }
}

/** A new account allows ten runs at a time. Past its limit, Lambda throttles every function of the account. */
export async function checkConcurrency(warden: DeployedWarden, concurrency: number): Promise<SubjectCheck> {
  const check = { subject: 'deployment', name: "Lambda's limit has room for the warden" };
  const needed = 2 * concurrency + 1;
  try {
    const allowed = await warden.unreservedConcurrency();
    if (allowed >= needed) return { ...check, ok: true };
    const detail = `the account allows ${allowed} runs at a time, and the warden can use ${needed}`;
    return {
      ...check,
      ok: false,
      detail,
      fix: 'Raise the quota "Concurrent executions" of Lambda, or lower the concurrency prop.',
    };
  } catch (error) {
    return { ...check, ...unreadable(error, 'lambda:GetAccountSettings') };
  }
}

/** By the deployed function's own listings, since the caller may be able to list what it cannot. */
export async function checkFleets({ fleet, platform }: DeployedWarden): Promise<SubjectCheck[]> {
  const { listings } = await readFleetMemory(platform.table, fleet);
  return fleet.rules.map((rule) => {
    const check = { subject: `fleet ${rule.id}`, name: 'The warden lists its clusters' };
    const [unlisted] = describeUnlisted([rule], listings);
    if (unlisted) return { ...check, ok: false, detail: unlisted.evidence.join('; '), fix: unlisted.next };
    const isEmpty = membersOf(rule, listings).length === 0;
    return {
      ...check,
      ok: true,
      ...(isEmpty && { detail: 'none has matched so far', fix: 'Check match and regions, or wait for the next tick.' }),
    };
  });
}

/** A topic may be unused on purpose. A subscription that is pending was never confirmed, or SNS has suspended it. */
export function checkTopics(warden: DeployedWarden, topics: Record<string, string>): Promise<SubjectCheck[]> {
  return pMap(Object.entries(topics), async ([name, arn]): Promise<SubjectCheck> => {
    const check = { subject: 'deployment', name: `The topic for ${name} has a confirmed subscription` };
    try {
      const { confirmed, pending } = await warden.countSubscriptions(arn);
      if (pending === 0 && confirmed > 0) return { ...check, ok: true };
      return pending > 0
        ? {
            ...check,
            ok: confirmed > 0,
            detail: `${count(pending, 'subscription')} of ${arn} unconfirmed or suspended`,
            fix: 'Follow the link in the e-mail from AWS, or subscribe again.',
          }
        : {
            ...check,
            ok: true,
            detail: `${arn} has none, so nobody hears what it carries`,
            fix: 'Subscribe to it, unless you use another topic in its place. See docs/alarms.md.',
          };
    } catch (error) {
      return { ...check, ...unreadable(error, 'sns:ListSubscriptionsByTopic') };
    }
  });
}
