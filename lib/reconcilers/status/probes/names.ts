// A probe's name says which warden made it and for which controller: PREFIX-WARDEN-CONTROLLER, and perhaps a serial.

import { createHash } from 'node:crypto';
import type { Install } from '../../../controllers/profiles/profile.js';
import type { Probe } from '../../../kube/model.js';
import { labelOf } from '../../../kube/model.js';
import { PROBE_PREFIX } from '../../../kube/probe-model.js';
import type { Table } from '../../../store/table.js';

const digestOf = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8);

const prefixOfWarden = ({ name }: Pick<Table, 'name'>): string => `${PROBE_PREFIX}${digestOf(name)}-`;

/** The name of a controller's kept probe, and the start of the names of its other probes. */
export const probeNameFor = (table: Pick<Table, 'name'>, { workload }: Install): string =>
  prefixOfWarden(table) + digestOf(labelOf(workload));

const NAMES_A_WARDEN = new RegExp(`^${PROBE_PREFIX}[0-9a-f]{8}-[0-9a-f]{8}(-|$)`);

/**
 * Leaves out the probes of other wardens. A probe that names no warden is from an earlier release, and belongs to a
 * warden whose state shows that it has been probing.
 */
export const ownProbes = (
  probes: Probe[],
  table: Pick<Table, 'name'>,
  { hasBeenProbing }: { hasBeenProbing: boolean },
): Probe[] =>
  probes.filter(({ name }) => (NAMES_A_WARDEN.test(name) ? name.startsWith(prefixOfWarden(table)) : hasBeenProbing));
