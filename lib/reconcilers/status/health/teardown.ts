import { duringTeardown } from '../../../findings/catalogue/controllers.js';
import type { Finding } from '../../../findings/catalogue/index.js';
import { alarmOf } from '../../../findings/model.js';
import { unlessStatus } from '../../../kube/errors.js';
import { HOUR } from '../../../util/time.js';
import type { ClusterReads } from '../cluster-reads.js';
import type { HealthState } from './state.js';

/** A cluster that still exists this long after its last node is not being deleted. */
const LONGEST_TEARDOWN = HOUR;

/**
 * A cluster that comes and goes loses its nodes before EKS says that it is being deleted, and its controllers with them.
 * Returns the findings, of which none then pages, and what to remember of the nodes.
 */
export async function excuseTeardown(
  { config, kube, clock }: ClusterReads,
  findings: Finding[],
  before: HealthState['nodes'],
): Promise<{ findings: Finding[]; nodes: HealthState['nodes'] }> {
  const isSick = (finding: Finding): boolean => alarmOf(finding) === 'SickControllers';
  const comesAndGoes = config.fleet !== undefined || config.cleanup.afterClusterDeletion;
  if (!comesAndGoes || (before && !findings.some(isSick))) return { findings, nodes: before && {} };
  const hasNodes = await unlessStatus(kube.hasSchedulableNode(), 403);
  if (hasNodes !== false || !before) return { findings, nodes: hasNodes ? {} : before };

  const nodes = { goneSince: before.goneSince ?? clock.now() };
  if (clock.now() - nodes.goneSince >= LONGEST_TEARDOWN) return { findings, nodes };
  return { nodes, findings: findings.map((finding) => (isSick(finding) ? duringTeardown(finding) : finding)) };
}
