import { compact } from 'es-toolkit';
import type { Finding } from '../findings/model.js';
import { stackSubject } from '../findings/model.js';
import { describeDenied } from '../findings/permissions.js';
import { unlessStatus } from '../kube/errors.js';
import { kubectlFor } from '../kube/kubectl.js';
import type { Owner } from '../kube/model.js';
import { finalizersWithout } from '../kube/model.js';
import { whyKeepFinalizer } from '../reconcilers/cleanup/apply/finalizers.js';
import type { Candidate } from '../reconcilers/cleanup/model.js';
import { finalizerOf, terminatingOwnersOf } from '../reconcilers/cleanup/model.js';
import { planBindings } from '../reconcilers/cleanup/plan/bindings.js';
import { deniedActionsIn, OUTSIDE_DETAILS } from '../reconcilers/cleanup/plan/evidence.js';
import { describeBlocker, describeRefusal } from '../reconcilers/cleanup/report/blockers.js';
import { approveCommandFor } from '../reconcilers/cleanup/report/candidates.js';
import { reportCluster } from '../reconcilers/cleanup/report/cluster.js';
import { findingsForBinding, findingsForCandidate } from '../reconcilers/cleanup/report/decisions.js';
import type { Proposal } from '../reconcilers/cleanup/report/proposals.js';
import { bindingProposalOf, proposalOf } from '../reconcilers/cleanup/report/proposals.js';
import type { CleanupPreview } from './preview.js';
import { evaluateEach } from './preview.js';

/** Why a run would fail to remove an object's finalizer, as far as that can be known beforehand. */
async function foreseeRefusal(
  candidate: Candidate,
  object: Owner,
  { context, input }: CleanupPreview,
): Promise<Finding | undefined> {
  const blocker = await whyKeepFinalizer(candidate, object, input.snapshot, context);
  if (blocker && !blocker.transient) return describeBlocker(stackSubject(candidate.id), blocker);
  // Webhooks answer a dry run as they would the real patch. A caller who may not patch just learns less.
  const rest = finalizersWithout(object, finalizerOf(candidate.stack));
  const outcome = context.apiServer && (await unlessStatus(context.apiServer.kube.dryRunFinalizers(object, rest), 403));
  return outcome?.result === 'refused' ? describeRefusal(kubectlFor(input.cluster.config), object, outcome) : undefined;
}

async function otherFindings({ context, input, clock }: CleanupPreview): Promise<Finding[]> {
  const { findings } = await reportCluster(context, input.snapshot, input.state, clock.now());
  return [
    ...planBindings(input, clock.now()).flatMap((binding) => findingsForBinding(binding, input.cluster)),
    ...findings,
  ];
}

/** The proposals that a run would store now, and the findings that it would report. */
export async function planLive(preview: CleanupPreview): Promise<{ proposals: Proposal[]; findings: Finding[] }> {
  const { input, reader, clock } = preview;
  const proposals: Proposal[] = [];
  const findings: Finding[] = [];
  const deniedActions: string[] = [];
  for await (const evaluation of evaluateEach(preview, findings)) {
    const { candidate } = evaluation;
    const proposal = proposalOf(evaluation, input, clock.now());
    const refusals: (Finding | undefined)[] = [];
    for (const object of proposal.step === 'go' ? terminatingOwnersOf(candidate) : [])
      refusals.push(await foreseeRefusal(candidate, object, preview));
    proposals.push({ ...proposal, releases: proposal.releases.filter((_, index) => !refusals[index]) });
    findings.push(...compact(refusals), ...(await findingsForCandidate(evaluation, input, reader, clock.now())));
    deniedActions.push(...deniedActionsIn(evaluation.evidence));
  }
  return {
    proposals: [
      ...proposals,
      ...planBindings(input, clock.now()).map((binding) => bindingProposalOf(binding, input.cluster)),
    ],
    findings: [...findings, ...(await otherFindings(preview)), ...describeDenied(deniedActions, input.cluster.config)],
  };
}

/** The findings of a scan, which has no timers running and no mode to change. */
export async function scanFindings(preview: CleanupPreview): Promise<Finding[]> {
  const { input, reader, clock } = preview;
  const findings: Finding[] = [];
  for await (const evaluation of evaluateEach(preview, findings, OUTSIDE_DETAILS)) {
    const { candidate } = evaluation;
    const isHeld = evaluation.decision.step === 'hold';
    const decision = { ...evaluation.decision, step: isHeld ? 'hold' : 'observe' } as const;
    const next = `With the warden deployed and the cluster added, run: ${approveCommandFor(candidate.id, input.cluster)}`;
    for (const finding of await findingsForCandidate({ ...evaluation, decision }, input, reader, clock.now()))
      findings.push(isHeld ? finding : { ...finding, next });
  }
  return [...findings, ...(await otherFindings(preview))];
}
