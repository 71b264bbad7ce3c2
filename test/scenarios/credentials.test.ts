import { expect, it } from 'vitest';
import { withAccess } from '../../lib/operator/clusters/access.js';
import { systemClock } from '../../lib/util/time.js';
import { sandboxSuite } from '../sandbox/suite.js';

sandboxSuite('a command that outlives its credentials', (sandbox) => {
  const withCluster = async (use) => withAccess(sandbox.platform, (await sandbox.job()).config, use);

  it('signs a new EKS token', async () => {
    await sandbox.configure({});
    const tokens = [];
    sandbox.kube.server.intercept = ({ headers }) => void tokens.push(headers.authorization);
    await withCluster(async (access) => {
      const { kube } = access.connectKube(await access.cloud.cluster('prod'));
      await kube.ingressClasses();
      // A signature has the real time in it, to the second.
      await systemClock.sleep(1000);
      sandbox.advance(15);
      expect(await kube.ingressClasses()).toMatchObject([{ name: 'alb' }]);
    });
    expect(tokens.at(-1)).not.toBe(tokens[0]);
  });

  it("assumes the cluster's role again", async () => {
    const { aws } = sandbox;
    await sandbox.configure({ roleArn: 'arn:aws:iam::444455556666:role/ingress-warden-member' });
    const issued = [];
    aws.intercept = async ({ action }, answer) => {
      if (action !== 'AssumeRole') return undefined;
      const reply = await answer();
      issued.push(/<AccessKeyId>(.*?)</.exec(reply.body)[1]);
      const expiration = `<Expiration>${new Date(Date.now() + 1500).toISOString()}<`;
      return { ...reply, body: String(reply.body).replace(/<Expiration>[^<]*</, expiration) };
    };
    await withCluster(async ({ cloud }) => {
      await cloud.loadBalancers();
      const expired = issued.slice();
      await systemClock.sleep(1600);
      await cloud.loadBalancers();
      expect([expired.length > 0, expired.includes(aws.calls.at(-1).keyId)]).toEqual([true, false]);
    });
  });
});
