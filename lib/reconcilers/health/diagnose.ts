import type { StatusConfig } from '../../config/model.js';
import type { ControllerScope } from '../../controllers/scope.js';
import { classConfigOf, LBC_SCOPE } from '../../controllers/scope.js';
import type { Finding } from '../../findings/model.js';
import type { ControllerLease, Service } from '../../kube/model.js';
import { splitId } from '../../kube/model.js';
import { present } from '../../util/collections.js';
import { listSome, shell } from '../../util/text.js';
import { formatDuration, iso } from '../../util/time.js';
import type { ControllerHistory } from './history.js';
import { isExpired, podOf, UNSTABLE_CHANGES, UNSTABLE_WINDOW } from './history.js';
import type { LeaseReading } from './observe.js';

/** All that is known about one controller. */
export interface DiagnosisInput {
  scope: ControllerScope;
  config: StatusConfig;
  history: ControllerHistory;
  reading: LeaseReading;
  /** The Service whose address the class publishes. */
  service?: Service;
  /** The class that the Lease's holder really serves, when that is not this one. */
  otherClass?: string;
  now: number;
}

type Diagnosis = Omit<Finding, 'subject'> | undefined;

const NOT_LOADED = 'An address does not mean that the controller has loaded the route.';

function affected({ symptom }: ControllerHistory): string[] {
  return symptom ? [`left undone since ${iso(symptom.since)}: ${listSome(symptom.ingresses, symptom.count)}`] : [];
}

/** With no pod to name, the published Service's selector finds the controller's pods. */
function restart({ scope, history, reading: { lease }, service }: DiagnosisInput): string {
  if (lease && history.leader)
    return shell`kubectl -n ${splitId(lease.id).namespace} delete pod ${podOf(history.leader)}`;
  const selector = Object.entries(service?.selector ?? {})
    .map((pair) => pair.join('='))
    .join(',');
  if (service && selector)
    return shell`kubectl -n ${service.namespace} rollout restart deployment,daemonset -l ${selector}`;
  if (scope === LBC_SCOPE) return 'kubectl -n kube-system rollout restart deployment aws-load-balancer-controller';
  return 'kubectl -n NAMESPACE rollout restart deployment CONTROLLER';
}

const leaderOf = ({ leader }: ControllerHistory): string => (leader ? `pod ${podOf(leader)}` : 'no pod');

function noLeader(input: DiagnosisInput, lease: ControllerLease): Diagnosis {
  if (!isExpired(lease, input.now)) return undefined;
  return {
    kind: 'no-leader',
    summary: `The controller has no leader: its Lease expired and nobody took it. ${NOT_LOADED}`,
    evidence: [
      `Lease ${lease.id} was last renewed at ${iso(lease.renewedAt)}, by ${leaderOf(input.history)}`,
      ...affected(input.history),
    ],
    next: `Check that the controller may update Leases, then run: ${restart(input)}`,
  };
}

function sharedLock(input: DiagnosisInput): Diagnosis {
  const { scope, config, history } = input;
  const id = classConfigOf(config, scope)?.lease;
  const source = (name: string): string =>
    JSON.stringify([config.classes[name]?.publishService, config.classes[name]?.addresses]);
  // One controller may serve two classes at one address; then one Lease is as it should be.
  const twin = Object.keys(config.classes).find(
    (name) => id && config.classes[name]?.lease === id && source(name) !== source(scope),
  );
  const other = twin ?? input.otherClass;
  if (!other) return undefined;
  return {
    kind: 'shared-lock',
    summary: `It shares a leader lock with class ${other}, so only one of the two controllers leads. ${NOT_LOADED}`,
    evidence: [
      twin
        ? `both name Lease ${id}, held by ${leaderOf(history)}`
        : `Lease ${id} is held by ${leaderOf(history)}, which serves class ${other}`,
      ...affected(history),
    ],
    next: `Give each controller its own election id (--election-id for ingress-nginx), put it in the parameter, then run: ${restart(input)}`,
  };
}

function stalled(input: DiagnosisInput, lease: ControllerLease): Diagnosis {
  if (!input.history.symptom) return undefined;
  return {
    kind: 'stalled-leader',
    summary: `The leader, ${leaderOf(input.history)}, renews its Lease but does no work. ${NOT_LOADED}`,
    evidence: [`Lease ${lease.id} is fresh`, ...affected(input.history)],
    next: `Run: ${restart(input)}`,
  };
}

function unstable({ history }: DiagnosisInput, lease: ControllerLease): Diagnosis {
  if (history.changes.length < UNSTABLE_CHANGES) return undefined;
  const { namespace } = splitId(lease.id);
  return {
    kind: 'unstable-leadership',
    summary: `Leadership changed hands at least ${history.changes.length} times in ${formatDuration(UNSTABLE_WINDOW)}.`,
    evidence: [
      `Lease ${lease.id} has been moving since ${iso(history.changes[0] ?? 0)}, and is now with ${leaderOf(history)}`,
      ...affected(history),
    ],
    next: `Look for crashes, CPU throttling and failed renewals: ${shell`kubectl -n ${namespace} logs ${podOf(history.leader ?? '')} --previous`}`,
  };
}

function notReporting(input: DiagnosisInput): Diagnosis {
  if (!input.history.symptom) return undefined;
  return {
    kind: 'not-reporting',
    summary: `The controller does not publish addresses, and there is no Lease to ask why. ${NOT_LOADED}`,
    evidence: [...present([input.reading.missing]), ...affected(input.history)],
    next: `Check that the controller is set to report status, then run: ${restart(input)}`,
  };
}

/** Says why a controller is not doing its job. A shared lock explains a stalled leader, so it is named instead. */
export function diagnose(input: DiagnosisInput): Finding[] {
  const { lease } = input.reading;
  const shared = sharedLock(input);
  const found = lease
    ? [shared, noLeader(input, lease) ?? (shared ? undefined : stalled(input, lease)), unstable(input, lease)]
    : [shared ?? notReporting(input)];
  return present(found).map((diagnosis) => ({ ...diagnosis, subject: { type: 'controller', name: input.scope } }));
}
