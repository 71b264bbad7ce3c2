import { compact } from 'es-toolkit';
import { powersOf } from '../../../access/rbac.js';
import { TIMING } from '../../../config/timing.js';
import { scopeOfProfile } from '../../../controllers/discovery/scope.js';
import { profileWithId } from '../../../controllers/profiles/index.js';
import { stacksWithFinalizerOn } from '../../../controllers/profiles/lbc/objects.js';
import { annotationsFor } from '../../../controllers/profiles/probes.js';
import type { Profile } from '../../../controllers/profiles/profile.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { findingOf } from '../../../findings/catalogue/index.js';
import type { WriteResult } from '../../../kube/clients.js';
import { isWebhookDown } from '../../../kube/errors.js';
import { tryRead } from '../../../kube/failed-calls.js';
import type { Ingress } from '../../../kube/model.js';
import { CLASS_ANNOTATION, isIgnored } from '../../../kube/model.js';
import { PROBE_PREFIX, SENT_ANNOTATION } from '../../../kube/probe-model.js';
import { iso, MINUTE, SECOND } from '../../../util/time.js';
import type { StatusReads } from '../addresses/observe.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { Diagnosis } from './model.js';

const CHECK_EVERY = 5 * MINUTE - TIMING.status.interval / 2;

/**
 * The API server gives up on a webhook after 10 s by default, and only its answer then says which webhook that was. This
 * leaves time for a slow webhook that fails open, and then for a hanging one.
 */
const WEBHOOK_TIMEOUT = 25 * SECOND;

/** No controller serves this class, and naming one keeps the API server from adding the default class. */
const NO_CLASS = 'ingress-warden-none';

/**
 * Starts the dry runs that the grant allows, each of which goes through the admission webhooks. With the Role for
 * probes, they create a Service and an Ingress, since a chart can leave either webhook out. Otherwise one edits an
 * Ingress without changing it.
 */
function dryRuns({ kube, config, clock }: ClusterReads, ingresses: Ingress[]): Promise<WriteResult>[] {
  const options = { timeout: WEBHOOK_TIMEOUT };
  const { every, namespace } = config.probe;
  if (every !== 'off') {
    const annotations = { ...annotationsFor({}), [CLASS_ANNOTATION]: NO_CLASS, [SENT_ANNOTATION]: iso(clock.now()) };
    const probe = { kind: 'Ingress', namespace, name: `${PROBE_PREFIX}dry-run`, annotations } as const;
    return [kube.dryRunService(namespace, options), kube.dryRunProbe(probe, options)];
  }
  const editable = ingresses.filter((ingress) => !isIgnored(ingress) && !ingress.terminatingSince);
  // A webhook may select namespaces, and then it most likely selects those of its own controller's Ingresses.
  const ingress = editable.find((one) => stacksWithFinalizerOn(one).length > 0) ?? editable[0];
  return ingress && powersOf(config).includes('cleanup')
    ? [kube.dryRunFinalizers(ingress, ingress.finalizers, options)]
    : [];
}

/** Returns the profile of a controller in this cluster whose webhooks fail closed. Its workload may be gone. */
const profileWithWebhooks = ({ installs }: ClusterReads, diagnoses: Diagnosis[]): Profile | undefined =>
  [
    ...diagnoses.map(({ controller }) => controller.profile),
    ...[...installs.found, ...installs.gone.map(({ install }) => install)].map((one) => profileWithId(one.profile)),
  ].find((profile) => profile?.webhookDomain);

export interface WebhookCheck {
  findings: Finding[];
  /** False when no dry run was due, or one got no answer. */
  isComplete: boolean;
  /** When the webhooks last answered. Not set while they are in doubt, so that the next run asks again. */
  answeredAt?: number;
}

/**
 * Uses dry runs to check whether LBC's webhooks are down, every five minutes and in every run while LBC is in doubt.
 * The webhooks fail closed, so nobody can then save an Ingress. A dry run that times out names no webhook, and so is
 * blamed on nobody.
 */
export async function checkWebhooks(
  { clusterReads: reads, all: ingresses }: StatusReads,
  diagnoses: Diagnosis[],
  answeredAt: number | undefined,
): Promise<WebhookCheck> {
  const profile = profileWithWebhooks(reads, diagnoses);
  if (!profile?.webhookDomain) return { findings: [], isComplete: true };
  const own = diagnoses.filter(({ controller }) => controller.profile?.webhookDomain);
  const isInDoubt = own.length === 0 || own.some(({ leadership }) => ['no-leader', 'unknown'].includes(leadership));
  const now = reads.clock.now();
  if (!isInDoubt && now - (answeredAt ?? 0) < CHECK_EVERY) return { findings: [], isComplete: false, answeredAt };

  const outcomes = await Promise.all(dryRuns(reads, ingresses).map(tryRead));
  reads.failedCalls.all.push(...compact(outcomes.map(({ unread }) => unread)));
  const { webhookDomain } = profile;
  const [refusal] = outcomes.flatMap(({ value }) =>
    value?.result === 'refused' && isWebhookDown(value.reason) && value.webhook?.endsWith(webhookDomain)
      ? [{ webhook: value.webhook, error: value.reason }]
      : [],
  );
  if (refusal) {
    const finding = findingOf('webhook-down', { cluster: reads.config, scope: scopeOfProfile(profile.id), ...refusal });
    return { findings: [finding], isComplete: true };
  }
  // Another webhook that is down, or a conflict, can end a request before it reaches the controller's.
  const isComplete = outcomes.every(
    ({ value }) => value && value.result !== 'changed' && !(value.result === 'refused' && isWebhookDown(value.reason)),
  );
  return { findings: [], isComplete, answeredAt: isComplete ? now : undefined };
}
