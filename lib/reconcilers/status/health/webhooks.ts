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

/**
 * Makes a dry-run write that goes through LBC's webhooks. Creating a Service is the most direct test, but needs the
 * Role for probes. The fallback is a no-op edit of an Ingress.
 */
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

/**
 * Uses a dry run to check whether LBC's webhooks are down. The webhooks fail closed, so nobody can then create a
 * Service.
 */
export async function checkWebhooks(
  reads: ClusterReads,
  diagnoses: Diagnosis[],
  ingresses: Ingress[],
): Promise<Finding[]> {
  const { installs, config } = reads;
  const webhookDiagnoses = diagnoses.filter(({ controller }) => controller.profile?.webhookDomain);
  const profile = [
    ...webhookDiagnoses.map(({ controller }) => controller.profile),
    ...[...installs.found, ...installs.gone.map(({ install }) => install)].map((one) => profileWithId(one.profile)),
  ].find((one) => one?.webhookDomain);
  if (!profile?.webhookDomain) return [];
  const isSuspect =
    webhookDiagnoses.length === 0 ||
    webhookDiagnoses.some(({ leadership }) => leadership === 'no-leader' || leadership === 'unknown');
  const outcome = await dryRun(
    reads,
    { isSuspect },
    ingresses.filter((ingress) => !isIgnored(ingress) && !ingress.terminatingSince),
  )?.catch((error: unknown) => {
    if (!(error instanceof KubeError) || error.status !== undefined) throw error;
    return error;
  });
  const facts = { cluster: config, scope: scopeOfProfile(profile.id) };
  // Treat a timeout as a hanging webhook: the API server's webhook timeout is longer than our request timeout.
  if (outcome instanceof KubeError) return [findingOf('webhook-down', { ...facts, error: outcome.message })];
  if (outcome?.result !== 'refused') return [];
  const { reason, webhook } = outcome;
  const isDown = isWebhookDown(reason) && webhook?.endsWith(profile.webhookDomain);
  return isDown ? [findingOf('webhook-down', { ...facts, webhook, error: reason })] : [];
}
