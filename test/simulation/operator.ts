import { withAccess } from '../../lib/cli/lookup.js';
import { terminatingOwnersOf } from '../../lib/reconcilers/cleanup/model.js';
import { approvalOf } from '../../lib/reconcilers/cleanup/plan/approvals.js';
import { candidatesInOrder } from '../../lib/reconcilers/cleanup/plan/planner.js';
import { evaluate, previewCleanup } from '../../lib/reconcilers/cleanup/preview.js';
import { jobsOf } from '../../lib/runtime/jobs.js';
import { deleteApproval, putApproval } from '../../lib/store/approvals.js';
import { NO_FAULTS } from './warden.js';

/** A person at the command line, who takes no lease. Each act happens in one instant. */
export function operatorOf(warden, history, random) {
  const { world } = warden;
  const [job] = jobsOf(warden.fleet, []);
  const { arn } = job.config;

  /** As `ingress-warden approve` does, for those that `choose` picks from the candidates. */
  async function approveSome(choose) {
    const platform = warden.platform(NO_FAULTS);
    const preview = await withAccess(platform, job.config, (access) => previewCleanup(job, access, platform));
    for (const { candidate, decision } of await evaluate(preview, choose(candidatesInOrder(preview.input)))) {
      if (decision.approved || decision.holds.some(({ overridable }) => !overridable)) continue;
      const given = { by: 'the operator', at: world.kernel.now(), incarnation: preview.input.cluster.incarnation };
      const approval = approvalOf(candidate, decision.holds, given);
      world.table.write(putApproval(arn, approval));
      const releases = terminatingOwnersOf(candidate).map(({ uid }) => uid);
      history.approve(candidate.id, candidate.type === 'member' ? [] : approval.resources, releases);
    }
  }

  return {
    approveOne: () => approveSome((cases) => [random.pick(cases) ?? []].flat()),
    approveAll: () => approveSome((cases) => cases),
    withdrawOne() {
      const { name } = random.pick(history.approvals) ?? {};
      if (!name) return;
      world.table.write([deleteApproval(arn, name)]);
      history.withdraw(name);
    },
  };
}
