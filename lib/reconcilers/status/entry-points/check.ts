import { compact } from 'es-toolkit';
import pMap from 'p-map';
import type { Finding } from '../../../findings/catalogue/index.js';
import type { Subject } from '../../../findings/subject.js';
import type { Change } from '../../../store/table.js';
import { isDenial } from '../../../util/read.js';
import { permissionFindings } from '../../run/failures.js';
import type { PlannedScope } from '../addresses/model.js';
import type { StatusReads } from '../addresses/observe.js';
import { publishedAddresses } from './addresses.js';
import type { EntryPointFacts } from './model.js';
import { readElb } from './observe-elb.js';
import { readProxy } from './observe-proxy.js';
import { advanceEntryPoint } from './plan.js';
import type { CheckedEntryPoint } from './report.js';
import { controllersInFailingProxy, entryPointFinding, subjectsBehindLoss } from './report.js';
import type { StoredEntryPoints } from './stored.js';

export interface EntryPointCheck {
  entryPoints: CheckedEntryPoint[];
  findings: Finding[];
  /** False when an entry point could be missing from the check, for want of a read. */
  isComplete: boolean;
  /** The subjects that need no finding of their own about a missing or dead address. */
  explained: Subject[];
  /** The controllers that must not page, because their entry point does. */
  silenced: Subject[];
  /** Stores the records for the next run. */
  changes: Change[];
}

/** Reads every address that the cluster publishes, and reports the entry points that are down. Writes nothing. */
export async function checkEntryPoints(
  statusReads: StatusReads,
  planned: PlannedScope[],
  stored: StoredEntryPoints,
): Promise<EntryPointCheck> {
  const { clusterReads: reads, all: ingresses } = statusReads;
  const { config, map, clock, failedCalls } = reads;
  // Without the Services, a proxy's address would pass for an ALB's.
  const services = await failedCalls.read(reads.loadBalancerServices());
  if (services.unread)
    return { entryPoints: [], findings: [], isComplete: false, explained: [], silenced: [], changes: [] };
  const gateways = (await reads.gatewayApi()).value?.served;
  const { value: routes = [] } = await reads.routes();
  const ofClasses = planned.flatMap(({ input }) => [...input.services.values()]);
  const before = new Map(stored.records.map((record) => [record.address, record]));
  const all: EntryPointFacts[] = publishedAddresses(
    { ingresses, gateways: gateways ?? new Map(), routes, services: [...services.value, ...ofClasses] },
    map,
  ).map((published) => ({ ...published, before: before.get(published.address), targets: new Map() }));

  async function addProxy(facts: EntryPointFacts): Promise<void> {
    facts.proxy = (await failedCalls.read(readProxy(reads, facts))).value;
  }
  await pMap(all, addProxy, { concurrency: 4 });
  const unread = await readElb(statusReads, all);
  if (unread && !isDenial(unread)) failedCalls.all.push(unread);

  const now = clock.now();
  const entryPoints = all.map((facts) => ({ facts, record: advanceEntryPoint(facts, now) }));
  const seen = new Set(all.map(({ address }) => address));
  const unseen = gateways ? [] : stored.records.filter((record) => record.gateways > 0 && !seen.has(record.address));
  return {
    entryPoints,
    findings: [
      ...compact(entryPoints.map((entryPoint) => entryPointFinding(entryPoint, config))),
      ...permissionFindings(config, 'iam', unread?.deniedActions ?? []),
    ],
    isComplete: unseen.length === 0,
    explained: entryPoints.flatMap((entryPoint) => subjectsBehindLoss(entryPoint, map)),
    silenced: entryPoints.flatMap((entryPoint) => controllersInFailingProxy(entryPoint, map)),
    changes: stored.changesFor([...entryPoints.map(({ record }) => record), ...unseen]),
  };
}
