import { powersOf } from '../../../access/rbac.js';
import { scopeOfProfile } from '../../../controllers/discovery/scope.js';
import { profileWithId } from '../../../controllers/profiles/index.js';
import type { Finding } from '../../../findings/model.js';
import { isWebhookDown, KubeError } from '../../../kube/errors.js';
import { kubectlFor } from '../../../kube/kubectl.js';
import type { Ingress, WriteResult } from '../../../kube/model.js';
import { isIgnored } from '../../../kube/model.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { Diagnosis } from './model.js';

/** A Service is the plainest case, but creating one takes the Role for probes. Otherwise an edit that changes nothing will do. */
function dryRun(
  { kube, config }: ClusterReads,
  { isSuspect }: { isSuspect: boolean },
  [ingress]: Ingress[],
): Promise<WriteResult> | undefined {
  if (config.probe.every !== 'off') return kube.dryRunService(config.probe.namespace);
  return isSuspect && ingress && powersOf(config).includes('cleanup')
    ? kube.dryRunFinalizers(ingress, ingress.finalizers)
    : undefined;
}

/** Finds out by a dry run whether LBC's webhooks are down. They fail closed, so nobody can then create a Service. */
export async function checkWebhooks(
  reads: ClusterReads,
  diagnoses: Diagnosis[],
  ingresses: Ingress[],
): Promise<Finding[]> {
  const { installs, config } = reads;
  const ofProfile = diagnoses.filter(({ controller }) => controller.profile?.webhookDomain);
  const profile = [
    ...ofProfile.map(({ controller }) => controller.profile),
    ...[...installs.found, ...installs.gone.map(({ install }) => install)].map((one) => profileWithId(one.profile)),
  ].find((one) => one?.webhookDomain);
  if (!profile?.webhookDomain) return [];
  const isSuspect = ofProfile.length === 0 || ofProfile.some(({ leadership }) => leadership === 'no-leader');
  const outcome = await dryRun(
    reads,
    { isSuspect },
    ingresses.filter((ingress) => !isIgnored(ingress) && !ingress.terminatingSince),
  )?.catch((error: unknown) => {
    if (!(error instanceof KubeError)) throw error;
    return error.status === undefined ? error : undefined;
  });
  const about = {
    kind: 'webhook-down',
    subject: { type: 'controller', name: scopeOfProfile(profile.id) },
    next: `Bring its pods back, and check their certificate and that the control plane reaches their port 9443. If it is uninstalled, delete its webhook configurations: ${kubectlFor(config)`get validatingwebhookconfigurations,mutatingwebhookconfigurations`}`,
  } as const;
  // The API server waits longer for a webhook than a status run waits for the API server.
  if (outcome instanceof KubeError) {
    const summary =
      "The API server answers reads and not a dry run, so an admission webhook hangs. It is most likely this controller's.";
    return [{ ...about, summary, evidence: [outcome.message] }];
  }
  if (
    outcome?.result !== 'refused' ||
    !isWebhookDown(outcome.reason) ||
    !outcome.webhook?.endsWith(profile.webhookDomain)
  )
    return [];
  const summary = `Its admission webhook ${outcome.webhook} does not answer and fails closed, so no Service or Ingress can be created anywhere in the cluster.`;
  return [{ ...about, summary, evidence: [`a dry run was refused: ${outcome.reason}`] }];
}
