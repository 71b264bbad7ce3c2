import type { Listener } from '../../aws/model.js';
import type { ClassConfig } from '../../config/model.js';
import { stacksHeldBy } from '../../controllers/lbc.js';
import { unroutedBy } from '../../controllers/lbc-routing.js';
import { classConfigOf, describeScope } from '../../controllers/scope.js';
import type { Finding } from '../../findings/kinds.js';
import type { Address, Ingress, Service } from '../../kube/model.js';
import { idOf, namesIn } from '../../kube/model.js';
import { present } from '../../util/collections.js';
import { TIMING } from '../../util/deadline.js';
import { listSome } from '../../util/text.js';
import { diagnose } from '../health/diagnose.js';
import { advanceWatch, isBrieflyUnread, isExpired } from '../health/history.js';
import type { LeaseReading } from '../health/observe.js';
import { otherClassOf, readLease } from '../health/observe.js';
import type { Albs } from './albs.js';
import type { Drift } from './drift.js';
import { advanceTracks, blankTally, isDue, judgeDrift, REJECTIONS, rejectionOf, tallyPage } from './drift.js';
import { describeConflict, describeHeld, describeNoSource } from './findings.js';
import { distribute, type Shared } from './observe.js';
import { classSource, isRight, type Source } from './source.js';
import type { LaneMemory, Track } from './state.js';

export interface Repair {
  ingress: Ingress;
  addresses: Address[];
  track: Track;
}

export interface LanePlan {
  repairs: Repair[];
  /** Drift that the controller still has time to mend. */
  waiting: Ingress[];
  observations: Finding[];
  memory: LaneMemory;
  /** False when the deadline came before every drifting Ingress was judged. */
  complete: boolean;
  /** The object whose findings stay as they are. */
  unjudged?: string;
}

/** The stack to take the address from. An Ingress that is moving between groups has none. */
function stackOf(ingress: Ingress): string | undefined {
  const [stack, second] = stacksHeldBy(ingress);
  return second ? undefined : stack;
}

/** Observes one scope and feeds the pure planners. It writes nothing. */
class LaneReview {
  private readonly tally = blankTally();
  private readonly classConfig?: ClassConfig;
  private readonly listeners = new Map<string, Listener[]>();
  private service?: Service;
  private classSource?: Source;
  private albs?: Albs;
  /** The work so far. A scope that hangs here holds up no other. */
  private queue: Promise<void>;

  constructor(
    private readonly shared: Shared,
    private readonly scope: string,
    private readonly memory: LaneMemory,
  ) {
    this.classConfig = classConfigOf(shared.config.status, scope);
    this.queue = this.readSource();
    this.queue.catch(() => {});
  }

  take(page: Ingress[]): void {
    const { config, clock } = this.shared;
    this.queue = this.queue.then(async () => {
      if (!this.classConfig) this.albs = await this.shared.albs();
      // One interval early, so that the symptom is on record before cleanup removes it.
      const stuckBefore = this.classConfig
        ? undefined
        : clock.now() - Math.max(0, config.cleanup.stuckAfter - TIMING.status.interval);
      tallyPage(this.tally, page, {
        sourceOf: (ingress) => this.sourceOf(ingress),
        tracks: this.memory.tracks,
        stuckBefore,
      });
    });
    this.queue.catch(() => {});
  }

  async finish(): Promise<LanePlan> {
    const { shared, tally, classConfig, scope } = this;
    const { repairAfter } = shared.config.status;
    await this.queue;
    const reading: LeaseReading =
      classConfig || tally.members > 0 || this.memory.watch.symptom ? await readLease(shared.kube, classConfig) : {};
    const now = shared.clock.now();
    const wait = { repairAfter, leaderless: isExpired(reading.lease, now), now };

    const tracks = advanceTracks(this.memory.tracks, tally.drifting, now);
    const trackOf = ({ uid }: Ingress): Track => tracks[uid] ?? {};
    // Whoever was tried longest ago goes first, so that no Ingress starves when runs keep reaching their deadline.
    const due = tally.drifting
      .filter((ingress) => isDue(ingress, trackOf(ingress), wait))
      .sort((a, b) => (trackOf(a).triedAt ?? 0) - (trackOf(b).triedAt ?? 0));
    const waiting = tally.drifting.filter((ingress) => !isDue(ingress, trackOf(ingress), wait));
    const plan: LanePlan = {
      repairs: [],
      waiting,
      observations: tally.conflicted.map(describeConflict),
      memory: { ...this.memory, tracks },
      complete: true,
    };
    const neglected = await this.judge(due, trackOf, plan);

    if (classConfig && this.classSource?.addresses.length === 0)
      plan.observations.push(describeNoSource(scope, classConfig, this.service));
    const watch = advanceWatch(this.memory.watch, {
      ...tally,
      ...reading,
      neglected: [...neglected, ...tally.stuck],
      now,
    });
    plan.memory.watch = watch;
    if (isBrieflyUnread(watch, now)) return { ...plan, unjudged: describeScope(scope) };
    const otherClass = watch.symptom && (await otherClassOf(shared.kube, shared.config.status, scope, reading.lease));
    plan.observations.push(
      ...diagnose({ scope, config: shared.config.status, watch, reading, service: this.service, otherClass, now }),
    );
    return plan;
  }

