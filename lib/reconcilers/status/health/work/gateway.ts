import { controllerOfGateway } from '../../../../controllers/discovery/serving.js';
import { isCurrentWarning, latestWarning, readEventsOn } from '../../../../controllers/warnings.js';
import type { Finding } from '../../../../findings/catalogue/index.js';
import { findingOf } from '../../../../findings/catalogue/index.js';
import { isIgnored } from '../../../../kube/model.js';
import { waitCountsFrom } from '../../outage.js';
import type { ServedObject } from '../model.js';
import type { WorkContext, WorkList } from './adapter.js';
import { toServedObject } from './adapter.js';

/** Gateways are watched, and never written to: a repaired status would pass for the controller's acceptance. */
export async function gatewayWork({ reads, now }: WorkContext): Promise<WorkList> {
  const { map, config, events, outage } = reads;
  const { stallAfter } = config.status;
  const gateways = (await reads.gateways()).filter((gateway) => !isIgnored(gateway) && !gateway.terminatingSince);
  const classes = gateways.length > 0 ? await reads.gatewayClasses() : undefined;
  const objects: ServedObject[] = [];
  const findings: Finding[] = [];

  for (const gateway of gateways) {
    const controller = controllerOfGateway(gateway, classes?.get(gateway.className), map);
    const profile = controller?.profile;
    const isBehind = gateway.observedGeneration < gateway.generation;
    const isPending = isBehind || gateway.statusAddresses.length === 0;
    const mayHaveWarning = isPending && Boolean(profile?.events.failed.length);
    const known = mayHaveWarning
      ? latestWarning(gateway, profile, await readEventsOn(events, gateway, profile))
      : undefined;
    const warning = isCurrentWarning(known) ? known : undefined;
    const work = isBehind ? { since: gateway.changedAt } : undefined;
    if (controller)
      objects.push({ ...toServedObject(gateway, controller, isBehind ? 'wrong' : 'right'), warning, work });
    const waited = now - waitCountsFrom(outage, gateway.changedAt, stallAfter);
    if (isPending && (warning || waited >= stallAfter))
      findings.push(findingOf('gateway-pending', { cluster: config, gateway, warning }));
  }
  return { objects, findings };
}
