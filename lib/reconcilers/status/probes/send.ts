import { omit } from 'es-toolkit';
import { LBC_FINALIZERS } from '../../../controllers/profiles/lbc/objects.js';
import type { ProbeSpec } from '../../../controllers/profiles/probes.js';
import { DUMMY_ADDRESS } from '../../../controllers/profiles/probes.js';
import type { KubeReader, KubeWriter, ProbeResult, WriteResult } from '../../../kube/clients.js';
import type { Probe } from '../../../kube/model.js';
import type { ProbeManifest } from '../../../kube/probe-model.js';
import { SENT_ANNOTATION } from '../../../kube/probe-model.js';
import { hasDestinationOf } from './target.js';

/** Only LBC's deep probe gets a finalizer, and a broken LBC would never remove it. */
const withoutLbcFinalizers = ({ finalizers }: Probe): string[] =>
  finalizers.filter((name) => !LBC_FINALIZERS.includes(name));

/** Removes a probe, even if its controller is down. The next run retries a removal that did not finish. */
export async function removeProbe(writer: KubeWriter, probe: Probe): Promise<WriteResult> {
  const outcome: ProbeResult =
    probe.terminatingSince === undefined ? await writer.deleteProbe(probe) : { result: 'done', probe };
  const { probe: held } = outcome;
  return held && withoutLbcFinalizers(held).length < held.finalizers.length
    ? writer.setFinalizers(held, withoutLbcFinalizers(held))
    : outcome;
}

/**
 * Creates or updates a probe. Order matters: a dummy address is written before the probe is edited, but a status is
 * emptied after the edit, or the old route could fill it again.
 */
async function createOrUpdate(
  { kube, writer }: { kube: KubeReader; writer: KubeWriter },
  spec: ProbeSpec,
  manifest: ProbeManifest,
  existing?: Probe,
): Promise<WriteResult> {
  // A light probe must not change its route, which would reload the proxy.
  const wanted =
    existing?.kind === 'Ingress' && spec.route === 'fixed'
      ? { ...manifest, path: existing.routes[0]?.path ?? manifest.path }
      : manifest;
  let outcome: ProbeResult = existing ? { result: 'done', probe: existing } : await kube.dryRunProbe(wanted);
  const then = async (write: (probe: Probe) => Promise<ProbeResult>): Promise<void> => {
    if (outcome.result === 'done' && outcome.probe) outcome = await write(outcome.probe);
  };
  // A `dummy-removed` probe is triggered by an edit, so create it without the annotation that the edit sets.
  const first =
    spec.answer === 'dummy-removed' ? { ...wanted, annotations: omit(wanted.annotations, [SENT_ANNOTATION]) } : wanted;
  if (!existing && outcome.result === 'done') outcome = await writer.createProbe(first);
  if (spec.answer === 'dummy-removed') {
    await then((probe) => writer.setProbeStatus(probe, [DUMMY_ADDRESS]));
    await then((probe) => writer.updateProbe(probe, wanted));
  } else if (existing) {
    await then((probe) => writer.updateProbe(probe, wanted));
    // If the status was empty when listed, any address in it now is a late answer and must stay.
    if (existing.statusAddresses.length > 0) await then((probe) => writer.setProbeStatus(probe, []));
  }
  return outcome;
}

/** Sends a probe. A kept probe that has another class or Gateway, or whose edit admission refuses, is removed and made again. */
export async function sendProbe(
  clients: { kube: KubeReader; writer: KubeWriter },
  spec: ProbeSpec,
  manifest: ProbeManifest,
  existing?: Probe,
): Promise<WriteResult> {
  if (!existing) return createOrUpdate(clients, spec, manifest);
  if (hasDestinationOf(manifest, existing)) {
    const updated = await createOrUpdate(clients, spec, manifest, existing);
    if (updated.result !== 'refused') return updated;
    // Making a probe again reloads some proxies, so keep it if a new one would be refused too.
    const admitted = await clients.kube.dryRunProbe({ ...manifest, name: `${manifest.name}-new` });
    if (admitted.result !== 'done') return updated;
  }
  const removed = await removeProbe(clients.writer, existing);
  return removed.result === 'done' ? createOrUpdate(clients, spec, manifest) : removed;
}
