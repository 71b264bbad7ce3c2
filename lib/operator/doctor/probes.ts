import pMap from 'p-map';
import type { ClusterConfig } from '../../config/model.js';
import { TIMING } from '../../config/timing.js';
import type { Controller } from '../../controllers/discovery/controller-map.js';
import { describeInstall } from '../../controllers/discovery/installs.js';
import { lightestOf } from '../../controllers/profiles/probes.js';
import { findingOf } from '../../findings/catalogue/index.js';
import type { KubeWriter } from '../../kube/clients.js';
import type { ClusterReads } from '../../reconcilers/status/cluster-reads.js';
import { openClusterReads } from '../../reconcilers/status/cluster-reads.js';
import { readAnswer } from '../../reconcilers/status/probes/observe.js';
import { DOCTOR_SERIAL } from '../../reconcilers/status/probes/prober.js';
import { removeProbe, sendProbe } from '../../reconcilers/status/probes/send.js';
import { canBeProbed, probingOf } from '../../reconcilers/status/probes/target.js';
import { awsAccess } from '../../runtime/aws-access.js';
import type { Deployment } from '../../runtime/lambda.js';
import { Lease } from '../../store/lease.js';
import { leaseSortKey } from '../../store/leased-state.js';
import { PauseWatch } from '../../store/pauses.js';
import { clusterPartition } from '../../store/table.js';
import { Deadline } from '../../util/deadline.js';
import type { Message } from '../../util/message.js';
import { SECOND } from '../../util/time.js';
import type { CheckResult } from './check.js';

// `doctor` sends each controller one probe, and then polls for the answer.

export type ProbeStep = 'send' | 'read' | 'end';

async function probeController(
  reads: ClusterReads,
  writer: KubeWriter,
  controller: Controller,
  step: ProbeStep,
): Promise<CheckResult> {
  const { kube, clock, config } = reads;
  const name = `${controller.install ? describeInstall(controller.install) : controller.key} answers a probe`;
  const facts = { cluster: config, controller };
  const cannotProbe = (why: Message, isDenied?: true): CheckResult => ({
    name,
    finding: findingOf('cannot-probe', { ...facts, why, isDenied }),
  });
  const probing = await probingOf(controller, reads);
  if (!canBeProbed(probing))
    return {
      name,
      finding: findingOf('cannot-probe', { ...facts, why: probing.whyNot, isExpected: probing.needsNoFinding }),
    };

  const manifest = probing.manifestFor('light', clock.now(), DOCTOR_SERIAL);
  const probe = (await kube.probesIn(manifest.namespace, manifest.kind)).find((other) => other.name === manifest.name);
  const waitFor =
    (lightestOf(probing.specs).answer === 'address' ? (controller.profile?.writesStatusWithin ?? 0) : 0) + 10 * SECOND;
  const unanswered = { name, finding: findingOf('probe-unanswered', facts) };
  if (step === 'send') {
    const outcome = await reads.failedCalls.unlessForbidden(
      sendProbe({ kube, writer }, lightestOf(probing.specs), manifest, probe),
    );
    if (!outcome) return cannotProbe('RBAC does not allow it', true);
    return outcome.result === 'refused' ? cannotProbe(outcome.reason) : { ...unanswered, waitFor };
  }
  if (!probe) return unanswered;
  const isAnswered = await readAnswer(kube, lightestOf(probing.specs), probe);
  if (step === 'end') await removeProbe(writer, probe);
  return isAnswered ? { name } : { ...unanswered, waitFor };
}

/**
 * Runs one probe step for every controller in a cluster. These probes pass the write gate like any other, so a pause
 * stops them.
 */
export async function checkProbes(
  { session, services }: Deployment,
  config: ClusterConfig | undefined,
  step: ProbeStep,
): Promise<CheckResult[]> {
  const { table, clock, newRunId } = services;
  if (!config || config.probe.every === 'off') return [];
  const pause = await new PauseWatch(services, config).refresh();
  const deadline = new Deadline(clock, TIMING.status);
  const key = { pk: clusterPartition(config.arn), sk: leaseSortKey('doctor') };
  const lease = pause.why
    ? undefined
    : await Lease.acquire({ table, key, holder: newRunId(), now: clock.now(), deadline });
  if (!lease)
    return [
      {
        name: 'Probes are sent',
        finding: findingOf('check-skipped', { whyNoProbes: pause.why ?? 'another doctor is sending probes' }),
      },
    ];
  const access = awsAccess(session, clock)(config, deadline);
  try {
    const cluster = await access.cloud.cluster(config.name);
    if (!cluster) return [];
    const { kube, kubeGate } = access.connectKube(cluster);
    const reads = await openClusterReads({ config, vpcId: cluster.vpcId, kube, table, clock, isSinglePass: true }, {});
    const writer = kubeGate.open({ lease, pause, mode: 'observe', approved: true });
    const leaders = reads.map.controllers.filter(({ install }) => install?.lease && !install.scaledToZero);
    return await pMap(leaders, (controller) => probeController(reads, writer, controller, step), { concurrency: 4 });
  } finally {
    access.close();
    await lease.release();
  }
}