  /** Fills in the plan, and returns the Ingresses that a working controller would have mended. */
  private async judge(due: Ingress[], trackOf: (ingress: Ingress) => Track, plan: LanePlan): Promise<string[]> {
    const { config, clock } = this.shared;
    const neglected: string[] = [];
    // Reading rules is paced. After a third of the run, the rest of the time goes to writing what has been judged.
    const stopAt = clock.now() + TIMING.status.runTime / 3;
    if (due.length > 0) await this.albs?.confirm(present(due.map(stackOf)));
    for (const ingress of due) {
      const track = trackOf(ingress);
      const source = this.sourceOf(ingress);
      if (source && isRight(ingress.published, source)) continue;
      if (this.albs && this.listeners.size > 0 && clock.now() > stopAt) {
        plan.complete = false;
        break;
      }
      const { publishers, unrouted } = await this.evidenceOn(ingress, track);
      const verdict = judgeDrift({
        publishers,
        unrouted,
        ingress,
        track,
        source,
        takeOver: config.status.takeOver,
        now: clock.now(),
      });
      if (verdict.type === 'repair') plan.repairs.push({ ingress, track, addresses: verdict.addresses });
      else if (verdict.type === 'not-routed') track.triedAt = clock.now();
      plan.observations.push(...present([describeHeld(ingress, verdict)]));
      if (verdict.type === 'repair' || verdict.type === 'not-routed') neglected.push(idOf(ingress));
    }
    return neglected;
  }

  private async evidenceOn(ingress: Ingress, track: Track): Promise<Pick<Drift, 'publishers' | 'unrouted'>> {
    const rejections = (await this.shared.warnings(ingress)).filter(({ reason }) => REJECTIONS.includes(reason));
    if (rejections.length > 0 || track.rejection) {
      track.rejection = rejectionOf(ingress, track.rejection, [
        ...rejections,
        ...(await this.shared.acceptances(ingress)),
      ]);
    }
    const publishers =
      namesIn(ingress.published).length > 0 ? await this.shared.publishers() : new Map<string, string[]>();
    return { publishers, unrouted: this.albs && (await this.whyUnrouted(this.albs, ingress)) };
  }

  private async whyUnrouted(albs: Albs, ingress: Ingress): Promise<string | undefined> {
    const name = stackOf(ingress);
    if (!name) return `it holds ${stacksHeldBy(ingress).length} finalizers of the controller, not one`;
    const stack = albs.of(name);
    if (!stack)
      return `stack ${name} has no single ALB with cluster tag ${this.shared.config.clusterTag} in the cluster's VPC`;
    const listeners = this.listeners.get(name) ?? (await albs.listeners(stack));
    this.listeners.set(name, listeners);
    const missing = unroutedBy(listeners, ingress);
    return missing.length > 0 ? `${stack.alb.name} has no rule for ${listSome(missing)}` : undefined;
  }

  private sourceOf(ingress: Ingress): Source | undefined {
    return this.classSource ?? this.albs?.of(stackOf(ingress) ?? '')?.source;
  }

  private async readSource(): Promise<void> {
    if (!this.classConfig) return;
    const { publishService } = this.classConfig;
    this.service = publishService ? await this.shared.kube.service(publishService) : undefined;
    this.classSource = classSource(this.classConfig, this.service);
  }
}

/** Plans the given lanes from one listing. Each plan settles by itself; a failed listing throws for them all. */
export async function reviewLanes(
  shared: Shared,
  memories: Map<string, LaneMemory>,
): Promise<Map<string, () => Promise<LanePlan>>> {
  const reviews = new Map([...memories].map(([scope, memory]) => [scope, new LaneReview(shared, scope, memory)]));
  await distribute(shared, (scope, page) => reviews.get(scope)?.take(page));
  return new Map([...reviews].map(([scope, review]) => [scope, () => review.finish()]));
}
