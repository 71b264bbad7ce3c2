import type { Finding } from '../../../findings/catalogue/index.js';
import { isAbout } from '../../../findings/model.js';
import { stackSubject } from '../../../findings/subject.js';
import type { Candidate } from '../model.js';
import { waitsForBackendGroup } from './leftovers.js';

/**
 * Keeps one finding per cause: drops a stuck deletion whose cause, a frozen Ingress group or a held backend group,
 * already has a finding. `others` are the cluster's open findings, which include the status run's.
 */
export function withoutDuplicates(findings: Finding[], others: Finding[], candidates: Candidate[]): Finding[] {
  const isGroupHeld = findings.some(({ kind }) => kind === 'backend-group-held');
  const isFrozen = ({ stack }: Candidate): boolean =>
    others.some((other) => other.kind === 'group-frozen' && isAbout(other, stackSubject(stack.id)));

  function isExplained(finding: Finding): boolean {
    if (finding.kind !== 'deletion-stuck' && finding.kind !== 'deletion-held') return false;
    const candidate = candidates.find(({ id }) => isAbout(finding, stackSubject(id)));
    if (!candidate || finding.deletesAt) return false;
    if (candidate.type === 'member') return isFrozen(candidate);
    return isGroupHeld && finding.kind === 'deletion-stuck' && waitsForBackendGroup(candidate);
  }
  return findings.filter((finding) => !isExplained(finding));
}
