import { difference } from 'es-toolkit';
import type { Mode } from '../config/model.js';
import { labelOf } from '../kube/model.js';
import type { ClusterFacts } from '../reconcilers/cleanup/model.js';
import { isObserveOnly } from '../reconcilers/cleanup/model.js';
import { describeResources } from '../reconcilers/cleanup/report/candidates.js';
import type { Proposal } from '../reconcilers/cleanup/report/proposals.js';
import { modeAllows } from '../store/gate.js';

export interface CleanupChange {
  type: 'delete' | 'remove-finalizer';
  object: string;
  detail: string;
  resources?: string[];
}

function changesOf({ id, why, explanation, deletes, releases }: Proposal): CleanupChange[] {
  const resources = explanation?.resources ?? [];
  const detail = `${[describeResources(resources), ...difference(deletes, resources)].join(', with ')}; by ${why}`;
  return [
    ...(resources.length > 0 && deletes.length > 0 ? [{ type: 'delete' as const, object: id, detail, resources }] : []),
    ...releases.map(({ object, finalizer }) => ({
      type: 'remove-finalizer' as const,
      object: labelOf(object),
      detail: finalizer ?? why,
    })),
  ];
}

/** What the next run would change. A stored plan may be from before the mode changed or a pause began, so both are asked again. */
export function changesIn(
  proposals: Proposal[],
  now: { mode: Mode } & Pick<ClusterFacts, 'sharesTagWith' | 'whyPaused'>,
): CleanupChange[] {
  const goes = ({ step, approved }: Proposal): boolean =>
    (step === 'go' || step === 'observe') && modeAllows({ mode: now.mode, approved }) && !isObserveOnly(now);
  return proposals.filter(goes).flatMap(changesOf);
}
