import { withAccess } from '../../lib/operator/clusters/access.js';
import { isKeptByTag, needsDecision, terminatingOwnersOf } from '../../lib/reconcilers/cleanup/model.js';
import { COSTLY_DETAILS } from '../../lib/reconcilers/cleanup/plan/evidence.js';
import { dryRunCleanup, reconcileCleanup } from '../../lib/reconcilers/cleanup/reconciler.js';
import { approvalFor } from '../../lib/reconcilers/cleanup/report/proposals.js';
import { SUMMARY_DETAILS } from '../../lib/reconcilers/cleanup/report/stack-summary.js';
import { jobsOf } from '../../lib/runtime/jobs.js';
import { deleteApproval, putApproval } from '../../lib/store/approvals.js';
import { putPause } from '../../lib/store/pauses.js';
import { NO_FAULTS } from './warden.js';

/** A person at the command line. They look and say yes in one instant, and take no lease for that. */
export function operatorOf(warden, history, random) {
  const { world } = warden;
  function currentJob() {
    const [job] = jobsOf(warden.fleet, []);
    // A command lists a fleet's clusters afresh.
    return { ...job, config: { ...job.config, incarnation: undefined }, origin: 'operator' };
  }
  const { arn } = currentJob().config;

  /** A fleet does not answer for a successor that came and went between two of its listings. */
  const isForgotten = () =>
    !world.cluster && warden.fleet !== warden.parameters && world.table.query('records', 'record#arn:').length === 0;

  /** Each candidate that `choose` picks: its proposal, the approval of it, and what was there to be seen. */
  async function look(choose) {
    if (isForgotten()) return [];
    const [platform, job] = [warden.platform(NO_FAULTS), currentJob()];
    const options = {
      select: (all) => choose(all.filter((candidate) => needsDecision(candidate) && !isKeptByTag(candidate))),
      details: ({ type }) => (type === 'stack' ? COSTLY_DETAILS : SUMMARY_DETAILS),
    };
    const dryRun = await withAccess(platform, job.config, (access) => dryRunCleanup(platform, job, access, options));
    const at = world.kernel.now();
    return dryRun.evaluations.map(({ candidate }) => {
      const proposal = dryRun.proposals.find(({ id }) => id === candidate.id);
      const approval = approvalFor(proposal, { by: 'the operator', at });
      const releases = terminatingOwnersOf(candidate).map(({ uid }) => uid);
      const shown = history.shown(candidate.id, candidate.type === 'member' ? [] : approval.resources, releases);
      return { proposal, approval, shown };
    });
  }

  /** As `ingress-warden approve` does. */
  async function approveSome(choose) {
    for (const { proposal, approval, shown } of await look(choose)) {
      if (proposal.approved || proposal.explanation.guards.some(({ holds, liftable }) => holds && !liftable)) continue;
      world.table.write(putApproval(arn, approval));
      history.approvals.push(shown);
    }
  }

  /** A sweep's runs, in a process that is killed at one of its calls, or after its last run. */
  async function runSweep(consent, shown) {
    const job = currentJob();
    const config = { ...job.config, cleanup: { ...job.config.cleanup, mode: 'observe' } };
    let callsLeft = random.pick([random.below(80), random.below(200), 1000]);
    const { faults } = warden;
    const dying = {
      ...faults,
      around: (call, perform) => (callsLeft-- > 0 ? warden.faults.around(call, perform) : new Promise(() => {})),
    };
    for (let runs = 1 + random.below(3); runs > 0; runs--) {
      await reconcileCleanup(warden.platform(dying, shown), { ...job, config, consent });
      await world.kernel.sleep(15_000);
    }
  }

  return {
    isForgotten,
    approveOne: () => approveSome((candidates) => [random.pick(candidates) ?? []].flat()),
    approveAll: () => approveSome((candidates) => candidates),
    /** Says yes to everything, even what the command would not offer, so that the runs alone must keep what is in use. */
    async sweep() {
      const seen = await look((candidates) => candidates);
      const shown = seen.map((entry) => entry.shown);
      history.sweeps.push(shown);
      const stacks = new Map(seen.map(({ approval }) => [approval.candidate, approval]));
      runSweep({ stacks, bindings: [] }, shown).catch(() => {});
    },
    /** Ends the pause if there is one, and otherwise begins one. */
    togglePause() {
      const now = { step: history.step, time: world.kernel.now() };
      if (this.isPaused()) history.pauses.at(-1).end = now;
      else history.pauses.push({ start: now });
      const { start, end } = history.pauses.at(-1);
      world.table.write(
        putPause({ key: 'fleet', by: 'the operator', reason: 'a test', at: start.time, until: end?.time }),
      );
    },
    isPaused: () => history.pauses.some(({ end }) => !end),
    withdrawOne() {
      const { name } = random.pick(history.approvals) ?? {};
      if (!name) return;
      world.table.write([deleteApproval(arn, name)]);
      history.withdraw(name);
    },
  };
}
