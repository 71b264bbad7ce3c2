import { duringTeardown } from '../../../findings/catalogue/controllers.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { alarmOf } from '../../../findings/model.js';
import { HOUR } from '../../../util/time.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { HealthState } from './state.js';

/** A cluster that still exists this long after losing its last node is not being deleted. */
const LONGEST_TEARDOWN = HOUR;

/**
 * Suppresses pages while an ephemeral cluster is torn down. Such a cluster loses its nodes, and so its
 * controllers and proxies, before EKS reports it as being deleted. Returns the findings, and the node state to store.
 */
export async function suppressPagesDuringTeardown(
  { config, kube, clock, failedCalls }: ClusterReads,
  findings: Finding[],
  before: HealthState['nodes'],
): Promise<{ findings: Finding[]; nodes: HealthState['nodes'] }> {
  const isSick = (finding: Finding): boolean =>
    alarmOf(finding) === 'SickControllers' || alarmOf(finding) === 'EntryPointsDown';
  const isEphemeral = config.fleet !== undefined || config.cleanup.afterClusterDeletion;
  if (!isEphemeral || (before && !findings.some(isSick))) return { findings, nodes: before && {} };
  const { value: hasNodes } = await failedCalls.read(kube.hasSchedulableNode());
  if (hasNodes !== false || !before) return { findings, nodes: hasNodes ? {} : before };

  const nodes = { goneSince: before.goneSince ?? clock.now() };
  if (clock.now() - nodes.goneSince >= LONGEST_TEARDOWN) return { findings, nodes };
  return { nodes, findings: findings.map((finding) => (isSick(finding) ? duringTeardown(finding) : finding)) };
}
