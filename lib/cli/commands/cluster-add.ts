import { CreateAccessEntryCommand, EKSClient } from '@aws-sdk/client-eks';
import { stringify } from 'yaml';
import { connect } from '../../aws/client.js';
import { codeOf } from '../../aws/errors.js';
import { parseFleet } from '../../config/fleet.js';
import type { ClusterConfig } from '../../config/model.js';
import { ConfigError, clustersPath, describeProblem, ID_PATTERN } from '../../config/model.js';
import { parseCluster } from '../../config/parse.js';
import { discover, readWorkloads } from '../../controllers/discovery.js';
import { kubeOver } from '../../kube/client.js';
import { hasStatus } from '../../kube/errors.js';
import type { KubeHttp } from '../../kube/http.js';
import { KUBERNETES_GROUP, rbacManifest, rbacObjects } from '../../kube/rbac.js';
import { formFor } from '../../runtime/access-check.js';
import { collect } from '../../util/collections.js';
import { shell } from '../../util/text.js';
import type { Caller } from '../context.js';
import { identify, readDeployment, readFleet, selectOne, unknownCluster } from '../context.js';
import type { Call } from '../options.js';
import { withAccess } from '../preview.js';
import type { Line, Result } from '../terminal.js';
import { CliError, confirm, progress, table, WRONG_CALL } from '../terminal.js';

function grantOf(
  config: ClusterConfig,
  wardenRole: string,
): { principal: string; accessEntry: string; manifest: string } {
  const principal = config.roleArn ?? wardenRole;
  const accessEntry = shell`aws eks create-access-entry --region ${config.region} --cluster-name ${config.name} --principal-arn ${principal} --kubernetes-groups ${KUBERNETES_GROUP}`;
  return { principal, accessEntry, manifest: rbacManifest(formFor(config)) };
}

const heredoc = (command: string, text: string): Line[] => [`${command} <<'END'`, ...text.trimEnd().split('\n'), 'END'];
const grantLines = ({ accessEntry, manifest }: ReturnType<typeof grantOf>): Line[] => [
  accessEntry,
  '',
  ...heredoc('kubectl apply -f -', manifest),
];

async function applyGrant(
  { session }: Caller,
  config: ClusterConfig,
  principalArn: string,
  http: KubeHttp,
): Promise<void> {
  const entry = new CreateAccessEntryCommand({
    clusterName: config.name,
    principalArn,
    kubernetesGroups: [KUBERNETES_GROUP],
  });
  await connect(EKSClient, { ...session, region: config.region })
    .send(entry)
    .catch((error: unknown) => {
      if (codeOf(error) !== 'ResourceInUse') throw error;
      progress(`The access entry exists already; check that it has the group ${KUBERNETES_GROUP}.`);
    });
  for (const body of rbacObjects(formFor(config))) {
    const resource = { apiVersion: body.apiVersion, plural: `${body.kind.toLowerCase()}s` };
    await http
      .call({ verb: 'create', resource, body })
      .catch((error: unknown) =>
        hasStatus(error, 409)
          ? http.call({ verb: 'patch', resource: { ...resource, name: KUBERNETES_GROUP }, body })
          : Promise.reject(error),
      );
  }
}

