import { awsCauseOf, isObjectConfigError } from '../aws-errors.js';
import type { Cause } from '../profile.js';

const NAME = '[a-z0-9][a-z0-9.-]*';
const ID = new RegExp(`${NAME}/${NAME}`, 'g');

/**
 * Each pattern captures the group members that a message names. Not anchored, because client-go may add a prefix to the
 * message.
 */
const MEMBER_PATTERNS = [
  new RegExp(`cannot delete the ingress: (${NAME})`),
  new RegExp(`ingress:? (${NAME}/${NAME})`),
  new RegExp(`conflicting [^,]+, (${NAME}/${NAME}): .*\\| (${NAME}/${NAME}):`),
];

/** Matches LBC's errors about an invalid object. */
const INVALID_OBJECT =
  /conflict(ing)? |failed to parse|unknown \w+:|invalid |unsupported |empty listen-ports|no certificate found|couldn't find all|unable to find port|not found|must be |cannot be |deletion_protection|subnets count less than/i;

/** LBC sends the same message to every member of a group, so only the message's text says who is at fault. */
export function lbcCauseOf(message: string): Cause {
  const controllerFault = awsCauseOf(message);
  if (controllerFault) return controllerFault;
  if (message.includes('load groupID')) return { culprit: 'involved-object' };
  const ids =
    /default backend: \[(.*?)\]/.exec(message)?.[1]?.match(ID) ??
    MEMBER_PATTERNS.map((pattern) => pattern.exec(message)?.slice(1)).find(Boolean);
  if (ids) return { culprit: 'members', ids };
  return INVALID_OBJECT.test(message) || isObjectConfigError(message) ? { culprit: 'group' } : { culprit: 'unknown' };
}
