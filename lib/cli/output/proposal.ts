import { compact } from 'es-toolkit';
import { labelOf } from '../../kube/model.js';
import type { Explanation, Proposal } from '../../reconcilers/cleanup/report/proposals.js';
import type { StackSummary } from '../../reconcilers/cleanup/report/stack-summary.js';
import { stackSummarySchema } from '../../reconcilers/cleanup/report/stack-summary.js';
import { summaryLines } from './stack-summary.js';
import type { Line } from './terminal.js';

// The lines that `approve` and `sweep` show before they ask for confirmation.

export const releaseLine = (object: string): Line => ['  ', ['red', '- remove the finalizer of'], ` ${object}`];

export const deleteLine = (what: string): Line => ['  ', ['red', '- delete'], `  ${what}`];

const holdsIn = ({ guards }: Explanation): string[] =>
  guards.flatMap(({ guard, reasons }) => reasons.slice(0, 10).map((reason) => `${guard}: ${reason}`));

function noteLines({ explanation, approval }: Proposal): Line[] {
  if (!explanation)
    return [['  ', ['yellow', '! leaves'], `  Any targets stay registered in ${approval.resources.join()}.`]];
  const unchecked = explanation.guards.filter((verdict) => verdict.unchecked).map(({ guard }) => guard);
  return [
    ...holdsIn(explanation).map((hold): Line => ['  ', ['yellow', '! overrides'], `  ${hold}`]),
    ...(unchecked.length > 0
      ? [
          `  Not checked yet: ${unchecked.join(', ')}. If one of these holds, the approval lapses and the next plan shows why.`,
        ]
      : []),
  ];
}

export function proposalLines(proposal: Proposal, now: number): Line[] {
  const { id, explanation, deletes, releases } = proposal;
  return [
    [['bold', id]],
    // A leaving member's stack is not deleted, so its traffic and cost do not matter to the decision.
    ...(explanation && explanation.situation !== 'leaving' ? summaryLines(explanation, now) : []),
    ...deletes.map(deleteLine),
    ...releases.map(({ object }) => releaseLine(labelOf(object))),
    ...noteLines(proposal),
  ];
}

/** Returns the stack summaries for a command's JSON. Bindings and leaving members have none. */
export const summariesOf = (proposals: Proposal[]): (StackSummary & { stack: string })[] =>
  compact(proposals.map(({ explanation }) => explanation))
    .filter(({ situation }) => situation !== 'leaving')
    .map((explanation) => ({ stack: explanation.stack, ...stackSummarySchema.parse(explanation) }));
