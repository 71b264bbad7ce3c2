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

/**
 * The warden's own leases (not Kubernetes Leases) that a status run holds: one for the health check and one for each
 * scope. A concurrent run may hold any of them instead.
 */
export class StatusLeases {
  readonly scopes = new Map<ControllerScope, LeasedState<ScopeState>>();
  health?: LeasedState<HealthState>;
  readonly runId: string;
  private readonly tried = new Set<ControllerScope>();

  constructor(
    private readonly platform: Platform,
    private readonly config: ClusterConfig,
    readonly deadline: Deadline,
  ) {
    this.runId = platform.newRunId();
  }

  get all(): LeasedState<unknown>[] {
    return compact([this.health, ...this.scopes.values()]);
  }

  /**
   * Acquires the leases that are known before the cluster is read: those of LBC, the configured classes, the health
   * check and the last run's classes.
   */
  async acquireKnown(): Promise<void> {
    try {
      await this.acquireScopes([LBC_SCOPE, ...Object.keys(this.config.status.classes)]);
      // The health check needs the scopes' outcomes, so acquire its lease only if this run holds a scope.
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

  /**
   * Resets the controller and address history when the cluster has been re-created. Open findings are kept, so that
   * their resolution is announced.
   */
  forgetIfRecreated(cluster: Cluster): void {
    if (!this.health) return;
    const { incarnation, classes } = this.health.state;
    if (incarnation && !isSameIncarnation(incarnation, cluster)) {
      this.health.state = healthStateSchema.parse({ classes });
      for (const leased of this.scopes.values()) leased.state = scopeStateSchema.parse({});
    }
    this.health.state.incarnation = incarnationOf(cluster);
    this.health.state.tags = cluster.tags;
  }

  /**
   * Records the served classes. A class that is no longer served stays listed until its findings are closed and
   * announced.
   */
  noteClasses(served: string[]): void {
    const hasNoFindings = (name: string): boolean => {
      const { open, closed } = this.scopes.get(name)?.findings.toStored() ?? {};
      return open?.length === 0 && closed?.length === 0;
    };
    const state = this.health?.state;
    if (state) state.classes = uniq([...served, ...state.classes.filter((name) => !hasNoFindings(name))]);
  }

  private acquire<State>(name: string, schema: z.ZodType<State>): Promise<LeasedState<State> | undefined> {
    const { runId, deadline } = this;
    return LeasedState.acquire(this.platform, { pk: clusterPartition(this.config.arn), name, runId, deadline, schema });
  }
}
