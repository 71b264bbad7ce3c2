import { json } from './http.js';

function accessEntry({ method, params, url }, { name: clusterName, server }) {
  const principalArn = params.principalArn ?? decodeURIComponent(url.split('/')[4]);
  if (method === 'POST') server.access.set(principalArn, params.kubernetesGroups);
  const kubernetesGroups = server.access.get(principalArn);
  if (method === 'DELETE') server.access.delete(principalArn);
  return (
    kubernetesGroups && {
      accessEntry: { clusterName, principalArn, kubernetesGroups, type: 'STANDARD', createdAt: 0, modifiedAt: 0 },
    }
  );
}

function description({
  name,
  account,
  region,
  server,
  createdAt,
  vpcId,
  tags,
  kubeApiServerConfig,
  status = 'ACTIVE',
  endpoint = server.url,
}) {
  const certificateAuthority = { data: btoa(server.certificate) };
  const arn = `arn:aws:eks:${region}:${account}:cluster/${name}`;
  return {
    cluster: {
      name,
      arn,
      createdAt,
      endpoint,
      status,
      tags,
      resourcesVpcConfig: { vpcId },
      certificateAuthority,
      kubeApiServerConfig,
    },
  };
}

/** EKS, for clusters that are the sandbox's API servers. */
export function answerForEks(call, clusters) {
  const here = clusters.filter(({ account, region }) => account === call.account && region === call.region);
  if (call.action === 'ListClusters') return json({ clusters: here.map(({ name }) => name) });
  const cluster = here.find(({ name }) => name === call.url.split('/')[2]);
  if (call.action === 'CreateAccessEntry' && cluster?.server.access.has(call.params.principalArn))
    return json({ message: 'already in use' }, 409, { 'x-amzn-errortype': 'ResourceInUseException' });
  const body = cluster && (call.action === 'DescribeCluster' ? description(cluster) : accessEntry(call, cluster));
  return body ? json(body) : json({ message: 'not found' }, 404, { 'x-amzn-errortype': 'ResourceNotFoundException' });
}
