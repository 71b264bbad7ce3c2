import type { Listener } from '../../aws/model.js';
import type { ClassConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import { stacksWithFinalizerOn } from '../../controllers/lbc.js';
import { unroutedBy } from '../../controllers/lbc-routing.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { classConfigOf } from '../../controllers/scope.js';
import type { Finding } from '../../findings/model.js';
import type { Address, Ingress, Service } from '../../kube/model.js';
import { idOf, namesIn } from '../../kube/model.js';
import { present } from '../../util/collections.js';
import { listSome } from '../../util/text.js';
import type { Albs } from './albs.js';
import type { Drift, IngressTally } from './drift.js';
import { advanceDrift, blankTally, isRepairDue, judgeDrift, REJECTIONS, rejectionOf, tallyPage } from './drift.js';
import { describeConflict, describeHeld, describeNoSource } from './findings.js';
import type { SharedReads } from './observe.js';
import type { AddressSource } from './source.js';
import { classSource, isRight } from './source.js';
import type { DriftRecord, ScopeState } from './state.js';

/** A status to write. */
export interface Repair {
  ingress: Ingress;
  addresses: Address[];
  record: DriftRecord;
}

/** What to do about the addresses of one scope's Ingresses. */
export interface StatusPlan {
  repairs: Repair[];
  /** Drift that the controller still has time to mend. */
  waiting: Ingress[];
  findings: Finding[];
  drift: ScopeState['drift'];
  /** The Ingresses whose address a working controller would have written by now. */
  neglected: string[];
  /** False when the deadline came before every drifting Ingress was judged. */
  complete: boolean;
}

/** The stack to take the address from. An Ingress that is moving between groups has none. */
function stackOf(ingress: Ingress): string | undefined {
  const [stack, second] = stacksWithFinalizerOn(ingress);
  return second ? undefined : stack;
}

/** Takes in one scope's Ingresses page by page, reads what their drift calls for, and plans repairs. It writes nothing. */
export class StatusPlanner {
  /** The Service whose address the class publishes. */
  service?: Service;
  private readonly tally = blankTally();
  private readonly classConfig?: ClassConfig;
  private readonly listeners = new Map<string, Listener[]>();
  private classSource?: AddressSource;
  private albs?: Albs;
  /** The work so far. A scope that hangs here holds up no other. */
  private queue: Promise<void>;

  constructor(
    private readonly shared: SharedReads,
    private readonly scope: ControllerScope,
    private readonly before: ScopeState['drift'],
  ) {
    this.classConfig = classConfigOf(shared.config.status, scope);
    this.queue = this.readSource();
    this.queue.catch(() => {});
  }

  addPage(page: Ingress[]): void {
    const { config, clock } = this.shared;
    this.queue = this.queue.then(async () => {
      if (!this.classConfig) this.albs = await this.shared.albs();
      // One interval early, so that the symptom is on record before cleanup removes it.
      const stuckBefore = this.classConfig
        ? undefined
        : clock.now() - Math.max(0, config.cleanup.stuckAfter - TIMING.status.interval);
      tallyPage(this.tally, page, { sourceOf: (ingress) => this.sourceOf(ingress), records: this.before, stuckBefore });
    });
    this.queue.catch(() => {});
  }

  /** Resolves once every page has been taken in. */
  async tallied(): Promise<IngressTally> {
    await this.queue;
    return this.tally;
  }

  async plan({ leaderless, now }: { leaderless: boolean; now: number }): Promise<StatusPlan> {
    const { classConfig, scope } = this;
    const { drifting, conflicted } = await this.tallied();
    const wait = { repairAfter: this.shared.config.status.repairAfter, leaderless, now };
    const drift = advanceDrift(this.before, drifting, now);
    const recordOf = ({ uid }: Ingress): DriftRecord => drift[uid] ?? {};
    // Whoever was tried longest ago goes first, so that no Ingress starves when runs keep reaching their deadline.
    const due = drifting
      .filter((ingress) => isRepairDue(ingress, recordOf(ingress), wait))
      .sort((a, b) => (recordOf(a).triedAt ?? 0) - (recordOf(b).triedAt ?? 0));
    const waiting = drifting.filter((ingress) => !isRepairDue(ingress, recordOf(ingress), wait));
    const findings = conflicted.map(describeConflict);
    const plan: StatusPlan = { repairs: [], waiting, findings, drift, neglected: [], complete: true };
    await this.judgeEach(due, plan);
    if (classConfig && this.classSource?.addresses.length === 0)
      findings.push(describeNoSource(scope, classConfig, this.service));
    return plan;
  }

  private async judgeEach(due: Ingress[], plan: StatusPlan): Promise<void> {
    const { config, clock } = this.shared;
    // Reading rules is paced. After a third of the run, the rest of the time goes to writing what has been judged.
    const stopAt = clock.now() + TIMING.status.runTime / 3;
    if (due.length > 0) await this.albs?.confirm(present(due.map(stackOf)));
    for (const ingress of due) {
      const record = plan.drift[ingress.uid] ?? {};
      const source = this.sourceOf(ingress);
      if (source && isRight(ingress.statusAddresses, source)) continue;
      if (this.albs && this.listeners.size > 0 && clock.now() > stopAt) {
        plan.complete = false;
        return;
      }
      const { publishers, unrouted } = await this.evidenceOn(ingress, record);
      const { takeOver } = config.status;
      const verdict = judgeDrift({ ingress, record, source, publishers, unrouted, takeOver, now: clock.now() });
      if (verdict.type === 'repair') plan.repairs.push({ ingress, record, addresses: verdict.addresses });
      else if (verdict.type === 'not-routed') record.triedAt = clock.now();
      plan.findings.push(...present([describeHeld(ingress, verdict)]));
      if (verdict.type === 'repair' || verdict.type === 'not-routed') plan.neglected.push(idOf(ingress));
    }
  }

  private async evidenceOn(ingress: Ingress, record: DriftRecord): Promise<Pick<Drift, 'publishers' | 'unrouted'>> {
    const rejections = (await this.shared.warnings(ingress)).filter(({ reason }) => REJECTIONS.includes(reason));
    if (rejections.length > 0 || record.rejection) {
      const events = [...rejections, ...(await this.shared.acceptances(ingress))];
      record.rejection = rejectionOf(ingress, record.rejection, events);
    }
    const publishers =
      namesIn(ingress.statusAddresses).length > 0 ? await this.shared.publishers() : new Map<string, string[]>();
    return { publishers, unrouted: this.albs && (await this.whyUnrouted(this.albs, ingress)) };
  }

  private async whyUnrouted(albs: Albs, ingress: Ingress): Promise<string | undefined> {
    const name = stackOf(ingress);
    if (!name) return `it holds ${stacksWithFinalizerOn(ingress).length} finalizers of the controller, not one`;
    const stack = albs.of(name);
    if (!stack)
      return `stack ${name} has no single ALB with cluster tag ${this.shared.config.clusterTag} in the cluster's VPC`;
    const listeners = this.listeners.get(name) ?? (await albs.listeners(stack));
    this.listeners.set(name, listeners);
    const missing = unroutedBy(listeners, ingress);
    return missing.length > 0 ? `${stack.alb.name} has no rule for ${listSome(missing)}` : undefined;
  }

  private sourceOf(ingress: Ingress): AddressSource | undefined {
    return this.classSource ?? this.albs?.of(stackOf(ingress) ?? '')?.source;
  }

  private async readSource(): Promise<void> {
    if (!this.classConfig) return;
    const { publishService } = this.classConfig;
    this.service = publishService ? await this.shared.kube.service(publishService) : undefined;
    this.classSource = classSource(this.classConfig, this.service);
  }
}
