// The reads of ELB that a status run's phases share, so that each is made at most once.

import { chunk, compact, once, uniq } from 'es-toolkit';
import { toFailedRead } from '../../aws/errors.js';
import type { CloudReader, Tags } from '../../aws/model.js';
import { TIMING } from '../../config/timing.js';
import type { Read } from '../../util/read.js';
import type { ElbIndex } from '../run/elb-index.js';
import { listElb } from '../run/elb-index.js';

/** The most load balancers that one run rechecks, which takes 20 ELB calls. A larger cluster is checked in rotation. */
const MOST_RECHECKED = 400;

/** A load balancer that an earlier run found at an entry point. */
export interface KnownLoadBalancer {
  id: string;
  /** True when ELB's lists no longer had it in the last run. */
  isMissing: boolean;
}

export interface ElbReads {
  /** Lists the region's load balancers. */
  list(): Promise<ElbIndex>;
  /**
   * Returns the tags of the load balancers that earlier runs found, by ARN. One that no longer exists has `undefined`,
   * and one whose turn it is not is left out. Tags are enough, because a load balancer never changes its DNS name.
   */
  recheck(): Promise<ReadonlyMap<string, Tags | undefined>>;
  /** Returns those of the names whose load balancer the warden has seen, and that no longer exists. */
  goneAmong(names: string[]): Promise<Read<string[]>>;
}

/** Turns a failed call to ELB into an unread result. */
export const tryElb = <T>(call: Promise<T>, action: string): Promise<Read<T>> =>
  call.then(
    (value) => ({ value }),
    (error: unknown) => {
      const failure = toFailedRead(action, error, [`elasticloadbalancing:${action}`]);
      return { unread: { ...failure, why: `ELB ${action}: ${failure.why}` } };
    },
  );

export function openElbReads(
  cloud: CloudReader,
  { vpcId, now }: { vpcId: string; now: number },
  known: { byAddress: ReadonlyMap<string, KnownLoadBalancer>; ofStacks: string[] },
): ElbReads {
  const recheck = once(async () => {
    const ofEntryPoints = [...known.byAddress.values()].flatMap(({ id, isMissing }) => (isMissing ? [] : id));
    const batches = chunk(uniq([...ofEntryPoints, ...known.ofStacks]).sort(), MOST_RECHECKED);
    const ids = batches[Math.floor(now / TIMING.status.interval) % batches.length] ?? [];
    const tags = ids.length > 0 ? await cloud.tagsOf(ids) : undefined;
    return new Map(ids.map((id) => [id, tags?.get(id)]));
  });
  return {
    list: once(() => listElb(cloud, { vpcId, withTargetGroups: false })),
    recheck,
    async goneAmong(names) {
      if (!names.some((name) => known.byAddress.has(name))) return { value: [] };
      const { value: tags, unread } = await tryElb(recheck(), 'DescribeTags');
      if (unread) return { unread };
      const isGone = ({ id, isMissing }: KnownLoadBalancer): boolean => isMissing || (tags.has(id) && !tags.get(id));
      return { value: names.filter((name) => compact([known.byAddress.get(name)]).some(isGone)) };
    },
  };
}
