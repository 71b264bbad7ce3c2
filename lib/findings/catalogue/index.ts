import { ACCESS_FINDINGS } from './access.js';
import { ADDRESS_SOURCE_FINDINGS } from './address-sources.js';
import { ADDRESS_FINDINGS } from './addresses.js';
import { CONTROLLER_FINDINGS } from './controllers.js';
import { DELETION_FINDINGS } from './deletions.js';
import { DOCTOR_FINDINGS } from './doctor.js';
import type { Description, Entry } from './entry.js';
import { ENTRY_POINT_FINDINGS } from './entry-points.js';
import { FLEET_FINDINGS } from './fleet.js';
import { GATEWAY_FINDINGS } from './gateways.js';
import { LEADER_FINDINGS } from './leaders.js';
import { LEFTOVER_FINDINGS } from './leftovers.js';
import { STACK_FINDINGS } from './stacks.js';

/** Every kind of finding, by name. Each kind has a section of the same name in docs/runbook.md. */
export const CATALOGUE = {
  ...FLEET_FINDINGS,
  ...ACCESS_FINDINGS,
  ...ENTRY_POINT_FINDINGS,
  ...ADDRESS_FINDINGS,
  ...ADDRESS_SOURCE_FINDINGS,
  ...LEADER_FINDINGS,
  ...CONTROLLER_FINDINGS,
  ...GATEWAY_FINDINGS,
  ...STACK_FINDINGS,
  ...DELETION_FINDINGS,
  ...LEFTOVER_FINDINGS,
  ...DOCTOR_FINDINGS,
};

export type FindingKind = keyof typeof CATALOGUE;

export type FactsOf<Kind extends FindingKind> = Parameters<(typeof CATALOGUE)[Kind]['describe']>[0];

/** A problem that an operator should know about. Kind, reason and subject identify a finding; its text may change. */
export interface Finding extends Description {
  kind: FindingKind;
}

const ENTRIES: { [Kind in FindingKind]: Entry<FactsOf<Kind>> } = CATALOGUE;

/** The only way to create a finding: the caller supplies the facts, and the catalogue entry supplies the text. */
export const findingOf = <Kind extends FindingKind>(kind: Kind, facts: FactsOf<Kind>): Finding => ({
  kind,
  ...ENTRIES[kind].describe(facts),
});

export const entryOf = (kind: FindingKind): Omit<Entry<never>, 'describe'> => CATALOGUE[kind];
