import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inject } from 'vitest';
import { REGION } from './aws-proxy.js';
import { writeKubeconfig } from './control-plane.js';
import { prepareNetwork } from './network.js';
import { start } from './processes.js';

export const PROVIDER_LEASE = 'kube-system/cloud-controller-manager';

/** The flags that a workload of it would show. Its Lease is short, so that a handover takes seconds. */
export const PROVIDER_FLAGS = [
  '--cloud-provider=aws',
  '--controllers=service',
  '--configure-cloud-routes=false',
  '--secure-port=0',
  '--kube-api-content-type=application/json',
  '--leader-elect-resource-name=cloud-controller-manager',
  '--leader-elect-lease-duration=4s',
  '--leader-elect-renew-deadline=3s',
  '--leader-elect-retry-period=500ms',
];

/**
 * Kubernetes' own AWS cloud provider, a real client-go leader that makes load balancers in the emulator.
 * Returns a function that starts one more process of it. Each calls AWS under the name that it is given.
 */
export async function prepareCloudProvider(sandbox) {
  const { account, aws } = sandbox;
  await prepareNetwork(sandbox);
  const cloudConfig = join(mkdtempSync(join(sandbox.scratch, 'provider-')), 'cloud.ini');
  const overrides = ['ec2', 'elasticloadbalancing', 'autoscaling', 'kms', 'sts'].map(
    (service, index) =>
      `[ServiceOverride "${index}"]\nService=${service}\nRegion=${REGION}\nURL=${aws.url}\nSigningRegion=${REGION}\nSigningName=${service}`,
  );
  // With all four of these, it does not ask the instance metadata service.
  const global = `[Global]\nZone=${REGION}a\nVPC=${account.vpcId}\nSubnetID=${account.subnets[0]}\nKubernetesClusterID=prod`;
  writeFileSync(cloudConfig, [global, ...overrides].join('\n'));

  return (name, apiServerUrl) => {
    const keyId = `CONTROLLER-${name}`;
    sandbox.identities.set(keyId, { who: 'controller' });
    const args = [
      ...PROVIDER_FLAGS,
      `--kubeconfig=${writeKubeconfig(sandbox, apiServerUrl)}`,
      `--cloud-config=${cloudConfig}`,
    ];
    const running = start(inject('tools')['cloud-provider'], args, {
      AWS_ACCESS_KEY_ID: keyId,
      AWS_SECRET_ACCESS_KEY: 'unused',
    });
    sandbox.untilReset.push(running.stop);
    return { ...running, keyId };
  };
}
