// The dispatcher's own findings. The CLI builds them with the same functions.

import { compact, uniq } from 'es-toolkit';
import type { Fleet } from '../config/fleet.js';
import type { FleetRule, Listings } from '../config/fleet-rule.js';
import { listingKeyOf } from '../config/fleet-rule.js';
import type { ClusterConfig } from '../config/model.js';
import type { Finding } from '../findings/catalogue/index.js';
import { findingOf } from '../findings/catalogue/index.js';
import type { ReportedFinding } from '../findings/model.js';
import { toReported } from '../findings/model.js';
import type { Pause } from '../store/pauses.js';
import { isInForce } from '../store/pauses.js';
import { DAY } from '../util/time.js';

/** Findings about parameters belong to no cluster, and are filed under this name. */
export const PARAMETERS = '(parameters)';

/** `seen` are the clusters that the warden has watched. */
export function invalidParameterFinding(
  invalid: Fleet['invalid'][number],
  seen: Pick<ClusterConfig, 'id' | 'fleet' | 'baseFleet'>[],
): ReportedFinding {
  const isNew = !seen.some(({ id, fleet, baseFleet }) => [id, fleet, baseFleet].includes(invalid.id));
  return toReported(findingOf('invalid-parameter', { ...invalid, isNew }), PARAMETERS);
}

export const unlistedFleetFindings = (rules: FleetRule[], listings: Listings): Finding[] =>
  rules.flatMap((rule) => {
    const errors = rule.regions.flatMap((region) =>
      compact([listings[listingKeyOf(rule, region)]?.error]).map((error) => ({ region, error })),
    );
    return errors.length > 0 ? [findingOf('fleet-unlisted', { parameter: rule.parameter, errors })] : [];
  });

const FORGOTTEN_AFTER = DAY;

/** Returns a finding for each paused cluster, and one for the fleet if the whole fleet is paused. */
export function pauseFindings(all: Pause[], now: number): Finding[] {
  const inForce = all.filter((pause) => isInForce(pause, now));
  return uniq(inForce.map(({ cluster }) => cluster)).map((cluster) => {
    const pauses = inForce.filter((pause) => pause.cluster === cluster);
    const isForgotten = pauses.some(({ until, at }) => until === undefined && now - at >= FORGOTTEN_AFTER);
    return findingOf(isForgotten ? 'pause-forgotten' : 'paused', { cluster, pauses });
  });
}
