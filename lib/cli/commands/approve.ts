import type { Binding } from '../../kube/model.js';
import { idOf } from '../../kube/model.js';
import type { Candidate } from '../../reconcilers/cleanup/model.js';
import { needsDecision, situationOf } from '../../reconcilers/cleanup/model.js';
import type { Snapshot } from '../../reconcilers/cleanup/observe/snapshot.js';
import { bindingIdOf } from '../../reconcilers/cleanup/ownership/bindings.js';
import { bindingApprovalOf } from '../../reconcilers/cleanup/plan/approvals.js';
import { heldBindings } from '../../reconcilers/cleanup/plan/bindings.js';
import type { PlanInput } from '../../reconcilers/cleanup/plan/model.js';
import { evaluate } from '../../reconcilers/cleanup/preview.js';
import type { Job } from '../../reconcilers/platform.js';
import { deleteApproval, putApproval, readApprovals } from '../../store/approvals.js';
import type { Table } from '../../store/table.js';
import { present } from '../../util/collections.js';
import { count, listSome } from '../../util/text.js';
import type { CommandDefinition, CommandResult } from '../command.js';
import { REQUIRED_CLUSTER_FLAG, VPC_FLAG, YES_FLAG } from '../command.js';
import { findCandidates, noSuchStack, withCleanupPreview } from '../lookup.js';
import {
  approvalsOf,
  firmHoldsOn,
  heldBindingLines,
  proposalLines,
  requireOwnClusterTag,
  summariesOf,
} from '../proposal.js';
import { describeNextRun, operatorJobFor } from '../select.js';
import { CliError, confirm, progress, WRONG_CALL } from '../terminal.js';

interface Flags {
  cluster: string;
  yes?: boolean;
  withdraw?: boolean;
  vpc?: string;
}

/** Needs only the table, so it works when the cluster cannot be reached. */
async function withdraw(table: Table, { config }: Job, names: string[]): Promise<CommandResult> {
  const approvals = [...(await readApprovals(table, config.arn)).values()];
  const withdrawn = names.flatMap((name) => {
    const found = approvals.filter(
      ({ stack, resources }) =>
        stack === name || stack.endsWith(`:${name}`) || stack.endsWith(`#${name}`) || resources.includes(name),
    );
    if (found.length === 0)
      throw new CliError(
        `There is no approval for "${name}"; those on file are: ${listSome(approvals.map(({ stack }) => stack)) || 'none'}.`,
        WRONG_CALL,
      );
    return found.map(({ stack }) => stack);
  });
  for (const stack of withdrawn) await table.write([deleteApproval(config.arn, stack)]);
  return { json: { withdrawn }, lines: withdrawn.map((stack) => `Withdrew the approval of ${stack}.`) };
}

function candidateNamed(name: string, snapshot: Snapshot): Candidate {
  const found = findCandidates(snapshot, name);
  const [candidate] = found;
  if (!candidate) throw noSuchStack(name);
  if (found.length > 1)
    throw new CliError(`"${name}" could mean ${listSome(found.map(({ id }) => id))}; name one of these.`, WRONG_CALL);
  if (!needsDecision(candidate))
    throw new CliError(
      `${candidate.id} is ${situationOf(candidate)}, so it cannot be approved; for the reason, run: ingress-warden explain`,
    );
  return candidate;
}

/** A stack goes by namespace/name too, and comes first. */
function bindingNamed(name: string, input: PlanInput): Binding | undefined {
  const isStack = findCandidates(input.snapshot, name).some(needsDecision);
  return heldBindings(input).find((binding) => bindingIdOf(binding) === name || (idOf(binding) === name && !isStack));
}

export const approve: CommandDefinition<Flags> = {
  usage: 'approve <stack...>',
  description: 'Let stacks go that a guard, a wait or observe mode holds.',
  examples: ['approve ingress:shop/web --cluster prod', 'approve ingress:shop/web --cluster prod --withdraw'],
  flags: {
    cluster: REQUIRED_CLUSTER_FLAG,
    yes: YES_FLAG,
    withdraw: { usage: '--withdraw', description: 'take the approvals back' },
    vpc: VPC_FLAG,
  },
  async run({ flags, args, openWarden }) {
    const warden = await openWarden();
    const { table, clock } = warden.platform;
    const job = operatorJobFor(flags, warden);
    if (flags.withdraw) return withdraw(table, job, args);
    if (job.config.cleanup.mode === 'off')
      throw new CliError(
        'Cleanup is off for this cluster, so an approval would do nothing; set cleanup.mode to observe.',
      );

    return withCleanupPreview(warden.platform, job, async (preview) => {
      const { input } = preview;
      requireOwnClusterTag(input.cluster);
      const bindings = present(args.map((name) => bindingNamed(name, input)));
      const evaluations = await evaluate(
        preview,
        args.filter((name) => !bindingNamed(name, input)).map((name) => candidateNamed(name, input.snapshot)),
      );
      for (const evaluation of evaluations) {
        const [reason] = firmHoldsOn(evaluation);
        if (reason)
          throw new CliError(
            `No approval overrides what holds ${evaluation.candidate.id} (${reason}); remove that first.`,
          );
      }
      progress(
        ...evaluations.flatMap((evaluation) => proposalLines(evaluation, input, clock.now())),
        ...bindings.flatMap(heldBindingLines),
      );
      const also = bindings.length > 0 ? ` and ${count(bindings.length, 'binding')}` : '';
      await confirm(
        `Approve ${count(evaluations.length, 'stack')}${also}? A deleted load balancer's DNS name never comes back.`,
        flags,
      );
      const given = { by: warden.arn, at: clock.now(), incarnation: input.cluster.incarnation };
      const approvals = [
        ...approvalsOf(warden, input.cluster, evaluations),
        ...bindings.map((binding) => bindingApprovalOf(binding, given)),
      ];
      for (const approval of approvals) await table.write(putApproval(job.config.arn, approval));
      return {
        json: { approvals, stacks: summariesOf(evaluations, clock.now()) },
        lines: [
          ...approvals.map(({ stack }) => `Approved ${stack} for one day.`),
          describeNextRun(input.cluster, warden.fleet),
        ],
      };
    });
  },
};
