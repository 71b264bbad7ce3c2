import { previewCleanup, withAccess } from '../../lib/cli/preview.js';
import { approve } from '../../lib/reconcilers/cleanup/plan/approvals.js';
import { jobsOf } from '../../lib/runtime/jobs.js';
import { deleteApproval, putApproval } from '../../lib/store/approvals.js';
import { NO_FAULTS } from './warden.js';

/** A person at the command line, who takes no lease. Each act happens in one instant. */
export function operatorOf(warden, history, random) {
  const { world } = warden;
  const [job] = jobsOf(warden.fleet, []);
  const { arn } = job.config;

  /** As `ingress-warden approve` does, for those that `choose` picks from the cases in question. */
  async function approveSome(choose) {
    const platform = warden.platform(NO_FAULTS);
    const review = await withAccess(platform, job.config, (access) =>
      previewCleanup(platform, job, access, platform.table),
    );
    for (const entry of choose(review.agenda, review.approvals)) {
      const { subject, decision } = await review.judge(entry);
      if (decision.approved || decision.holds.some(({ overridable }) => !overridable)) continue;
      const given = { by: 'the operator', at: world.kernel.now(), incarnation: review.site.incarnation };
      const approval = approve(subject, decision.holds, given);
      world.table.write(putApproval(arn, approval));
      const releases = subject.terminating.map(({ uid }) => uid);
      history.approve(subject.id, subject.situation === 'leaving' ? [] : approval.resources, releases);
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
