import { stringify } from 'yaml';
import { grantObjects } from '../../access/grant.js';
import { KUBERNETES_GROUP } from '../../access/rbac.js';
import { ClusterNotFoundError } from '../../aws/errors.js';
import { parseFleet } from '../../config/fleet.js';
import type { ClusterConfig, Home } from '../../config/model.js';
import { ConfigError, clustersPath, ID_PATTERN } from '../../config/model.js';
import { parseCluster } from '../../config/parse.js';
import type { ClassSummary } from '../../controllers/discovery/class-summary.js';
import { clusterTagOf, summarizeClasses } from '../../controllers/discovery/class-summary.js';
import { readInstalls } from '../../controllers/discovery/installs.js';
import { readControllerMap } from '../../controllers/discovery/known-installs.js';
import type { Install } from '../../controllers/profiles/profile.js';
import { hasStatus } from '../../kube/errors.js';
import type { KubeReader } from '../../kube/model.js';
import type { Caller } from '../../operator/caller.js';
import { CliError, WrongCall } from '../../operator/errors.js';
import { grantFor, grantLines, heredoc } from '../../operator/grant.js';
import { withAccess } from '../../operator/lookup.js';
import { collect } from '../../util/collections.js';
import { shell } from '../../util/text.js';
import type { CommandDefinition, CommandResult, Invocation } from '../command.js';
import { CONTEXT_FLAG, YES_FLAG } from '../command.js';
import { classLine } from '../output/findings.js';
import { confirm, progress } from '../output/terminal.js';
import { useContextFor } from '../session/kube-context.js';

interface Flags {
  name?: string;
  clusterRegion?: string;
  roleArn?: string;
  externalId?: string;
  context?: string;
  observe?: boolean;
  apply?: boolean;
  yes?: boolean;
}

function parseProposed(id: string, value: string, home: Home): ClusterConfig {
  try {
    return parseCluster(id, value, home);
  } catch (error) {
    throw error instanceof ConfigError ? new WrongCall(`The parameter would be invalid: ${error.message}.`) : error;
  }
}

/** What `status.discover` would find, by the code that the deployed warden runs. */
async function discoverIn(
  kube: KubeReader,
  { status }: ClusterConfig,
): Promise<{ installs: Install[]; classes: ClassSummary[]; notes: string[] }> {
  try {
    const installs = await readInstalls(kube);
    const map = await readControllerMap(
      kube,
      { ...status, discover: true },
      { installs, classes: await kube.ingressClasses() },
      new Set(),
    );
    const classes = summarizeClasses(
      map,
      await collect(kube.ingresses(), (page) => page.filter(({ isProbe }) => !isProbe)),
    );
    return { installs, classes, notes: classes.map(classLine) };
  } catch (error) {
    if (!hasStatus(error, 401, 403)) throw error;
    return {
      installs: [],
      classes: [],
      notes: [`the workloads cannot be read (${error.message}), so check clusterTag yourself`],
    };
  }
}

async function requireNoParameterFor(
  config: ClusterConfig,
  { parameters, home }: Caller,
  prefix: string,
): Promise<void> {
  const existing = await parameters.clusters(prefix);
  const clash =
    existing.find(({ id }) => id === config.id) ??
    parseFleet(existing, home).clusters.find(({ arn }) => arn === config.arn);
  if (clash)
    throw new CliError(
      `The parameter ${clustersPath(prefix)}/${clash.id} exists already; edit it, or remove it first.`,
    );
}

/** Findings advise this command, with the id alone, for a cluster that is enrolled already. */
async function placeOfEnrolled(id: string, { readFleet, home }: Caller): Promise<Partial<ClusterConfig>> {
  const { name, region, roleArn, externalId } = (await readFleet()).clusters.find((config) => config.id === id) ?? {};
  return {
    name: name === id ? undefined : name,
    region: region === home.region ? undefined : region,
    roleArn,
    externalId,
  };
}

async function addCluster({ flags, args: [id = ''], signIn }: Invocation<Flags>): Promise<CommandResult> {
  if (!ID_PATTERN.test(id)) throw new WrongCall(`"${id}" cannot be a cluster id; use letters, digits and . _ -`);
  const caller = await signIn();
  const parameter = `${clustersPath(flags.prefix)}/${id}`;
  const { name, clusterRegion: region, roleArn: memberRoleArn, externalId } = flags;
  const given = { name, region, roleArn: memberRoleArn, externalId };
  const settings = Object.values(given).some(Boolean) ? given : await placeOfEnrolled(id, caller);
  const bare = parseProposed(id, JSON.stringify(settings), caller.home);
  if (flags.apply && bare.roleArn)
    throw new WrongCall("--apply works only in the warden's own account; leave it out, and run what is printed.");
  const { roleArn } = await caller.readDeployment();
  if (flags.context !== undefined) useContextFor(caller, flags.context, bare);

  return withAccess(caller.connector, bare, async (access) => {
    const { kube, applyObjects } = await access.connectAsCaller().catch((error: unknown) => {
      throw error instanceof ClusterNotFoundError
        ? new WrongCall(`EKS knows no cluster ${bare.name} in ${bare.region}; check --name and --cluster-region.`)
        : error;
    });
    const found = await discoverIn(kube, bare);
    const clusterTag = clusterTagOf(found.installs);
    const value = stringify({
      ...settings,
      clusterTag: clusterTag === bare.name ? undefined : clusterTag,
      status: { mode: flags.observe ? 'observe' : 'enforce', discover: true },
      heal: { mode: 'observe' },
      cleanup: { mode: 'observe' },
    });
    const config = parseProposed(id, value, caller.home);
    const grant = grantFor(config, roleArn, found, flags.context);
    progress(...found.notes.map((note) => `note: ${note}`));
    const json = {
      parameter,
      value,
      ...grant,
      classes: found.classes,
      notes: found.notes,
      applied: flags.apply === true,
    };
    const put = shell`aws ssm put-parameter --region ${caller.home.region} --name ${parameter} --type String --value file:///dev/stdin`;
    const lines = [...heredoc(put, value), '', ...grantLines(grant)];
    if (!flags.apply) return { json, lines };

    await requireNoParameterFor(config, caller, flags.prefix);
    progress(...lines);
    await confirm('Create these?', flags);
    if ((await caller.createAccessEntry(config, grant.principal)) === 'exists')
      progress(`The access entry exists already; check that it has the group ${KUBERNETES_GROUP}.`);
    await applyObjects(grantObjects(config, found));
    await caller.parameters.create(parameter, value);
    return { json, lines: [`Added ${id}. Check it with: ${shell`ingress-warden doctor --cluster ${id}`}`] };
  });
}

export const clusterAdd: CommandDefinition<Flags> = {
  usage: 'add <id>',
  description: "Propose a parameter from the cluster's workloads, with the access entry and the RBAC.",
  examples: ['cluster add prod', 'cluster add prod --apply'],
  flags: {
    name: { usage: '--name <name>', description: 'the EKS cluster (default: the id)' },
    clusterRegion: { usage: '--cluster-region <region>', description: "the cluster's region (default: the warden's)" },
    roleArn: {
      usage: '--role-arn <arn>',
      description: 'the role that the warden assumes, for a cluster in another account',
    },
    externalId: { usage: '--external-id <id>', description: 'the external id that the role asks for' },
    context: CONTEXT_FLAG,
    observe: { usage: '--observe', description: 'propose a parameter and RBAC that write nothing' },
    apply: { usage: '--apply', description: 'create all three, instead of printing them' },
    yes: YES_FLAG,
  },
  run: addCluster,
};
