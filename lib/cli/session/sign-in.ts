import { randomUUID } from 'node:crypto';
import { parse as parseArn } from '@aws-sdk/util-arn-parser';
import { memoize, once } from 'es-toolkit';
import { KUBERNETES_GROUP } from '../../access/rbac.js';
import type { Session } from '../../aws/client.js';
import { clusterLister } from '../../aws/cluster-listing.js';
import { createAccessEntry, listClusterNames } from '../../aws/eks.js';
import { codeOf } from '../../aws/errors.js';
import { identityOf, regionOfProfile, sessionOfProfile } from '../../aws/identity.js';
import { invokeFunction, unreservedConcurrency } from '../../aws/lambda.js';
import { ParameterStore } from '../../aws/parameter-store.js';
import { countSubscriptions } from '../../aws/topic.js';
import type { Fleet } from '../../config/fleet.js';
import { enrol, fleetOf } from '../../config/fleet.js';
import type { Home } from '../../config/model.js';
import { deploymentPath, PREFIX_PATTERN, tablePath } from '../../config/model.js';
import type { KubeContext } from '../../kube/kubeconfig.js';
import { loadContext } from '../../kube/kubeconfig.js';
import type { Caller, SeenFleet, WardenSession } from '../../operator/caller.js';
import { deploymentSchema } from '../../operator/caller.js';
import type { ChangeLog } from '../../operator/change-log.js';
import { finishingWrites } from '../../operator/change-log.js';
import { CommandError, UsageError } from '../../operator/errors.js';
import type { Platform } from '../../reconcilers/run/platform.js';
import { awsAccess } from '../../runtime/aws-access.js';
import { readFleetMemory, readParameters, refreshListings } from '../../runtime/enrolment.js';
import { unlistedFleetFindings } from '../../runtime/fleet-findings.js';
import { DynamoTable } from '../../store/dynamo-table.js';
import { openJournalFile } from '../../store/journal-file.js';
import { readRecords } from '../../store/records.js';
import type { Table } from '../../store/table.js';
import { FORMAT } from '../../store/table.js';
import { OWN_SERVICE_TIMEOUT, withTimeoutOf } from '../../util/deadline.js';
import { messageOf } from '../../util/text.js';
import { MINUTE, systemClock } from '../../util/time.js';
import { progress } from '../output/terminal.js';
import type { CommonFlags } from './common-flags.js';
import { DEFAULT_JOURNAL } from './common-flags.js';

// The only CLI file that loads the AWS SDK and the Kubernetes client.

const noDeployment = (
  prefix: string,
  { account, region }: Home,
  ifNone = 'If there is none yet, run: npx cdk deploy',
): CommandError =>
  new CommandError(
    `No warden is deployed under ${prefix} in ${region} of account ${account}. To reach one elsewhere, pass the --profile, --region and --prefix of the account that it is deployed in. ${ifNone}`,
  );

async function openSession({ profile, region: given }: CommonFlags): Promise<Session> {
  const region = given || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION || (await regionOfProfile(profile));
  if (!region) throw new UsageError('No AWS region is set; pass --region or set AWS_REGION.');
  const session = sessionOfProfile(profile, region);
  await session.credentials().catch((error: unknown) => {
    throw new CommandError(
      `No AWS credentials were found (${messageOf(error).replace(/\.$/, '')}); sign in, or pass --profile.`,
    );
  });
  return session;
}

