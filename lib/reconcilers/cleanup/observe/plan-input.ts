import { partition } from 'es-toolkit';
import type { Clock } from '../../../util/time.js';
import type { Candidate } from '../model.js';
import { hasOwnership } from '../model.js';
import type { PlanInput } from '../plan/model.js';
import { candidatesInOrder } from '../plan/planner.js';
import { advanceState, stateOf, withCandidate } from '../state.js';
import { checkCircuitBreaker } from './circuit-breaker.js';
import type { CleanupContext } from './context.js';
import type { EvidenceReader } from './evidence-reader.js';
import { evidenceReader } from './evidence-reader.js';

/** The starting point for evaluating candidates, in a real run or a dry run. */
export interface PreparedPlan {
  input: PlanInput;
  reader: EvidenceReader;
  clock: Clock;
  /** The candidates to evaluate, in order. */
  candidates: Candidate[];
  /** The stacks that the circuit breaker might have held, had it reached a verdict. Not included in `candidates`. */
  awaitingVerdict: Candidate[];
  errors: unknown[];
}

/** Advances the stored state to a new snapshot, and checks the circuit breaker. Writes nothing. */
export async function preparePlan(
  context: CleanupContext,
  { snapshot, state: stored, approvals }: Omit<PlanInput, 'cluster'>,
  clock: Clock,
): Promise<PreparedPlan> {
  const cluster = context.facts;
  const reader = evidenceReader(context, snapshot, clock);
  const advanced = advanceState(stored, snapshot.candidates, cluster, clock.now());
  const { state, errors } = await checkCircuitBreaker({ cluster, snapshot, state: advanced }, reader);
  const input = { cluster, snapshot, state, approvals };
  const isAllowedByPerson = ({ id }: Candidate): boolean =>
    approvals.has(id) || cluster.consent?.stacks.has(id) === true;
  const awaitsVerdict = (candidate: Candidate): boolean =>
    errors.length > 0 &&
    hasOwnership(candidate, 'absent') &&
    !stateOf(state, candidate.id).isHeldByBreaker &&
    !isAllowedByPerson(candidate);
  const [awaitingVerdict, candidates] = partition(candidatesInOrder(input), awaitsVerdict);
  return { input, reader, clock, candidates, awaitingVerdict, errors };
}

/**
 * A run skips the stacks that await the circuit breaker's verdict. A command shows them as held by the breaker instead,
 * so that a person can still approve or sweep them.
 */
export function heldUntilVerdict({
  input,
  candidates,
  awaitingVerdict,
}: PreparedPlan): Pick<PreparedPlan, 'input' | 'candidates'> {
  const state = awaitingVerdict.reduce(
    (held, { id }) => withCandidate(held, id, { isHeldByBreaker: true }),
    input.state,
  );
  return { input: { ...input, state }, candidates: [...candidates, ...awaitingVerdict] };
}
