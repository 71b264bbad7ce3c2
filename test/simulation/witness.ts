import { idOfStack, namesakeOf } from './keys.js';

const LONGEST_GAP = 15 * 60_000;
/** The most that two runs' clocks differ by. */
export const SKEW = 10_000;

/** Follows the warden's calls, to know when each run had to look and what was there to be seen. */
export class Witness {
  /** The last run to be granted each lease. */
  holders = new Map();
  /** For each resource in the journal: the run and the step of its latest entry. */
  journalled = new Map();
  journalledStacks = new Set();
  /** The earliest time from which a grace may count: for each key, and for all. */
  graceFrom = new Map();
  allGraceFrom = 0;
  /** For each key that the breaker has held: the step since which it was abandoned then. */
  breakerHeld = new Map();

  /** For each key that a run has stored as claimed by the neighbour: the steps since which that stood unchanged. */
  claimStored = new Map();
  /** The rules that the journal has a backup of. */
  savedRules = new Set();

  constructor(world, history) {
    Object.assign(this, { world, history });
  }

  before({ run, name, args: [subject] }) {
    const { world, history } = this;
    history.step++;
    run.firstStep ??= history.step;
    run.startedAt ??= world.kernel.now();
    if (name === 'list') this.noteLook(run, subject);
    if (name === 'gateways') this.noteLook(run, 'Gateway');
    if (name === 'cluster' && subject === 'prod' && !world.cluster)
      for (const kind of ['Ingress', 'Service', 'Gateway']) this.noteLook(run, kind);
    if (name === 'query' && subject === 'pauses') run.pausesReadAt = history.step;
    if (name === 'targetGroups') run.sawTargetGroups = [...world.resources.values()].filter(({ port }) => port);
    if (name === 'list' && subject === 'Service') run.sawServices = world.list('Service');
    if (name === 'listeners' || name === 'attributes') this.noteEvidenceRead(run, world.resources.get(subject.id)?.key);
    if (name === 'interfacesUsing') run.sawUnused = world.isHeldByInterfaces(subject) ? undefined : subject;
  }

  /** Evidence is read once a run, so a guard is held to the truth of the first read. */
  noteEvidenceRead(run, key) {
    run.evidenceReadAt ??= new Map();
    if (!run.evidenceReadAt.has(key))
      run.evidenceReadAt.set(key, {
        step: this.history.step,
        time: this.world.kernel.now(),
        bursts: this.world.balancerOf(key)?.bursts,
      });
  }

  noteLook(run, kind) {
    const look = { step: this.history.step, stacks: this.history.stacks };
    run.looks ??= {};
    run.looks[kind] = { first: run.looks[kind]?.first ?? look, last: look };
  }

  /** How a stack stood when a run first or last listed its kind of owner. */
  seenBy(run, key, when) {
    const look = run.looks?.[namesakeOf(key).split(' ')[0]]?.[when];
    const stack = look?.stacks.find((entry) => entry.key === key);
    return stack && { ...stack, step: look.step };
  }

  noteJournal(run, { event, resources, subject, decidedBy, backup }) {
    for (const { revokedRules = [] } of backup?.resources ?? [])
      for (const { rule } of revokedRules) this.savedRules.add(JSON.stringify(rule));
    if (event !== 'deleting') return;
    this.journalledStacks.add(subject.name);
    run.journalledAt = this.history.step;
    for (const id of resources)
      this.journalled.set(id, { run, step: this.history.step, stack: subject.name, decidedBy });
  }

  /** A snapshot counts from when it is stored. A claim, another cluster or a long gap must then restart the grace. */
  noteState(run, { snapshotAt, candidates }) {
    const { world, history, lastSnapshot } = this;
    for (const { key } of history.stacks.filter((stack) => candidates[idOfStack(stack.key)]?.claimedBy)) {
      const { usedByGreen, unclaimed } = history.since.get(key);
      if (Math.max(usedByGreen, unclaimed) < run.firstStep) this.claimStored.set(key, { usedByGreen, unclaimed });
    }
    for (const { orphanTimer } of Object.values(candidates).filter(({ isHeldByBreaker }) => isHeldByBreaker)) {
      const key = world.resources.get(orphanTimer?.resources[0])?.key;
      const abandoned = history.since.get(key)?.abandoned;
      if (abandoned < run.firstStep) this.breakerHeld.set(key, abandoned);
    }
    if (snapshotAt === lastSnapshot?.at) return;
    if (lastSnapshot?.cluster !== run.connectedTo || snapshotAt - lastSnapshot?.at > LONGEST_GAP)
      this.allGraceFrom = run.startedAt;
    for (const { key } of history.stacks) {
      const seen = this.seenBy(run, key, 'first');
      if (seen && seen.objectors.length + seen.terminating.length > 0) this.graceFrom.set(key, run.startedAt);
    }
    this.lastSnapshot = { at: snapshotAt, cluster: run.connectedTo };
  }
}
