import { compact, uniq } from 'es-toolkit';
import type { ProbeSpec } from '../../../controllers/profiles/probes.js';
import { isAnswered } from '../../../controllers/profiles/probes.js';
import type { KubeReader } from '../../../kube/clients.js';
import type { Probe } from '../../../kube/model.js';
import { SENT_ANNOTATION } from '../../../kube/probe-model.js';
import { iso } from '../../../util/time.js';
import type { ProbeReading, ProbeRecord } from './record.js';
import type { Probing } from './target.js';
import { canBeProbed, hasDestinationOf, specOf } from './target.js';

export async function readAnswer(kube: KubeReader, spec: ProbeSpec, probe: Probe): Promise<boolean> {
  const events =
    typeof spec.answer === 'object' ? await kube.events({ reason: spec.answer.warning }, probe.namespace) : [];
  return isAnswered(spec, probe, events);
}

/** Returns the result of a controller's pending probe. `probes` lists the probe objects that exist. */
export async function readProbe(
  kube: KubeReader,
  probing: Probing,
  { open }: ProbeRecord,
  probes: Probe[],
): Promise<ProbeReading> {
  // Match the send time too: a run that crashed before saving its state may have re-sent the same object.
  const probe =
    open &&
    probes.find(({ name, annotations }) => name === open.name && annotations[SENT_ANNOTATION] === iso(open.sentAt));
  if (!probe || probe.terminatingSince !== undefined || !canBeProbed(probing)) return 'lost';
  if (!hasDestinationOf(probing.manifestFor(open.depth, open.sentAt), probe)) return 'lost';
  const first = probes.find(({ name }) => name === open.firstName);
  for (const sent of uniq(compact([probe, first])))
    if (await readAnswer(kube, specOf(probing, open.depth), sent)) return 'answered';
  return 'unanswered';
}
