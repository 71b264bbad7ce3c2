import { compact, uniq } from 'es-toolkit';
import pMap from 'p-map';
import type * as z from 'zod';
import type { Cluster } from '../../aws/model.js';
import { incarnationOf, isSameIncarnation } from '../../config/incarnation.js';
import type { ClusterConfig } from '../../config/model.js';
import type { ControllerScope } from '../../controllers/discovery/scope.js';
import { LBC_SCOPE } from '../../controllers/discovery/scope.js';
import { LeasedState } from '../../store/leased-state.js';
import { clusterPartition } from '../../store/table.js';
import type { Deadline } from '../../util/deadline.js';
import type { Platform } from '../run/platform.js';
import type { ScopeState } from './addresses/state.js';
import { scopeStateSchema, statusLeaseName } from './addresses/state.js';
import type { HealthState } from './health/state.js';
import { HEALTH_LEASE, healthStateSchema } from './health/state.js';

/** The leases that one status run holds: that of the health check, and one for each scope. Another run may hold any of them. */
export class StatusLeases {
  readonly scopes = new Map<ControllerScope, LeasedState<ScopeState>>();
  health?: LeasedState<HealthState>;
  readonly runId: string;
  private readonly tried = new Set<ControllerScope>();

  constructor(
    private readonly platform: Platform,
    private readonly config: ClusterConfig,
    private readonly deadline: Deadline,
  ) {
    this.runId = platform.newRunId();
  }

  get all(): LeasedState<unknown>[] {
    return compact([this.health, ...this.scopes.values()]);
  }

  /** Takes the leases that are known before the cluster is read: the parameter's classes, and the last run's. */
  async acquireKnown(): Promise<void> {
    try {
      await this.acquireScopes([LBC_SCOPE, ...Object.keys(this.config.status.classes)]);
      // Health is judged from the scopes' outcomes, so only a run that has got a scope takes its lease.
      if (this.scopes.size > 0) this.health = await this.acquire(HEALTH_LEASE, healthStateSchema);
      await this.acquireScopes(this.health?.state.classes ?? []);
    } catch (error) {
      await pMap(this.all, ({ lease }) => lease.release());
      throw error;
    }
  }

  async acquireScopes(scopes: ControllerScope[]): Promise<void> {
    const acquireOne = async (scope: ControllerScope): Promise<void> => {
      this.tried.add(scope);
      const leased = await this.acquire(statusLeaseName(scope), scopeStateSchema);
      if (leased) this.scopes.set(scope, leased);
    };
    const untried = uniq(scopes).filter((scope) => !this.tried.has(scope));
    await pMap(untried, acquireOne, { stopOnError: false }).catch((error: unknown) => {
      throw error instanceof AggregateError ? error.errors[0] : error;
    });
  }

  /** A re-created cluster starts with no history of controllers or addresses. Open findings are kept, so that their end is announced. */
  forgetIfRecreated(cluster: Cluster): void {
    if (!this.health) return;
    const { incarnation, classes } = this.health.state;
    if (incarnation && !isSameIncarnation(incarnation, cluster)) {
      this.health.state = healthStateSchema.parse({ classes });
      for (const leased of this.scopes.values()) leased.state = scopeStateSchema.parse({});
    }
    this.health.state.incarnation = incarnationOf(cluster);
  }

  /** A class that is no longer served stays on the list until a run finds that its findings are closed and announced. */
  noteClasses(served: string[]): void {
    const isClear = (name: string): boolean => {
      const { open, closed } = this.scopes.get(name)?.findings.toStored() ?? {};
      return open?.length === 0 && closed?.length === 0;
    };
    const state = this.health?.state;
    if (state) state.classes = uniq([...served, ...state.classes.filter((name) => !isClear(name))]);
  }

  private acquire<State>(name: string, schema: z.ZodType<State>): Promise<LeasedState<State> | undefined> {
    const { runId, deadline } = this;
    return LeasedState.acquire(this.platform, { pk: clusterPartition(this.config.arn), name, runId, deadline, schema });
  }
}
