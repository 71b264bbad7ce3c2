import { STSClient } from '@aws-sdk/client-sts';
import { Hash } from '@smithy/hash-node';
import { SignatureV4 } from '@smithy/signature-v4';
import type { Clock } from '../util/time.js';
import { MINUTE } from '../util/time.js';
import type { Session } from './client.js';

/** A token lasts 15 minutes, but expires sooner if the credentials that signed it do. */
const REUSE_TOKEN_FOR = MINUTE;

/** Returns a bearer token for the API server: a presigned STS request, which EKS sends to verify the caller. */
export async function signEksToken({ region, credentials }: Session, clusterName: string): Promise<string> {
  // The region's own endpoint, whatever AWS_ENDPOINT_URL says, since EKS accepts no other.
  const { hostname } = new STSClient({ region }).config.endpointProvider({ Region: region }).url;
  const signer = new SignatureV4({
    service: 'sts',
    region,
    credentials,
    sha256: Hash.bind(null, 'sha256'),
    applyChecksum: false,
  });
  const { query = {} } = await signer.presign(
    {
      method: 'GET',
      protocol: 'https:',
      hostname,
      path: '/',
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host: hostname, 'x-k8s-aws-id': clusterName },
    },
    { expiresIn: 60 },
  );
  const search = Object.entries(query).map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`);
  return `k8s-aws-v1.${Buffer.from(`https://${hostname}/?${search.join('&')}`).toString('base64url')}`;
}

/** Returns a function that supplies a valid token, signing a new one as needed, however long a command runs. */
export function eksTokenProvider(session: Session, clusterName: string, clock: Clock): () => Promise<string> {
  let current: { token: string; signedAt: number } | undefined;
  return async () => {
    if (!current || clock.now() - current.signedAt >= REUSE_TOKEN_FOR)
      current = { token: await signEksToken(session, clusterName), signedAt: clock.now() };
    return current.token;
  };
}
