import { ClusterNotFoundError } from '../../aws/errors.js';
import type { ClusterConfig } from '../../config/model.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { scopesOf } from '../../controllers/scope.js';
import { readState, stateKey } from '../../store/leased-state.js';
import type { Table } from '../../store/table.js';
import { clusterPartition } from '../../store/table.js';
import type { Clock } from '../../util/time.js';
import type { ClusterAccess } from '../platform.js';
import { sharedReads } from './observe.js';
import type { ScopePlan } from './scopes.js';
import { planScopes } from './scopes.js';
import type { ScopeState } from './state.js';
import { SCOPE_FORMAT, statusLeaseName } from './state.js';

/** What a status run would plan, for the commands. It takes no lease. Without a table it starts as a first run would. */
export async function previewStatus(
  config: ClusterConfig,
  access: ClusterAccess,
  { clock, table }: { clock: Clock; table?: Table },
): Promise<ScopePlan[]> {
  const cluster = await access.cloud.cluster(config.name);
  if (!cluster) throw new ClusterNotFoundError(config.arn);
  const states = new Map<ControllerScope, ScopeState>();
  for (const scope of scopesOf(config.status))
    states.set(
      scope,
      await readState(table, stateKey(clusterPartition(config.arn), statusLeaseName(scope)), SCOPE_FORMAT),
    );
  const { kube } = access.connectKube(cluster);
  const plans = await planScopes(sharedReads(config, cluster, access.cloud, kube, clock), states);
  return Promise.all([...plans.values()].map((plan) => plan()));
}
