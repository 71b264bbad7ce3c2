import { nameInArn } from '../../../../aws/model.js';
import { DAY } from '../../../../util/time.js';
import { describePointer } from '../../model.js';
import { readableTraffic, totalSince } from '../traffic.js';
import { deletionWasRequested, stackGuard } from './guard.js';
import { describeHealthyTargets } from './targets.js';

/**
 * Holds a stack that the controller refuses to delete and that shows signs of use. The warden only finishes what the
 * controller would have done, so a person must decide.
 */
export const controllerRefuses = stackGuard({
  name: 'controller-refuses',
  overridable: true,
  needs: ['refusals', 'targets', 'traffic', 'dnsPointers'],
  appliesTo: ({ candidate }) => deletionWasRequested(candidate),
  check({ candidate, refusedBefore, now }, { refusals, targets, traffic, dnsPointers: { found, unread } }) {
    // Events that cannot be read may be refusals.
    const current = refusals.unread ? [`the Gateway's Events cannot be read: ${refusals.unread.why}`] : refusals.value;
    const knownRefusals = current.length > 0 ? current : refusedBefore;
    const signsOfUse = [
      ...describeHealthyTargets(candidate.stack, targets),
      ...found.map((pointer) => `${describePointer(pointer)} points at it`),
      ...unread.map(({ what, why }) => `${what} cannot be read: ${why}`),
      ...readableTraffic(traffic).flatMap(([id, { forwarded, answered }]) => {
        const amount = totalSince([...forwarded, ...answered], now - DAY);
        return amount > 0 ? [`${nameInArn(id)} had ${amount} requests or flows in the last day`] : [];
      }),
    ];
    return knownRefusals.length > 0 && signsOfUse.length > 0 ? [...knownRefusals, ...signsOfUse] : [];
  },
});
