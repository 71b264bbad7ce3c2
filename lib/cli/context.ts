import { randomUUID } from 'node:crypto';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { fromNodeProviderChain } from '@aws-sdk/credential-providers';
import pTimeout from 'p-timeout';
import * as z from 'zod';
import { connect, required, type Session } from '../aws/client.js';
import { codeOf } from '../aws/errors.js';
import { Parameters } from '../aws/parameters.js';
import { type Fleet, parseFleet } from '../config/fleet.js';
import {
  clustersPath,
  deploymentPath,
  describeProblem,
  type Home,
  PREFIX_PATTERN,
  tablePath,
} from '../config/model.js';
import type { Job, Platform, Reader } from '../reconcilers/platform.js';
import { awsAccess } from '../runtime/aws-access.js';
import { jobsOf } from '../runtime/jobs.js';
import { DynamoTable } from '../store/dynamo-table.js';
import type { ClusterRecord } from '../store/records.js';
import { readRecords } from '../store/records.js';
import { listSome, messageOf } from '../util/text.js';
import { systemClock as clock, MINUTE } from '../util/time.js';
import type { Call } from './options.js';
import { CliError, progress, WRONG_CALL } from './terminal.js';

/** The person at the keyboard. */
export interface Caller {
  arn: string;
  home: Home;
  session: Session;
  parameters: Parameters;
  reader: Omit<Reader, 'access'> & { access: ReturnType<typeof awsAccess> };
}

export async function identify({ options, interrupt }: Call): Promise<Caller> {
  if (!PREFIX_PATTERN.test(options.prefix))
    throw new CliError(`"${options.prefix}" is not a parameter prefix; write it like /ingress-warden.`, WRONG_CALL);
  const { profile } = options;
  const region =
    options.region ||
    process.env.AWS_REGION ||
    process.env.AWS_DEFAULT_REGION ||
    (await new STSClient({ profile }).config.region().catch(() => undefined));
  if (!region) throw new CliError('No AWS region is set; pass --region or set AWS_REGION.', WRONG_CALL);
  const chain = fromNodeProviderChain({ profile, clientConfig: { region } });
  // A call's own deadline does not cover this. A credential_process may ask for a code, so it gets a minute.
  const credentials: typeof chain = (properties) => pTimeout(chain(properties), { milliseconds: MINUTE });
  const session = { region, credentials };
  try {
    await session.credentials();
  } catch (error) {
    throw new CliError(
      `No AWS credentials were found (${messageOf(error).replace(/\.$/, '')}); sign in, or pass --profile.`,
    );
  }
  const identity = await connect(STSClient, session)
    .send(new GetCallerIdentityCommand({}))
    .catch((error: unknown) => {
      throw new CliError(
        `AWS did not confirm who you are (${messageOf(error)}); check the credentials, the region and the network.`,
      );
    });
  const arn = required(identity.Arn, 'Arn');
  const home = { partition: arn.split(':')[1] ?? 'aws', account: required(identity.Account, 'Account'), region };
  return {
    arn,
    home,
    session,
    parameters: new Parameters(session, clock),
    reader: { clock, interrupt, access: awsAccess(session, clock) },
  };
}

const noDeployment = ({ options }: Call, { home }: Caller): CliError =>
  new CliError(
    `No warden is deployed under ${options.prefix} in ${home.region}; run npx cdk deploy, or check --region and --prefix.`,
  );

const deploymentSchema = z.object({ roleArn: z.string(), dispatchFunction: z.string() });

/** What the stack publishes about itself. */
export async function readDeployment(call: Call, caller: Caller): Promise<z.infer<typeof deploymentSchema>> {
  const value = await caller.parameters.get(deploymentPath(call.options.prefix));
  if (!value) throw noDeployment(call, caller);
  return deploymentSchema.parse(JSON.parse(value));
}

export const readFleet = async ({ options }: Call, { parameters, home }: Caller): Promise<Fleet> =>
  parseFleet(await parameters.clusters(options.prefix), home);

/** A deployed warden, seen with the caller's credentials. */
export interface Context extends Caller {
  platform: Platform;
  fleet: Fleet;
  records: ClusterRecord[];
}

export async function openContext(call: Call): Promise<Context> {
  const caller = await identify(call);
  const name = call.options.table ?? (await caller.parameters.get(tablePath(call.options.prefix)));
  if (!name) throw noDeployment(call, caller);
  const table = new DynamoTable(caller.session, name);
  const records = await readRecords(table, clock.now()).catch((error: unknown) => {
    throw codeOf(error) === 'ResourceNotFound'
      ? new CliError(`There is no table ${name} in ${caller.home.region}; check --table and --region.`)
      : error;
  });
  const logAt = (level: string) => (message: string, fields: Record<string, unknown>) =>
    progress([['dim', JSON.stringify({ level, message, ...fields })]]);
  const log = { info: logAt('INFO'), warn: logAt('WARN') };
  const platform = { ...caller.reader, table, log, newRunId: () => `cli-${randomUUID()}` };
  return { ...caller, platform, records, fleet: await readFleet(call, caller) };
}

export function unknownCluster({ options }: Call, { clusters }: Fleet, id: string): CliError {
  const known =
    clusters.length > 0
      ? `use one of ${listSome(clusters.map((config) => config.id))}`
      : 'add it with: ingress-warden cluster add';
  return new CliError(`There is no parameter ${clustersPath(options.prefix)}/${id}; ${known}.`, WRONG_CALL);
}

/** The jobs and invalid parameters that `--cluster` selects: all of them without it. */
export function select(
  call: Call,
  { fleet, records }: Pick<Context, 'fleet' | 'records'>,
): { jobs: Job[]; invalid: Fleet['invalid'] } {
  const id = call.options.cluster;
  const jobs = jobsOf(fleet, records).filter(({ config }) => id === undefined || config.id === id);
  const invalid = fleet.invalid.filter((entry) => id === undefined || entry.id === id);
  if (id !== undefined && jobs.length + invalid.length === 0) throw unknownCluster(call, fleet, id);
  return { jobs, invalid };
}

export function selectOne(call: Call, context: Pick<Context, 'fleet' | 'records'>): Job {
  const { jobs, invalid } = select(call, context);
  if (jobs[0]) return jobs[0];
  throw new CliError(
    `The parameter ${invalid[0]?.name} is invalid: ${invalid[0]?.problems.map(describeProblem).join('; ')}.`,
  );
}
