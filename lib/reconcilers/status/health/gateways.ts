import { compact } from 'es-toolkit';
import type { ClusterConfig } from '../../../config/model.js';
import { controllerOfGateway } from '../../../controllers/discovery/serving.js';
import { adviceOnWarning } from '../../../controllers/faults.js';
import type { Warning } from '../../../controllers/warnings.js';
import { isCurrentWarning, latestWarning, quoteWarning, readEventsOn } from '../../../controllers/warnings.js';
import type { Finding } from '../../../findings/model.js';
import { objectSubject } from '../../../findings/model.js';
import { unlessForbidden } from '../../../kube/errors.js';
import { describeCommand, kubectlFor } from '../../../kube/kubectl.js';
import type { Gateway } from '../../../kube/model.js';
import { isIgnored } from '../../../kube/model.js';
import type { ClusterReads } from '../cluster-reads.js';
import { waitCountsFrom } from '../outage.js';
import type { ServedObject } from './model.js';
import { toServedObject } from './work.js';

/** Gateways are watched, and never written to: a repaired status would pass for the controller's acceptance. */
export async function observeGateways(reads: ClusterReads): Promise<{ objects: ServedObject[]; findings: Finding[] }> {
  const { kube, map, config, clock, events, forbidden, outage } = reads;
  const { stallAfter } = config.status;
  const gateways = ((await kube.gateways()) ?? []).filter(
    (gateway) => !isIgnored(gateway) && !gateway.terminatingSince,
  );
  const classes = gateways.length > 0 ? await unlessForbidden(forbidden, kube.gatewayClasses()) : undefined;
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
    const waited = clock.now() - waitCountsFrom(outage, gateway.changedAt, stallAfter);
    if (isPending && (warning || waited >= stallAfter)) findings.push(describePending(gateway, warning, config));
  }
  return { objects, findings };
}

function describePending(gateway: Gateway, warning: Warning | undefined, config: ClusterConfig): Finding {
  const { generation, observedGeneration, statusAddresses, problems, className } = gateway;
  const behind = `its spec is at generation ${generation}, and its conditions at ${observedGeneration}`;
  return {
    kind: 'gateway-pending',
    subject: objectSubject(gateway),
    summary: statusAddresses.length === 0 ? 'It has no address.' : 'Its controller has not applied its latest spec.',
    evidence: compact([
      observedGeneration < generation ? behind : undefined,
      warning && quoteWarning(warning),
      ...problems,
    ]),
    next:
      adviceOnWarning(warning, gateway) ??
      `Check that a controller serves GatewayClass ${className}, and see: ${describeCommand(kubectlFor(config), gateway)}`,
  };
}
