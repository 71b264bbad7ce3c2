import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { fromNodeProviderChain } from '@aws-sdk/credential-providers';
import pTimeout from 'p-timeout';
import { MINUTE } from '../util/time.js';
import type { Session } from './client.js';
import { connect, required } from './client.js';

// The AWS profile, credentials and identity of the CLI's user.

export const regionOfProfile = (profile: string | undefined): Promise<string | undefined> =>
  new STSClient({ profile }).config.region().catch(() => undefined);

export function sessionOfProfile(profile: string | undefined, region: string): Session {
  const chain = fromNodeProviderChain({ profile, clientConfig: { region } });
  // A call's timeout does not cover loading credentials. Allow a minute: a credential_process may ask for an MFA code.
  return { region, credentials: (properties) => pTimeout(chain(properties), { milliseconds: MINUTE }) };
}

export async function identityOf(session: Session): Promise<{ arn: string; account: string }> {
  const { Arn, Account } = await connect(STSClient, session).send(new GetCallerIdentityCommand({}));
  return { arn: required(Arn, 'Arn'), account: required(Account, 'Account') };
}
