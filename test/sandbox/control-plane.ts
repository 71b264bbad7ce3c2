import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ACCOUNT, REGION } from './aws-proxy.js';
import { start } from './processes.js';

/** A kubeconfig file for the cluster's administrator. Its context is called `sandbox`, and also as `aws eks update-kubeconfig` would. */
export function writeKubeconfig({ scratch, kube: { server } }, url = server.directUrl) {
  const path = join(mkdtempSync(join(scratch, 'kubeconfig-')), 'config');
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name: 'sandbox', cluster: { server: url, 'certificate-authority': server.certificateFile } }],
    users: [{ name: 'admin', user: { token: server.adminToken } }],
    contexts: ['sandbox', `arn:aws:eks:${REGION}:${ACCOUNT}:cluster/prod`].map((name) => ({
      name,
      context: { cluster: 'sandbox', user: 'admin' },
    })),
    'current-context': 'sandbox',
  };
  writeFileSync(path, JSON.stringify(config));
  return path;
}

/** Kubernetes' own Deployment, ReplicaSet, disruption and namespace controllers, until the sandbox is reset. */
export function startControllerManager(sandbox) {
  const { stop } = start(sandbox.programs['kube-controller-manager'], [
    `--kubeconfig=${writeKubeconfig(sandbox)}`,
    '--controllers=deployment,replicaset,disruption,namespace',
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=200',
  ]);
  sandbox.untilReset.push(stop);
}
