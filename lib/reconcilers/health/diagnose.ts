import type { StatusConfig } from '../../config/model.js';
import { classConfigOf, describeScope, LBC_SCOPE } from '../../controllers/scope.js';
import type { Finding } from '../../findings/kinds.js';
import type { ControllerLease, Service } from '../../kube/model.js';
import { splitId } from '../../kube/model.js';
import { present } from '../../util/collections.js';
import { listSome, shell } from '../../util/text.js';
import { formatDuration, iso } from '../../util/time.js';
import type { Watch } from './history.js';
import { isExpired, podOf, UNSTABLE_CHANGES, UNSTABLE_WINDOW } from './history.js';
import type { LeaseReading } from './observe.js';

export interface Patient {
  scope: string;
  config: StatusConfig;
  watch: Watch;
  reading: LeaseReading;
  service?: Service;
  /** The class that the Lease's holder really serves, when that is not this one. */
  otherClass?: string;
  now: number;
}

type Diagnosis = Omit<Finding, 'object'> | undefined;

const NOT_LOADED = 'An address does not mean that the controller has loaded the route.';

function affected({ symptom }: Watch): string[] {
  return symptom ? [`left undone since ${iso(symptom.since)}: ${listSome(symptom.ingresses, symptom.count)}`] : [];
}

/** With no pod to name, the published Service's selector finds the controller's pods. */
function restart({ scope, watch, reading: { lease }, service }: Patient): string {
  if (lease && watch.leader) return shell`kubectl -n ${splitId(lease.id).namespace} delete pod ${podOf(watch.leader)}`;
  const selector = Object.entries(service?.selector ?? {})
    .map((pair) => pair.join('='))
    .join(',');
  if (service && selector)
    return shell`kubectl -n ${service.namespace} rollout restart deployment,daemonset -l ${selector}`;
  if (scope === LBC_SCOPE) return 'kubectl -n kube-system rollout restart deployment aws-load-balancer-controller';
  return 'kubectl -n NAMESPACE rollout restart deployment CONTROLLER';
}

const leaderOf = ({ leader }: Watch): string => (leader ? `pod ${podOf(leader)}` : 'no pod');

function noLeader(patient: Patient, lease: ControllerLease): Diagnosis {
  if (!isExpired(lease, patient.now)) return undefined;
  return {
    kind: 'no-leader',
    summary: `The controller has no leader: its Lease expired and nobody took it. ${NOT_LOADED}`,
    evidence: [
      `Lease ${lease.id} was last renewed at ${iso(lease.renewedAt)}, by ${leaderOf(patient.watch)}`,
      ...affected(patient.watch),
    ],
    next: `Check that the controller may update Leases, then run: ${restart(patient)}`,
  };
}

function sharedLock(patient: Patient): Diagnosis {
  const { scope, config, watch } = patient;
  const id = classConfigOf(config, scope)?.lease;
  const source = (name: string): string =>
    JSON.stringify([config.classes[name]?.publishService, config.classes[name]?.addresses]);
  // One controller may serve two classes at one address; then one Lease is as it should be.
  const twin = Object.keys(config.classes).find(
    (name) => id && config.classes[name]?.lease === id && source(name) !== source(scope),
  );
  const other = twin ?? patient.otherClass;
  if (!other) return undefined;
  return {
    kind: 'shared-lock',
    summary: `It shares a leader lock with class ${other}, so only one of the two controllers leads. ${NOT_LOADED}`,
    evidence: [
      twin
        ? `both name Lease ${id}, held by ${leaderOf(watch)}`
        : `Lease ${id} is held by ${leaderOf(watch)}, which serves class ${other}`,
      ...affected(watch),
    ],
    next: `Give each controller its own election id (--election-id for ingress-nginx), put it in the parameter, then run: ${restart(patient)}`,
  };
}

function stalled(patient: Patient, lease: ControllerLease): Diagnosis {
  if (!patient.watch.symptom) return undefined;
  return {
    kind: 'stalled-leader',
    summary: `The leader, ${leaderOf(patient.watch)}, renews its Lease but does no work. ${NOT_LOADED}`,
    evidence: [`Lease ${lease.id} is fresh`, ...affected(patient.watch)],
    next: `Run: ${restart(patient)}`,
  };
}

function unstable({ watch }: Patient, lease: ControllerLease): Diagnosis {
  if (watch.changes.length < UNSTABLE_CHANGES) return undefined;
  const { namespace } = splitId(lease.id);
  return {
    kind: 'unstable-leadership',
    summary: `Leadership changed hands at least ${watch.changes.length} times in ${formatDuration(UNSTABLE_WINDOW)}.`,
    evidence: [
      `Lease ${lease.id} has been moving since ${iso(watch.changes[0] ?? 0)}, and is now with ${leaderOf(watch)}`,
      ...affected(watch),
    ],
    next: `Look for crashes, CPU throttling and failed renewals: ${shell`kubectl -n ${namespace} logs ${podOf(watch.leader ?? '')} --previous`}`,
  };
}

function notReporting(patient: Patient): Diagnosis {
  if (!patient.watch.symptom) return undefined;
  return {
    kind: 'not-reporting',
    summary: `The controller does not publish addresses, and there is no Lease to ask why. ${NOT_LOADED}`,
    evidence: [...present([patient.reading.missing]), ...affected(patient.watch)],
    next: `Check that the controller is set to report status, then run: ${restart(patient)}`,
  };
}

/** Says why a controller is not doing its job. A shared lock explains a stalled leader, so it is named instead. */
export function diagnose(patient: Patient): Finding[] {
  const { lease } = patient.reading;
  const shared = sharedLock(patient);
  const found = lease
    ? [shared, noLeader(patient, lease) ?? (shared ? undefined : stalled(patient, lease)), unstable(patient, lease)]
    : [shared ?? notReporting(patient)];
  return present(found).map((diagnosis) => ({ ...diagnosis, object: describeScope(patient.scope) }));
}
