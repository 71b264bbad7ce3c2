import { awsCauseOf, isObjectsFaultInAws } from '../aws-errors.js';
import type { Cause } from '../profile.js';

const NAME = '[a-z0-9][a-z0-9.-]*';
const ID = new RegExp(`${NAME}/${NAME}`, 'g');

/** Each finds the members that a message names. client-go may put words of its own in front of it. */
const MEMBER_PATTERNS = [
  new RegExp(`cannot delete the ingress: (${NAME})`),
  new RegExp(`ingress:? (${NAME}/${NAME})`),
  new RegExp(`conflicting [^,]+, (${NAME}/${NAME}): .*\\| (${NAME}/${NAME}):`),
];

/** What LBC says of an object that it cannot make sense of. */
const OF_THE_OBJECTS =
  /conflict(ing)? |failed to parse|unknown \w+:|invalid |unsupported |empty listen-ports|no certificate found|couldn't find all|unable to find port|not found|must be |cannot be |deletion_protection|subnets count less than/i;

/** LBC sends one text to every member of a group, so only the text says who is at fault. */
export function lbcCauseOf(message: string): Cause {
  const ofController = awsCauseOf(message);
  if (ofController) return ofController;
  if (message.includes('load groupID')) return { culprit: 'carrier' };
  const ids =
    /default backend: \[(.*?)\]/.exec(message)?.[1]?.match(ID) ??
    MEMBER_PATTERNS.map((pattern) => pattern.exec(message)?.slice(1)).find(Boolean);
  if (ids) return { culprit: 'members', ids };
  return OF_THE_OBJECTS.test(message) || isObjectsFaultInAws(message) ? { culprit: 'group' } : { culprit: 'unknown' };
}
