import pMap from 'p-map';
import type { ClusterConfig } from '../../config/model.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { LBC_SCOPE } from '../../controllers/scope.js';
import { infoOf } from '../../findings/kinds.js';
import type { StateFormat } from '../../store/leased-state.js';
import { LeasedState } from '../../store/leased-state.js';
import { clusterPartition } from '../../store/table.js';
import { present, unique } from '../../util/collections.js';
import type { Deadline } from '../../util/deadline.js';
import type { HealthState } from '../health/state.js';
import { HEALTH_FORMAT, HEALTH_LEASE } from '../health/state.js';
import type { Platform } from '../platform.js';
import type { ScopeState } from './state.js';
import { SCOPE_FORMAT, statusLeaseName } from './state.js';

/** The leases of one status run: LBC's scope, each class, and the health check. */
export class StatusLeases {
  readonly scopes = new Map<ControllerScope, LeasedState<ScopeState>>();
  /** Only the run that has LBC's scope takes this one. */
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

  /** Takes the lease of every scope that is free, and of every class that had state in the last run. */
  async acquireKnown(): Promise<void> {
    try {
      await this.acquireScopes([LBC_SCOPE]);
      const root = this.scopes.get(LBC_SCOPE)?.state;
      if (root) this.health = await this.acquire(HEALTH_LEASE, HEALTH_FORMAT);
      await this.acquireScopes([...Object.keys(this.config.status.classes), ...(root?.classes ?? [])]);
      this.moveReleasedHealth();
    } catch (error) {
      await pMap(present([...this.scopes.values(), this.health]), ({ lease }) => lease.release());
      throw error;
    }
  }

  async acquireScopes(scopes: ControllerScope[]): Promise<void> {
    const fresh = unique(scopes).filter((scope) => !this.tried.has(scope));
    const acquireOne = async (scope: ControllerScope): Promise<void> => {
      this.tried.add(scope);
      const leased = await this.acquire(statusLeaseName(scope), SCOPE_FORMAT);
      if (leased) this.scopes.set(scope, leased);
    };
    await pMap(fresh, acquireOne, { stopOnError: false }).catch((error: unknown) => {
      throw error instanceof AggregateError ? error.errors[0] : error;
    });
  }

  /** A class that is no longer looked after stays on the list until a run finds that its findings are closed and saved. */
  noteClasses(current: string[]): void {
    const root = this.scopes.get(LBC_SCOPE)?.state;
    const isClear = (name: string): boolean => {
      const { open, closed } = this.scopes.get(name)?.findings.toStored() ?? {};
      return open?.length === 0 && closed?.length === 0;
    };
    if (root) root.classes = unique([...current, ...(root.classes ?? []).filter((name) => !isClear(name))]);
  }

  private acquire<State>(name: string, format: StateFormat<State>): Promise<LeasedState<State> | undefined> {
    const { runId, deadline } = this;
    return LeasedState.acquire(this.platform, { pk: clusterPartition(this.config.arn), name, runId, deadline, format });
  }

  /** The first release kept each controller's history and findings with its scope. */
  private moveReleasedHealth(): void {
    const { health } = this;
    if (!health) return;
    for (const [scope, leased] of this.scopes) {
      const { history, ...state } = leased.state;
      if (!history) continue;
      leased.state = state;
      health.state.controllers[scope] ??= history;
      leased.findings.handOver(health.findings, ({ kind }) => infoOf(kind).alarm === 'SickControllers');
    }
  }
}
