import type { Approval } from '../../../store/approvals.js';
import type { Clock } from '../../../util/time.js';
import type { Case, ClusterObjects } from '../model.js';
import type { Site } from '../observe/cluster.js';
import { glance } from '../observe/inventory.js';
import type { Survey } from '../observe/snapshot.js';
import { survey } from '../observe/snapshot.js';
import type { Inspection } from '../observe/stack-details.js';
import { Inspector, isProtected } from '../observe/stack-details.js';
import { awaitsRelease, isOverdue } from '../ownership/bindings.js';
import { toCases } from '../ownership/classify.js';
import type { CleanupMemory } from '../state.js';
import { advanceMemory, isIdle } from '../state.js';
import type { Decision } from './decide.js';
import { decide, waitFor } from './decide.js';

export interface Judgement {
  subject: Case;
  inspection: Inspection;
  decision: Decision;
}

export const needsDecision = ({ situation }: Case): boolean => !['live', 'managed', 'unknown'].includes(situation);

/** Observes a site and feeds the pure planner, one case at a time. It writes nothing. */
export class Review {
  private readonly inspector: Inspector;

  private constructor(
    readonly site: Site,
    readonly survey: Survey,
    readonly memory: CleanupMemory,
    readonly approvals: Map<string, Approval>,
    private readonly clock: Clock,
  ) {
    this.inspector = new Inspector(site.cloud, survey.inventory, site.vpcId, clock);
  }

  /** With `thrifty`, ELB is asked only if the tagging API or the last run suggests that there is something to do. */
  static async start(
    site: Site,
    before: CleanupMemory,
    approvals: Map<string, Approval>,
    clock: Clock,
    options: { thrifty: boolean },
  ): Promise<Review> {
    const glanced =
      options.thrifty && approvals.size === 0 && isIdle(before) ? await survey(site, before, glance) : undefined;
    const found =
      glanced && isQuiet(glanced, site, clock.now())
        ? { ...glanced, cases: glanced.cases.filter((subject) => !needsDecision(subject)) }
        : await survey(site, before);
    return new Review(site, found, advanceMemory(before, found.cases, site.incarnation, clock.now()), approvals, clock);
  }

  /** The cases to decide. Whatever was inspected longest ago goes first, so that short runs still reach them all. */
  get agenda(): Case[] {
    const { inspectedAt } = this.memory;
    const rank = ({ id }: Case): number =>
      this.approvals.has(id) && !(id in this.memory.deletions) ? -1 : (inspectedAt[id] ?? 0);
    return this.survey.cases.filter(needsDecision).sort((a, b) => rank(a) - rank(b));
  }

  async judge(subject: Case): Promise<Judgement> {
    // Noted first, so that a stack that cannot be inspected goes to the back of the next run's agenda.
    this.memory.inspectedAt[subject.id] = this.clock.now();
    const inspection = await this.inspector.inspect(subject);
    if ([...inspection.attributes.values()].some(isProtected))
      this.memory.unprotected = this.memory.unprotected.filter((id) => id !== subject.id);
    return this.decide(subject, inspection, this.survey.objects);
  }

  /** Judges a case again on a fresh read of the cluster. Nothing means that it is no longer the same case. */
  rejudge({ subject, inspection }: Judgement, objects: ClusterObjects): Judgement | undefined {
    const again = toCases([subject.stack], objects, [], !this.site.kube).find(({ id }) => id === subject.id);
    return again?.situation === subject.situation ? this.decide(again, inspection, objects) : undefined;
  }

  private decide(subject: Case, inspection: Inspection, { bindings }: ClusterObjects): Judgement {
    const { site, memory } = this;
    const { id } = subject;
    const decision = decide({
      subject,
      inspection,
      bindings,
      config: site.config.cleanup,
      breakerHeld: subject.situation !== 'cluster-gone' && memory.breakerHeld.includes(id),
      incarnation: site.incarnation,
      sighting: memory.sightings[id],
      deletion: memory.deletions[id],
      approval: this.approvals.get(id),
      othersRemain: this.survey.stacks.some(({ kind }) => kind.lifetime === undefined),
      tagShared: site.sharedWith.length > 0,
      now: this.clock.now(),
    });
    return { subject, inspection, decision };
  }
}

/** A deletion that the controller still has time for is everyday life, and needs no closer look. */
function isQuiet({ cases, objects }: Survey, { config }: Site, now: number): boolean {
  const isYoung = (subject: Case): boolean =>
    subject.terminating.length > 0 && waitFor({ subject, config: config.cleanup, now }) !== undefined;
  const stuckBinding = objects.bindings.some((binding) => awaitsRelease(binding) && isOverdue(binding, config, now));
  return !stuckBinding && cases.filter(needsDecision).every(isYoung);
}
