import pMap from 'p-map';
import { ClusterNotFoundError } from '../aws/errors.js';
import { ParameterStore } from '../aws/parameter-store.js';
import { type ClusterConfig, clustersPath } from '../config/model.js';
import { parseCluster } from '../config/parse.js';
import { TIMING } from '../config/timing.js';
import { describeFailure } from '../findings/failure.js';
import type { KubeReader } from '../kube/model.js';
import { permissionsOf, type RbacForm, rbacFormFor } from '../kube/rbac.js';
import { Deadline } from '../util/deadline.js';
import { messageOf } from '../util/text.js';
import { type AwsAccess, awsAccess } from './aws-access.js';
import type { Deployment } from './lambda.js';

export interface Check {
  name: string;
  ok: boolean;
  detail?: string;
  fix?: string;
}

async function missingVerbs(kube: KubeReader, form: RbacForm): Promise<string[]> {
  const wanted = permissionsOf(form).flatMap((need) => need.verbs.map((verb) => ({ ...need, verb })));
  const ask = async (permission: (typeof wanted)[number]): Promise<string[]> =>
    (await kube.isAllowed(permission)) ? [] : [`${permission.verb} ${permission.resource}`];
  return (await pMap(wanted, ask, { concurrency: 8 })).flat();
}

/** Tries each step of reaching a cluster, and stops at the first that fails. Changes nothing. */
async function checkAccess(access: AwsAccess, config: ClusterConfig): Promise<Check[]> {
  const checks: Check[] = [];
  let name = 'EKS knows the cluster';
  try {
    const cluster = await access.cloud.cluster(config.name);
    if (!cluster) throw new ClusterNotFoundError(config.arn);
    checks.push({ name, ok: true });

    name = 'ELB and EC2 can be read';
    await access.cloud.loadBalancers();
    await access.cloud.securityGroups(cluster.vpcId);
    checks.push({ name, ok: true });

    name = 'The API server accepts the token';
    const form = rbacFormFor(config);
    const missing = await missingVerbs(access.connectKube(cluster).kube, form);
    checks.push({ name, ok: true });

    name = 'RBAC grants what the modes need';
    const fix = `Apply rbac/${form}.yaml, and check that the access entry has the group ingress-warden.`;
    checks.push(
      missing.length === 0 ? { name, ok: true } : { name, ok: false, detail: `missing: ${missing.join(', ')}`, fix },
    );
  } catch (error) {
    const { summary, next } = describeFailure(error, config, { type: 'cluster', name: config.id });
    checks.push({ name, ok: false, detail: `${summary} ${messageOf(error)}`, fix: next });
  } finally {
    access.close();
  }
  return checks;
}

/** Checks the cluster of one parameter with a deployed function's own role and network. */
export async function checkCluster(
  { session, prefix, home, services: { clock } }: Deployment,
  id: string,
): Promise<Check[]> {
  const value = await new ParameterStore(session, clock).get(`${clustersPath(prefix)}/${id}`);
  if (value === undefined) throw new Error(`there is no parameter for cluster ${id}`);
  const config = parseCluster(id, value, home);
  return checkAccess(awsAccess(session, clock)(config, new Deadline(clock, TIMING.status)), config);
}
