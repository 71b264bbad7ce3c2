import pMap from 'p-map';
import { healableWorkloads } from '../../access/grant.js';
import type { Permission } from '../../access/rbac.js';
import { healingPermissionsOf, permissionsOf, powersOf } from '../../access/rbac.js';
import { ClusterNotFoundError } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import { readInstalls } from '../../controllers/discovery/installs.js';
import type { Install } from '../../controllers/profiles/profile.js';
import { unlessStatus } from '../../kube/errors.js';
import type { KubeReader } from '../../kube/model.js';
import { labelOf } from '../../kube/model.js';
import { describeFailure } from '../../reconcilers/run/failures.js';
import { type AwsAccess, awsAccess } from '../../runtime/aws-access.js';
import type { Deployment } from '../../runtime/lambda.js';
import { readEnrolled } from '../../runtime/lambda.js';
import { Deadline } from '../../util/deadline.js';
import { messageOf, shell } from '../../util/text.js';
import type { Check } from './check.js';
import { TOKEN_CHECK } from './check.js';
import { checkParameter } from './parameter.js';

type Asked = Permission & { verb: string };

async function missingOf(kube: KubeReader, permissions: Permission[], namespace?: string): Promise<Asked[]> {
  const wanted = permissions.flatMap((permission) => permission.verbs.map((verb) => ({ ...permission, verb })));
  const allowed = await pMap(wanted, (permission) => kube.isAllowed({ ...permission, namespace }), { concurrency: 8 });
  return wanted.filter((_, index) => !allowed[index]);
}

const describeMissing = (missing: Asked[]): string =>
  `missing: ${missing.map(({ verb, resource }) => `${verb} ${resource}`).join(', ')}`;

/** Until healing is enforced, a Role that is missing is only a note. */
async function checkHealingRoles(kube: KubeReader, config: ClusterConfig, installs: Install[]): Promise<Check[]> {
  const { id, heal } = config;
  const checks: Check[] = [];
  for (const workload of heal.mode === 'off' ? [] : healableWorkloads(installs)) {
    const missing = await missingOf(kube, healingPermissionsOf(workload, powersOf(config)), workload.namespace);
    const name = `A Role allows ${heal.mode === 'enforce' ? 'healing' : 'reading the pods of'} ${labelOf(workload)}`;
    const fix = `Apply the Role that this prints: ${shell`ingress-warden cluster grant --cluster ${id}`}`;
    checks.push(
      missing.length === 0
        ? { name, ok: true }
        : { name, ok: heal.mode === 'observe', detail: describeMissing(missing), fix },
    );
  }
  return checks;
}

/** A cluster may deny the reads of its workloads. That is only a note, unless a setting needs them. */
async function checkRbac(kube: KubeReader, config: ClusterConfig): Promise<Check> {
  const missing = await missingOf(kube, permissionsOf(powersOf(config)));
  const isNeeded = ({ exposesWorkloadSettings }: Asked): boolean =>
    !exposesWorkloadSettings || config.status.discover || config.heal.mode === 'enforce';
  const name = 'RBAC grants what the modes need';
  if (missing.length === 0) return { name, ok: true };
  return {
    name,
    ok: !missing.some(isNeeded),
    detail: describeMissing(missing),
    fix: `Check that the access entry has the group ingress-warden, and apply what this prints: ${shell`ingress-warden cluster grant --cluster ${config.id}`}`,
  };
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

    name = TOKEN_CHECK;
    const { kube } = access.connectKube(cluster);
    const rbac = await checkRbac(kube, config);
    checks.push({ name, ok: true }, rbac);

    name = 'The parameter matches the cluster';
    if (!rbac.ok) return checks;
    const installs = (await unlessStatus(readInstalls(kube), 403)) ?? [];
    checks.push(...(await checkParameter(access.cloud, kube, config, { installs, vpcId: cluster.vpcId })));
    checks.push(...(await checkHealingRoles(kube, config, installs)));
  } catch (error) {
    const { summary, next } = describeFailure(error, config, { type: 'cluster', name: config.id });
    checks.push({ name, ok: false, detail: `${summary} ${messageOf(error)}`, fix: next });
  } finally {
    access.close();
  }
  return checks;
}

/** Checks one cluster with a deployed function's own role and network. */
export async function checkCluster(deployment: Deployment, id: string): Promise<Check[]> {
  const {
    session,
    services: { clock },
  } = deployment;
  const config = (await readEnrolled(deployment)).clusters.find((other) => other.id === id);
  if (!config)
    return [
      {
        name: 'The warden has enrolled it',
        ok: false,
        detail: 'not yet',
        fix: 'Wait five minutes. If it is still not enrolled, see: ingress-warden status',
      },
    ];
  return checkAccess(awsAccess(session, clock)(config, new Deadline(clock, TIMING.status)), config);
}
