import { CLOCK_SKEW } from '../../lib/config/timing.js';
import { KubeError } from '../../lib/kube/errors.js';

const never = () => new Promise(() => {});

/** Writes, and the reads just before them, are so few among all calls that an even rate would hardly ever hit them. */
const RARE_CALLS = [
  'deleteLoadBalancer',
  'deleteTargetGroup',
  'deleteSecurityGroup',
  'revokeRule',
  'deleteBinding',
  'setFinalizers',
  'writeStatus',
  'interfacesUsing',
  'attributes',
  'tagsOf',
  'loadBalancerSettings',
  'hostedZones',
];

/** What can go wrong around a call. `meanwhile` lets a user or a controller act in the middle of a run. */
export function faultsOf(random, kernel, meanwhile, rareCalls = RARE_CALLS) {
  const rate = random.choose('faultRate', [0, 0.002, 0.01, 0.03]);
  const restless = random.choose('restless', [0, 0.01, 0.04]);
  const troubled = random.choose('troubled', rareCalls);
  function errorFor({ side, name }, why) {
    if (side !== 'kube') return new Error(why);
    const status = random.pick([undefined, 403, 410, 429, 500]);
    // The API server answers 4xx only to a request that it has not carried out.
    return new KubeError(name, why === 'lost reply' && status < 500 ? undefined : status, why);
  }
  return {
    // No two clocks differ by more than the margin.
    skew: () => random.below(CLOCK_SKEW + 1) - CLOCK_SKEW / 2,
    deliveries: () => random.pick([[0], [0], [0], [0], [0, 0], [0, random.below(20_000)], [random.below(400_000)], []]),
    async around(call, perform) {
      const { run } = call;
      if (run.crashed) return never();
      if (random.chance(call.name === troubled ? 0.5 : restless)) meanwhile();
      const fault = random.chance(call.name === troubled ? 0.4 : rate)
        ? random.pick(['crash before', 'crash after', 'throttled', 'lost reply', 'slow', 'paused'])
        : undefined;
      run.metErrors ||= fault === 'throttled' || fault === 'lost reply';
      if (fault === 'throttled') throw errorFor(call, fault);
      // A request to the table may arrive at any time, because it is fenced. Others arrive before their deadline or never.
      if (fault === 'slow') await kernel.sleep(random.below(call.side === 'table' ? 600_000 : 6000));
      run.crashed ||= fault?.startsWith('crash');
      const result = fault === 'crash before' ? undefined : perform();
      if (run.crashed) return never();
      if (fault === 'lost reply') throw errorFor(call, fault);
      if (fault === 'paused') await kernel.sleep(random.below(600_000));
      return result;
    },
  };
}
