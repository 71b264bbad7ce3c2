import { randomUUID } from 'node:crypto';
import { Logger } from '@aws-lambda-powertools/logger';
import { fromEnv } from '@aws-sdk/credential-provider-env';
import * as z from 'zod';
import type { Session } from '../aws/client.js';
import { ParameterStore } from '../aws/parameter-store.js';
import { connectTopic } from '../aws/topic.js';
import type { Fleet } from '../config/fleet.js';
import { enrol } from '../config/fleet.js';
import type { Home } from '../config/model.js';
import type { Subscribers, WardenServices } from '../reconcilers/run/platform.js';
import { DynamoTable } from '../store/dynamo-table.js';
import { systemClock } from '../util/time.js';
import { readFleetMemory, readParameters } from './enrolment.js';

const environment = z.object({
  AWS_REGION: z.string(),
  WARDEN_PARTITION: z.string(),
  WARDEN_ACCOUNT: z.string(),
  WARDEN_PREFIX: z.string(),
  WARDEN_TABLE: z.string(),
  WARDEN_TOPIC: z.string(),
  WARDEN_PEOPLE_TOPIC: z.string(),
});

/** A deployed warden, as its Lambda functions see it. */
export interface Deployment {
  prefix: string;
  home: Home;
  session: Session;
  services: WardenServices;
}

/** Builds a Lambda function's services from the environment variables that the CDK construct sets. */
export function deploymentFromEnvironment(
  connectPager?: (session: Session, prefix: string) => Subscribers['pager'],
): Deployment {
  const env = environment.parse(process.env);
  const session = { region: env.AWS_REGION, credentials: fromEnv() };
  return {
    prefix: env.WARDEN_PREFIX,
    home: { partition: env.WARDEN_PARTITION, account: env.WARDEN_ACCOUNT, region: env.AWS_REGION },
    session,
    services: {
      clock: systemClock,
      table: new DynamoTable(session, env.WARDEN_TABLE),
      log: new Logger({ serviceName: 'ingress-warden' }),
      newRunId: () => `lambda-${randomUUID()}`,
      subscribers: {
        place: { account: env.WARDEN_ACCOUNT, region: env.AWS_REGION, prefix: env.WARDEN_PREFIX },
        publish: {
          programs: connectTopic(session, env.WARDEN_TOPIC),
          people: connectTopic(session, env.WARDEN_PEOPLE_TOPIC),
        },
        pager: connectPager?.(session, env.WARDEN_PREFIX),
      },
    },
  };
}

/** Every enrolled cluster, as of the dispatcher's last listings. */
export async function readEnrolled({ session, prefix, home, services: { table, clock } }: Deployment): Promise<Fleet> {
  const parameters = await readParameters(new ParameterStore(session, clock), prefix, home);
  return enrol(parameters, await readFleetMemory(table, parameters));
}