export async function addCluster(call: Call): Promise<Result> {
  const { options } = call;
  const [id = ''] = call.args;
  if (!ID_PATTERN.test(id))
    throw new CliError(`"${id}" cannot be a cluster id; use letters, digits and . _ -`, WRONG_CALL);
  const caller = await identify(call);
  const parameter = `${clustersPath(options.prefix)}/${id}`;
  const settings = {
    name: options.name,
    region: options.clusterRegion,
    roleArn: options.roleArn,
    externalId: options.externalId,
  };
  const parse = (value: string): ClusterConfig => {
    try {
      return parseCluster(id, value, caller.home);
    } catch (error) {
      throw error instanceof ConfigError
        ? new CliError(`The parameter would be invalid: ${error.message}.`, WRONG_CALL)
        : error;
    }
  };
  const bare = parse(JSON.stringify(settings));
  if (options.apply && bare.roleArn)
    throw new CliError(
      "--apply works only in the warden's own account; leave it out, and run what is printed.",
      WRONG_CALL,
    );
  const { roleArn } = await readDeployment(call, caller);

  return withAccess(caller.reader, bare, async (access) => {
    const cluster = await access.cloud.cluster(bare.name);
    if (!cluster)
      throw new CliError(
        `EKS knows no cluster ${bare.name} in ${bare.region}; check --name and --cluster-region.`,
        WRONG_CALL,
      );
    const http = await access.http(cluster);
    const kube = kubeOver(http);
    const read = async (): Promise<ReturnType<typeof discover>> =>
      discover(await readWorkloads(http), await kube.ingressClasses(), await collect(kube.services(), (page) => page));
    const found = await read().catch((error: unknown) =>
      hasStatus(error, 401, 403)
        ? {
            classes: {},
            clusterTag: undefined,
            notes: [`the workloads cannot be read (${error.message}); add classes by hand`],
          }
        : Promise.reject(error),
    );
    const value = stringify({
      ...settings,
      clusterTag: found.clusterTag === bare.name ? undefined : found.clusterTag,
      status: { mode: 'enforce', classes: found.classes },
      cleanup: { mode: 'observe' },
    });
    const config = parse(value);
    const grant = grantOf(config, roleArn);
    progress(...found.notes.map((note) => `note: ${note}`));
    const json = { parameter, value, ...grant, notes: found.notes, applied: options.apply === true };
    const put = shell`aws ssm put-parameter --region ${caller.home.region} --name ${parameter} --type String --value file:///dev/stdin`;
    const lines = [...grantLines(grant), '', ...heredoc(put, value)];
    if (!options.apply) return { json, lines };

    const existing = await caller.parameters.clusters(options.prefix);
    const clash = existing.some((entry) => entry.id === id)
      ? id
      : parseFleet(existing, caller.home).clusters.find(({ arn }) => arn === config.arn)?.id;
    if (clash)
      throw new CliError(
        `The parameter ${clustersPath(options.prefix)}/${clash} exists already; edit it, or remove it first.`,
      );
    progress(...lines);
    await confirm('Create these?', options.yes);
    await applyGrant(caller, config, grant.principal, http);
    await caller.parameters.create(parameter, value);
    return { json, lines: [`Added ${id}. Check it with: ${shell`ingress-warden doctor --cluster ${id}`}`] };
  });
}

export async function grantCluster(call: Call): Promise<Result> {
  const caller = await identify(call);
  const { config } = selectOne(call, { fleet: await readFleet(call, caller), records: [] });
  const grant = grantOf(config, (await readDeployment(call, caller)).roleArn);
  return { json: grant, lines: grantLines(grant) };
}

export async function listClusters(call: Call): Promise<Result> {
  const { clusters, invalid } = await readFleet(call, await identify(call));
  const rows = clusters.map(({ id, arn, status, cleanup }) => [
    id,
    arn,
    status.mode,
    cleanup.mode,
    Object.keys(status.classes).join(','),
  ]);
  return {
    json: {
      clusters: clusters.map(({ id, arn, status, cleanup }) => ({
        id,
        arn,
        status: status.mode,
        cleanup: cleanup.mode,
        classes: Object.keys(status.classes),
      })),
      invalid,
    },
    lines: [
      ...table([['ID', 'CLUSTER', 'STATUS', 'CLEANUP', 'CLASSES'], ...rows]),
      ...invalid.map(({ name, problems }) => `${name} is invalid: ${problems.map(describeProblem).join('; ')}`),
    ],
    exitCode: invalid.length > 0 ? 1 : 0,
  };
}

export async function removeCluster(call: Call): Promise<Result> {
  const [id = ''] = call.args;
  const caller = await identify(call);
  const parameters = await caller.parameters.clusters(call.options.prefix);
  const parameter = parameters.find((entry) => entry.id === id);
  if (!parameter) throw unknownCluster(call, parseFleet(parameters, caller.home), id);
  await confirm(`Delete ${parameter.name}?`, call.options.yes);
  await caller.parameters.remove(parameter.name);
  return {
    json: { removed: parameter.name },
    lines: [`Removed ${parameter.name}. Its access entry, ClusterRole and journal stay.`],
  };
}
