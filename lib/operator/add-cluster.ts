import { stringify } from 'yaml';
import { ClusterNotFoundError } from '../aws/errors.js';
import { parseFleet } from '../config/fleet.js';
import type { ClusterConfig, Home, Mode } from '../config/model.js';
import { ConfigError, clustersPath } from '../config/model.js';
import { parseCluster } from '../config/parse.js';
import type { ClassSummary } from '../controllers/discovery/class-summary.js';
import { clusterTagOf, summarizeClasses } from '../controllers/discovery/class-summary.js';
import type { GatewayClassSummary } from '../controllers/discovery/gateways.js';
import { readControllerMap } from '../controllers/discovery/install-cache.js';
import { readInstalls } from '../controllers/discovery/installs.js';
import type { Install } from '../controllers/profiles/profile.js';
import type { KubeReader } from '../kube/clients.js';
import { isAccessRefused } from '../kube/errors.js';
import { FailedCalls } from '../kube/failed-calls.js';
import { collect } from '../util/collections.js';
import { msg, wardenCommand } from '../util/message.js';
import type { Caller } from './caller.js';
import { withAccess } from './clusters/access.js';
import { CommandError, UsageError } from './errors.js';
import { readGatewayClassSummaries } from './gateway-classes.js';
import { applyAccessEntry, applyRbac } from './grant.js';

function parseProposed(id: string, value: string, home: Home): ClusterConfig {
  try {
    return parseCluster(id, value, home);
  } catch (error) {
    throw error instanceof ConfigError ? new UsageError(`The parameter would be invalid: ${error.message}.`) : error;
  }
}

/** Returns what `status.discover` would find, using the same code as the deployed warden. */
async function discoverIn(
  kube: KubeReader,
  { status }: ClusterConfig,
): Promise<Pick<ParameterProposal, 'installs' | 'classes' | 'gatewayClasses' | 'whyUnread'>> {
  try {
    const installs = await readInstalls(kube);
    const map = await readControllerMap(
      kube,
      { ...status, discover: true },
      { installs, classes: await kube.ingressClasses() },
      new FailedCalls(),
    );
    const classes = summarizeClasses(
      map,
      await collect(kube.ingresses(), (page) => page.filter(({ isProbe }) => !isProbe)),
    );
    return { installs, classes, gatewayClasses: await readGatewayClassSummaries(kube, map) };
  } catch (error) {
    if (!isAccessRefused(error)) throw error;
    return {
      installs: [],
      classes: [],
      gatewayClasses: [],
      whyUnread: error.message,
    };
  }
}

export async function requireNoParameterFor(
  config: ClusterConfig,
  { parameters, home }: Caller,
  prefix: string,
): Promise<void> {
  const existing = await parameters.clusters(prefix);
  const clash =
    existing.find(({ id }) => id === config.id) ??
    parseFleet(existing, home, await parameters.fleets(prefix)).clusters.find(({ arn }) => arn === config.arn);
  if (clash)
    throw new CommandError(
      msg`The parameter ${clustersPath(prefix)}/${clash.id} exists already; to change it, run: ${wardenCommand`cluster set ${clash.id} --file FILE`}`,
    );
}

/**
 * Returns the location of an already enrolled cluster, because findings suggest `cluster add ID` with no other flags.
 */
async function locationOfEnrolled(id: string, { readFleet, home }: Caller): Promise<ClusterLocation> {
  const { name, region, roleArn, externalId } = (await readFleet()).clusters.find((config) => config.id === id) ?? {};
  return {
    name: name === id ? undefined : name,
    region: region === home.region ? undefined : region,
    roleArn,
    externalId,
  };
}

/** The keys of a parameter that say where its cluster is. */
export type ClusterLocation = Partial<Pick<ClusterConfig, 'name' | 'region' | 'roleArn' | 'externalId'>>;

/** A cluster's location, and its config with every other key at its default. */
export async function locateCluster(
  caller: Caller,
  id: string,
  given: ClusterLocation,
): Promise<{ location: ClusterLocation; bare: ClusterConfig }> {
  const location = Object.values(given).some(Boolean) ? given : await locationOfEnrolled(id, caller);
  return { location, bare: parseProposed(id, JSON.stringify(location), caller.home) };
}

/** A proposed parameter, derived from the cluster's workloads. */
export interface ParameterProposal {
  value: string;
  config: ClusterConfig;
  installs: Install[];
  classes: ClassSummary[];
  gatewayClasses: GatewayClassSummary[];
  /** The error, if the caller was denied permission to read the workloads. */
  whyUnread?: string;
}

export function proposeParameter(
  caller: Caller,
  { location, bare }: { location: ClusterLocation; bare: ClusterConfig },
  mode: Mode,
): Promise<ParameterProposal> {
  return withAccess(caller.connector, bare, async (access) => {
    const { kube } = await access.connectAsCaller().catch((error: unknown) => {
      throw error instanceof ClusterNotFoundError
        ? new UsageError(`EKS knows no cluster ${bare.name} in ${bare.region}; check --name and --cluster-region.`)
        : error;
    });
    const found = await discoverIn(kube, bare);
    const clusterTag = clusterTagOf(found.installs);
    const value = stringify({
      ...location,
      clusterTag: clusterTag === bare.name ? undefined : clusterTag,
      status: { mode, discover: true },
      heal: { mode: 'observe' },
      cleanup: { mode: 'observe' },
    });
    return { ...found, value, config: parseProposed(bare.id, value, caller.home) };
  });
}

/** Creates the access entry, the RBAC and, last, the parameter that starts the runs. */
export async function applyProposal(
  caller: Caller,
  proposal: ParameterProposal,
  { parameter, principal }: { parameter: string; principal: string },
): Promise<void> {
  const { config, value } = proposal;
  await applyAccessEntry(caller, config, principal);
  await applyRbac(caller, config, proposal);
  await caller.changes.make(`created ${parameter}`, () => caller.parameters.create(parameter, value));
}
