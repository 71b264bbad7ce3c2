import { expect, it } from 'vitest';
import { signEksToken } from '../../../lib/aws/eks-token.js';

it.each([
  ['us-gov-west-1', 'sts.us-gov-west-1.amazonaws.com'],
  ['eusc-de-east-1', 'sts.eusc-de-east-1.amazonaws.eu'],
  ['cn-north-1', 'sts.cn-north-1.amazonaws.com.cn'],
])('signs the EKS token for the STS of %s', async (region, host) => {
  const token = await signEksToken(
    { region, credentials: async () => ({ accessKeyId: 'a', secretAccessKey: 'b' }) },
    'prod',
  );
  expect(new URL(Buffer.from(token.slice(11), 'base64url').toString()).host).toBe(host);
});
