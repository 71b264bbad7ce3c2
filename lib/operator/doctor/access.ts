import pMap from 'p-map';
import { healableWorkloads } from '../../access/grant.js';
import type { Permission } from '../../access/rbac.js';
import { healingPermissionsOf, needsApprovalGrant, permissionsOf, powersOf } from '../../access/rbac.js';
import { ClusterNotFoundError } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import { describeGatewayClass } from '../../controllers/discovery/gateways.js';
import { readControllerMap } from '../../controllers/discovery/install-cache.js';
import { readInstalls } from '../../controllers/discovery/installs.js';
import type { Install } from '../../controllers/profiles/profile.js';
import { findingOf } from '../../findings/catalogue/index.js';
import type { KubeReader } from '../../kube/clients.js';
import { unlessForbidden } from '../../kube/errors.js';
import { FailedCalls } from '../../kube/failed-calls.js';
import { labelOf } from '../../kube/model.js';
import { failureFinding } from '../../reconcilers/run/failures.js';
import { type AwsAccess, awsAccess } from '../../runtime/aws-access.js';
import type { Deployment } from '../../runtime/lambda.js';
import { Deadline } from '../../util/deadline.js';
import { readGatewayClassSummaries } from '../gateway-classes.js';
import type { CheckResult } from './check.js';
import { TOKEN_CHECK } from './check.js';
import { checkDns } from './dns.js';
import { checkParameter } from './parameter.js';

type VerbPermission = Permission & { verb: string };

async function findMissingPermissions(
  kube: KubeReader,
  permissions: Permission[],
  namespace?: string,
): Promise<VerbPermission[]> {
  const wanted = permissions.flatMap((permission) => permission.verbs.map((verb) => ({ ...permission, verb })));
  const allowed = await pMap(wanted, (permission) => kube.isAllowed({ ...permission, namespace }), { concurrency: 8 });
  return wanted.filter((_, index) => !allowed[index]);
}

function permissionResult(
  name: string,
  cluster: ClusterConfig,
  missing: VerbPermission[],
  { areOptional }: { areOptional: boolean },
): CheckResult {
  const permissions = missing.map(({ verb, resource }) => `${verb} ${resource}`);
  return {
    name,
    finding:
      missing.length > 0
        ? findingOf('missing-permission', { cluster, deniedBy: 'rbac', permissions, areOptional })
        : undefined,
  };
}

/** Checks the Role of each healable workload. Until healing is enforced, a missing Role is only a note. */
async function checkHealingRoles(kube: KubeReader, config: ClusterConfig, installs: Install[]): Promise<CheckResult[]> {
  const { heal } = config;
  const checks: CheckResult[] = [];
  for (const workload of heal.mode === 'off' ? [] : healableWorkloads(installs)) {
    const missing = await findMissingPermissions(
      kube,
      healingPermissionsOf(workload, powersOf(config)),
      workload.namespace,
    );
    const name = `A Role allows ${heal.mode === 'enforce' ? 'healing' : 'reading the pods of'} ${labelOf(workload)}`;
    checks.push(permissionResult(name, config, missing, { areOptional: heal.mode === 'observe' }));
  }
  return checks;
}

/**
 * Checks the ClusterRole. A cluster may withhold read access to workloads, which is only a note unless a setting needs
 * it.
 */
async function checkRbac(kube: KubeReader, config: ClusterConfig): Promise<CheckResult> {
  const missing = await findMissingPermissions(kube, permissionsOf(powersOf(config)));
  const isNeeded = ({ exposesWorkloadSettings, isOnlyForRoutes }: VerbPermission): boolean =>
    !isOnlyForRoutes && (!exposesWorkloadSettings || config.status.discover || config.heal.mode === 'enforce');
  return permissionResult('RBAC grants what the modes need', config, missing, { areOptional: !missing.some(isNeeded) });
}

/** A parameter that enforces nothing calls for a read-only grant, so what approvals lack under it is only a note. */
async function checkApprovalGrant(kube: KubeReader, config: ClusterConfig): Promise<CheckResult[]> {
  if (config.cleanup.mode === 'off' || powersOf(config).includes('cleanup')) return [];
  const missing = (await findMissingPermissions(kube, permissionsOf(['cleanup']))).filter(({ verb, resource }) =>
    needsApprovalGrant(config, `${verb} ${resource}`),
  );
  return [permissionResult('RBAC lets an approval finish a stuck deletion', config, missing, { areOptional: true })];
}

/** Tries each step of reaching a cluster, and stops at the first that fails. Changes nothing. */
async function checkAccess(access: AwsAccess, config: ClusterConfig): Promise<CheckResult[]> {
  const checks: CheckResult[] = [];
  let name = 'EKS knows the cluster';
  try {
    const cluster = await access.cloud.cluster(config.name);
    if (!cluster) throw new ClusterNotFoundError(config.arn);
    checks.push({ name });

    name = 'ELB and EC2 can be read';
    await access.cloud.loadBalancers();
    await access.cloud.securityGroups(cluster.vpcId);
    checks.push({ name });

    name = TOKEN_CHECK;
    const { kube } = access.connectKube(cluster);
    const rbac = await checkRbac(kube, config);
    checks.push({ name }, rbac, ...(await checkApprovalGrant(kube, config)));

    name = 'The parameter matches the cluster';
    if (rbac.finding && !rbac.finding.expected) return checks;
    const installs = (await unlessForbidden(readInstalls(kube))) ?? [];
    checks.push(...(await checkParameter(access.cloud, kube, config, { installs, vpcId: cluster.vpcId })));
    checks.push(...(await checkHealingRoles(kube, config, installs)));
    const map = await readControllerMap(kube, config.status, { installs, classes: [] }, new FailedCalls());
    for (const summary of await readGatewayClassSummaries(kube, map))
      checks.push({ name: describeGatewayClass(summary) });

    name = "The cluster's DNS can be read";
    checks.push(...(await checkDns(access, kube, config)));
  } catch (error) {
    checks.push({ name, finding: failureFinding(error, config, { type: 'cluster', name: config.id }) });
  } finally {
    access.close();
  }
  return checks;
}

/** Checks one cluster with a deployed function's own role and network. */
export async function checkCluster(
  { session, services: { clock } }: Deployment,
  id: string,
  config: ClusterConfig | undefined,
): Promise<CheckResult[]> {
  if (!config) return [{ name: 'The warden has enrolled it', finding: findingOf('not-enrolled', { pendingId: id }) }];
  return checkAccess(awsAccess(session, clock)(config, new Deadline(clock, TIMING.status)), config);
}
