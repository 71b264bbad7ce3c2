import { labelled } from '../../lib/access/grant.js';
import { healingRoleObjects, probeObjects } from '../../lib/access/rbac.js';
import { until } from '../sandbox/processes.js';

// Small workloads in the shapes that the controllers' charts install. Their images are all renamed.

export const PUBLIC = 'public.elb.example.com';
export const LBC_LEASE = 'platform/aws-load-balancer-controller-leader';

export async function installNginx({ kube }, args = ['--publish-service=$(POD_NAMESPACE)/nginx'], more = {}) {
  await kube.ingressClass('nginx', 'k8s.io/ingress-nginx');
  await kube.service('net/nginx', { publishes: PUBLIC, spec: { selector: { app: 'nginx' } } });
  await kube.workload('net/nginx', { args: ['/nginx-ingress-controller', '--election-id=leader', ...args], ...more });
}

export async function installKong({ kube }) {
  const variables = { CONTROLLER_KONG_ADMIN_SVC: 'net/admin', CONTROLLER_PUBLISH_SERVICE: 'net/proxy' };
  await kube.ingressClass('kong', 'ingress-controllers.konghq.com/kong');
  await kube.service('net/proxy', { publishes: PUBLIC });
  await kube.workload('net/kong', { env: Object.entries(variables).map(([name, value]) => ({ name, value })) });
  await kube.lease('net/5b374a9e.konghq.com', 'kong-5c8b-q7p2m_1');
}

export async function installLbc({ kube }, ...args) {
  await kube.workload('platform/lbc', { args: ['--cluster-name=prod', '--ingress-class=alb', ...args] });
  await kube.lease(LBC_LEASE, 'lbc-5c8b-q7p2m_1');
}

export const installExternalDns = ({ kube }, ...args) =>
  kube.workload('dns/external-dns', { args: ['--source=ingress', '--provider=aws', '--txt-owner-id=prod', ...args] });

/** Runs status checks a minute apart, and returns the last one's report. */
export async function statusRuns(sandbox, runs) {
  let report;
  for (let run = 0; run < runs; run++) {
    report = await sandbox.status();
    sandbox.advance(1);
  }
  return report;
}

/** One run, and another once the controllers have had their five minutes. */
export async function afterStallAfter(sandbox) {
  await statusRuns(sandbox, 2);
  sandbox.advance(4);
  return sandbox.status();
}

/** Applies the Roles that `cluster grant` prints to probe and heal a Deployment, and waits until they are in force. */
export async function grantHealing({ kube }, id) {
  const [namespace, name] = id.split('/');
  await kube.apply([
    ...labelled(probeObjects('ingress-warden')),
    ...healingRoleObjects({ kind: 'Deployment', namespace, name }, ['heal']),
  ]);
  const needs = [
    { namespace, name, group: 'apps', resource: 'deployments', verb: 'patch' },
    { namespace: 'ingress-warden', resource: 'services', verb: 'create' },
  ];
  for (const need of needs) await until('the Roles', () => kube.allows(need));
}
