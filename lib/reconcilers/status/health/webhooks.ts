import { powersOf } from '../../../access/rbac.js';
import { scopeOfProfile } from '../../../controllers/discovery/scope.js';
import { profileWithId } from '../../../controllers/profiles/index.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import { isWebhookDown, KubeError } from '../../../kube/errors.js';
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
  const facts = { cluster: config, scope: scopeOfProfile(profile.id) };
  // The API server waits longer for a webhook than a status run waits for the API server.
  if (outcome instanceof KubeError) return [findingOf('webhook-down', { ...facts, error: outcome.message })];
  if (outcome?.result !== 'refused') return [];
  const { reason, webhook } = outcome;
  const isDown = isWebhookDown(reason) && webhook?.endsWith(profile.webhookDomain);
  return isDown ? [findingOf('webhook-down', { ...facts, webhook, error: reason })] : [];
}
