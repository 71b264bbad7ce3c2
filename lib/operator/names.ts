import { needsDecision } from '../reconcilers/cleanup/model.js';
import { evaluate } from '../reconcilers/cleanup/observe/evidence.js';
import { planBindings } from '../reconcilers/cleanup/plan/bindings.js';
import { COSTLY_DETAILS } from '../reconcilers/cleanup/plan/evidence.js';
import type { Explanation, Proposal } from '../reconcilers/cleanup/report/proposals.js';
import { bindingProposalOf, explainUndecided, namesOf, proposalOf } from '../reconcilers/cleanup/report/proposals.js';
import { SUMMARY_DETAILS } from '../reconcilers/cleanup/report/stack-summary.js';
import type { StoredPlan } from '../reconcilers/cleanup/report/stored-plan.js';
import type { CleanupPreview } from './preview.js';

/** The items that a text stands for. `namesIn` gives lists from the most exact names to the least, and the most exact match wins. */
export function findNamed<T>(all: T[], namesIn: (item: T) => string[][], text: string): T[] {
  const wanted = text.toLowerCase().replace(/\.$/, '');
  const ranks = all.map((item) =>
    namesIn(item).findIndex((names) => names.some((name) => name.toLowerCase() === wanted)),
  );
  const best = ranks.reduce((least, rank) => (rank >= 0 && rank < least ? rank : least), Number.POSITIVE_INFINITY);
  return all.filter((_, index) => ranks[index] === best);
}

/** What a name stands for in a cluster. */
export interface Named {
  proposals: Proposal[];
  /** The stacks that need no decision: live, unknown or Auto Mode's. A stored plan does not list them. */
  undecided: Explanation[];
}

export const findInStoredPlan = ({ proposals }: StoredPlan, text: string): Named => ({
  proposals: findNamed(proposals, ({ names }) => names, text),
  undecided: [],
});

/** Reads only about what the name stands for, and checks every guard. */
export async function findInCluster(preview: CleanupPreview, text: string): Promise<Named> {
  const { input, reader, clock } = preview;
  const named: Named = { proposals: [], undecided: [] };
  for (const candidate of findNamed(input.snapshot.candidates, namesOf, text)) {
    if (needsDecision(candidate)) {
      const shown = candidate.type === 'stack' ? COSTLY_DETAILS : SUMMARY_DETAILS;
      named.proposals.push(proposalOf(await evaluate(input, candidate, preview, shown), input, clock.now()));
    } else {
      named.undecided.push(
        explainUndecided(candidate, await reader.read(candidate.stack, SUMMARY_DETAILS), clock.now()),
      );
    }
  }
  if (named.proposals.length > 0) return named;
  const bindings = planBindings(input, clock.now()).map((binding) => bindingProposalOf(binding, input.cluster));
  return { ...named, proposals: findNamed(bindings, ({ names }) => names, text) };
}