export async function signIn(flags: CommonFlags, changes: ChangeLog): Promise<Caller & { session: Session }> {
  const { prefix } = flags;
  const { interrupt } = changes;
  if (!PREFIX_PATTERN.test(prefix))
    throw new UsageError(`"${prefix}" is not a parameter prefix; write it like /ingress-warden.`);
  const session = await openSession(flags);
  const { arn, account } = await identityOf(session).catch((error: unknown) => {
    throw new CommandError(
      `AWS did not confirm who you are (${messageOf(error)}); check the credentials, the region and the network.`,
    );
  });
  if (flags.account !== undefined && flags.account.trim() !== account)
    throw new UsageError(
      `Your credentials are for account ${account}, not ${flags.account}; pass a --profile for that one.`,
    );
  const home = { partition: parseArn(arn).partition, account, region: session.region };
  const parameters = new ParameterStore(session, systemClock);
  async function enrolFrom(given: Fleet): Promise<SeenFleet> {
    if (given.rules.length === 0) return enrol(given, { listings: {}, givenIds: [] });
    const name = flags.table ?? (await parameters.get(tablePath(prefix)));
    const { listings: stored, givenIds } = await readFleetMemory(
      name ? new DynamoTable(session, name) : undefined,
      given,
    );
    const now = systemClock.now();
    const own = await refreshListings(given.rules, stored, clusterLister(session, systemClock, interrupt), {
      now,
      dueBefore: Number.POSITIVE_INFINITY,
    });
    // A member account's role may trust only the warden. If the caller cannot list there, use the warden's stored
    // listing.
    const listings = Object.fromEntries(
      Object.entries(own).map(([key, listing]) => [key, (listing.error && stored[key]) || listing]),
    );
    return { ...enrol(given, { listings, givenIds }), unlisted: unlistedFleetFindings(given.rules, listings) };
  }
  const readFleet = once(async () => enrolFrom(await readParameters(parameters, prefix, home)));
  const contexts = new Map<string, KubeContext>();
  return {
    progress,
    changes,
    contexts,
    loadContext,
    listRegions: async () =>
      new (await import('../../aws/ec2.js')).Ec2(session, withTimeoutOf(OWN_SERVICE_TIMEOUT, interrupt)).regions(),
    arn,
    home,
    session,
    parameters,
    connector: {
      clock: systemClock,
      interrupt,
      access: awsAccess(session, systemClock, contexts),
      enrolledClusters: async () => (await readFleet()).clusters,
    },
    readFleet,
    enrolFrom,
    async readDeployment() {
      const value = await parameters.get(deploymentPath(prefix));
      if (!value) throw noDeployment(prefix, home);
      return deploymentSchema.parse(JSON.parse(value));
    },
    isDeployedIn: memoize(async (region: string) =>
      Boolean(await new ParameterStore({ ...session, region }, systemClock).get(tablePath(prefix))),
    ),
    listClusterNames: () => listClusterNames(session),
    countSubscriptions: (topicArn) => countSubscriptions(session, topicArn),
    unreservedConcurrency: () => unreservedConcurrency(session),
    createAccessEntry: ({ name, region }, principalArn) =>
      createAccessEntry(
        { ...session, region },
        { clusterName: name, principalArn, kubernetesGroups: [KUBERNETES_GROUP] },
      ),
    invokeFunction: (name, event) => invokeFunction(session, name, event, withTimeoutOf(MINUTE, interrupt)),
  };
}

function platformOf({ connector }: Caller, table: Table): Platform {
  const logAt = (level: string) => (message: string, fields: Record<string, unknown>) =>
    progress([['dim', JSON.stringify({ level, message, ...fields })]]);
  const log = { info: logAt('INFO'), warn: logAt('WARN') };
  return finishingWrites({ ...connector, table, log, newRunId: () => `cli-${randomUUID()}` });
}

/** Refuses writes when the CLI is newer than the deployment, whose functions fail on items of a newer format. */
function guardWrites(table: Table, parameters: ParameterStore, { prefix }: CommonFlags): Table {
  const requireSameFormat = once(async () => {
    const value = await parameters.get(deploymentPath(prefix));
    const { format = FORMAT } = value ? deploymentSchema.parse(JSON.parse(value)) : {};
    if (format < FORMAT)
      throw new CommandError(
        'The deployed warden is older than this command; deploy this release first, or use the CLI version that matches the deployment.',
      );
  });
  return {
    name: table.name,
    query: (...args) => table.query(...args),
    scroll: (...args) => table.scroll(...args),
    scanKeys: (...args) => table.scanKeys(...args),
    update: (...args) => requireSameFormat().then(() => table.update(...args)),
    write: (...args) => requireSameFormat().then(() => table.write(...args)),
  };
}

/** Returns undefined only if the SSM parameter with the table's name does not exist. A failed read throws. */
async function findWarden(
  caller: Caller & { session: Session },
  flags: CommonFlags,
): Promise<WardenSession | undefined> {
  const name = flags.table ?? (await caller.parameters.get(tablePath(flags.prefix)));
  if (!name) return undefined;
  const table = new DynamoTable(caller.session, name);
  const records = await readRecords(table, systemClock.now()).catch((error: unknown) => {
    throw codeOf(error) === 'ResourceNotFound'
      ? new CommandError(`There is no table ${name} in ${caller.home.region}; check --table and --region.`)
      : error;
  });
  return {
    ...caller,
    platform: platformOf(caller, guardWrites(table, caller.parameters, flags)),
    records,
    fleet: await caller.readFleet(),
  };
}

export async function openWarden(flags: CommonFlags, changes: ChangeLog, ifNone?: string): Promise<WardenSession> {
  const caller = await signIn(flags, changes);
  const warden = await findWarden(caller, flags);
  if (!warden) throw noDeployment(flags.prefix, caller.home, ifNone);
  return warden;
}

async function withJournalFile(
  caller: Caller,
  { journal: journalFile = DEFAULT_JOURNAL }: CommonFlags,
): Promise<WardenSession> {
  const platform = platformOf(caller, await openJournalFile(journalFile));
  return { ...caller, platform, journalFile, records: [], fleet: fleetOf([]) };
}

export const openStandalone = async (flags: CommonFlags, changes: ChangeLog): Promise<WardenSession> =>
  withJournalFile(await signIn(flags, changes), flags);

export async function openWardenOrFile(flags: CommonFlags, changes: ChangeLog): Promise<WardenSession> {
  const caller = await signIn(flags, changes);
  return (await findWarden(caller, flags)) ?? withJournalFile(caller, flags);
}
