import { isEqual, mapValues, pick, pickBy } from 'es-toolkit';
import type { KubeReader } from '../../kube/clients.js';
import { isForbidden, unlessStatus } from '../../kube/errors.js';
import { labelOf } from '../../kube/model.js';
import type { Workload } from '../../kube/workload-model.js';
import { Flags, isUnresolved, programOf } from '../profiles/flags.js';
import { PROFILES, profileWithId } from '../profiles/index.js';
import type { FoundContainer, Install, Publishing, Settings } from '../profiles/profile.js';
import { installSchema, unknownBecause } from '../profiles/profile.js';

const ID = /^[a-z0-9][a-z0-9-]*\/[a-z0-9][a-z0-9.-]*$/;

/** With any of these flags, a controller may be talking to another cluster's API server. */
const API_SERVER_FLAGS = ['kubeconfig', 'apiserver-host', 'providers.kubernetesingress.endpoint'];

/** Returns why none of a container's flags can be trusted, not even the flag that names its Lease. */
function whyFlagsUntrusted({ container, flags }: FoundContainer): string | undefined {
  if (['sh', 'bash'].includes(programOf(container))) return 'a shell script starts it';
  const apiServerFlag = API_SERVER_FLAGS.find((flag) => flags.get(flag));
  return apiServerFlag && `with --${apiServerFlag}, it may serve another cluster`;
}

function whySourceUnknown(settings: Settings, { unresolvedSwitches }: Flags): string | undefined {
  const { publishes, namespaces, ignoredNamespaces, namespaceSelector, ingressClasses } = settings;
  if (
    unresolvedSwitches.size > 0 ||
    isUnresolved([publishes, namespaces, ignoredNamespaces, namespaceSelector, ingressClasses])
  )
    return 'one of its flags comes from an environment variable that the warden cannot read';
  return publishes.type === 'service' && !ID.test(publishes.id)
    ? `"${publishes.id}" is not the name of a Service`
    : undefined;
}

/** Marks every setting that cannot be read reliably as unknown, instead of falling back to a default. */
function withoutGuesses(settings: Settings, found: FoundContainer): Settings {
  const { publishes, lease = '' } = settings;
  const whyUntrusted = whyFlagsUntrusted(found);
  const why = whyUntrusted ?? whySourceUnknown(settings, found.flags);
  const isElectionUnknown = [...found.flags.unresolvedSwitches].some((name) => name.includes('leader-elect'));
  const scope = pick(settings, ['namespaces', 'namespaceSelector', 'clusterTag', 'vpcId', 'region']);
  return {
    ...settings,
    ...mapValues(pickBy(scope, isUnresolved), () => undefined),
    publishes: why && publishes.type !== 'load-balancers' ? unknownBecause(why) : publishes,
    lease: ID.test(lease) && !whyUntrusted && !isElectionUnknown ? lease : undefined,
  };
}

/** Returns the installs that one workload runs. */
export async function installsIn(workload: Workload, kube: Pick<KubeReader, 'configMap'>): Promise<Install[]> {
  const { kind, namespace, name, replicas, hostNetwork } = workload;
  const configMaps: string[] = [];
  let hasUnreadConfigMap: true | undefined;
  async function readConfigMap(text: string): Promise<Record<string, string> | undefined> {
    const id = text.includes('/') ? text : `${namespace}/${text}`;
    if (!ID.test(id)) return undefined;
    configMaps.push(id);
    return unlessStatus(kube.configMap(id), 400).catch((error: unknown) => {
      if (!isForbidden(error)) throw error;
      hasUnreadConfigMap = true;
      return undefined;
    });
  }
  for (const container of workload.containers) {
    for (const profile of PROFILES) {
      const given = { flags: new Flags(container), container, workload, readConfigMap };
      const found = await profile.recognise(given);
      const workloadFields = {
        profile: profile.id,
        workload: { kind, namespace, name },
        scaledToZero: replicas === 0,
        isSourceUnproven: workload.isTemplateUnproven || undefined,
        startedAt: workload.createdAt,
        hostNetwork,

        configMaps,
        hasUnreadConfigMap,
      };
      if (found.length > 0)
        return found.map((settings) => installSchema.parse({ ...withoutGuesses(settings, given), ...workloadFields }));
    }
  }
  return [];
}

/** Returns every install that is recognised among the cluster's workloads. */
export async function readInstalls(kube: KubeReader): Promise<Install[]> {
  const installs: Install[] = [];
  for await (const page of kube.workloads())
    for (const workload of page) installs.push(...(await installsIn(workload, kube)));
  return installs;
}

/** Re-reads an install's workload. True when the install is still running and its address source is unchanged. */
export async function stillPublishes(kube: KubeReader, install: Install): Promise<boolean> {
  const workload = await kube.workload(install.workload);
  const current = workload && workload.replicas !== 0 ? await installsIn(workload, kube) : [];
  const sourceOf = ({ publishes }: Install): unknown => ('why' in publishes ? publishes.type : publishes);
  return current.some((other) => isEqual(sourceOf(other), sourceOf(install)));
}

export const describeInstall = ({ profile, workload }: Install): string =>
  `${profileWithId(profile)?.title ?? profile} (${labelOf(workload)})`;

export function describePublishing(publishes: Publishing): string {
  if (publishes.type === 'service') return `publishes Service ${publishes.id}`;
  if (publishes.type === 'addresses') return `publishes ${publishes.addresses.join(', ')}`;
  if (publishes.type === 'node-ips') return "publishes its nodes' IP addresses";
  if (publishes.type === 'load-balancers') return 'publishes load balancers of its own';
  return `${publishes.type === 'nothing' ? 'publishes no address' : 'publishes an unknown address'}, since ${publishes.why}`;
}

/**
 * True when an LBC install is configured to create load balancers outside the cluster's VPC or region, where the warden
 * cannot see them.
 */
export const buildsElsewhere = (install: Install, cluster: { vpcId: string; region: string }): boolean =>
  (install.vpcId ?? cluster.vpcId) !== cluster.vpcId || (install.region ?? cluster.region) !== cluster.region;
