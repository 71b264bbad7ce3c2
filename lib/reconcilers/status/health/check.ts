import { compact } from 'es-toolkit';
import { mayServeGateways } from '../../../controllers/discovery/gateways.js';
import { areInstallsUnread } from '../../../controllers/discovery/install-cache.js';
import type { CheckName } from '../../../findings/catalogue/entry.js';
import type { Finding, FindingKind } from '../../../findings/catalogue/index.js';
import type { Subject } from '../../../findings/subject.js';
import { objectSubject, subjectKey } from '../../../findings/subject.js';
import type { Probe } from '../../../kube/model.js';
import { idOf, isRouteKind } from '../../../kube/model.js';
import type { PlannedScope } from '../addresses/model.js';
import type { StatusReads } from '../addresses/observe.js';
import { checkAbsentControllers } from './absent-controllers.js';
import { diagnose } from './diagnose.js';
import type { Diagnosis } from './model.js';
import { observeControllers } from './observe.js';
import { readPodFailure } from './pods.js';
import { unclearInstallFindings } from './report.js';
import type { HealthState } from './state.js';
import { historyOf } from './state.js';
import { checkUnrecognisedControllers } from './unrecognised-controllers.js';
import { readWork } from './work/index.js';

export interface HealthCheck {
  diagnoses: Diagnosis[];
  /** What to remember for the next run. */
  state: Pick<HealthState, 'controllers' | 'waitingSince'>;
  /**
   * Findings about single objects, and absent or unclear installs. The healer adds each diagnosis's findings.
   */
  findings: Finding[];
  /** The subjects that a health finding already explains, so that a scope need not report them too. */
  explained: Subject[];
  /** True when every controller was diagnosed. */
  isComplete: boolean;
  /** The checks beside the diagnoses that read all that they need. */
  completed: CheckName[];
  /** True when a controller could be missing from the diagnoses. */
  isDiscoveryUnread: boolean;
  /** True when the diagnoses could tell whether a finding about this controller or stack still holds. */
  isDiagnosed(subject: Subject): boolean;
}

/** `mayBeMissing` says whether a controller could have been left out of the diagnoses for want of a read. */
function diagnosedSubjects(
  diagnoses: Diagnosis[],
  { mayBeMissing }: { mayBeMissing: boolean },
): HealthCheck['isDiagnosed'] {
  const isKnown = ({ leadership, hasUnreadInput }: Diagnosis): boolean => leadership !== 'unknown' && !hasUnreadInput;
  return ({ type, name }) => {
    const own = diagnoses.filter(({ controller }) =>
      type === 'controller' ? controller.key === name : controller.profile?.groupsIngresses,
    );
    return own.length > 0 ? own.every(isKnown) : !mayBeMissing;
  };
}

function explainedBy({ hanging, failures, leadership, objects }: Diagnosis): Subject[] {
  const isLeaderAtFault = ['no-leader', 'stalled-leader', 'not-reporting'].includes(leadership);
  const waitingRoutes = isLeaderAtFault ? objects.filter(({ kind, work }) => work && isRouteKind(kind)) : [];
  const controllerFailures = failures.value?.all.filter(({ cause }) => cause.culprit === 'controller') ?? [];
  return [
    ...[...hanging, ...waitingRoutes].map(objectSubject),
    ...controllerFailures.map(({ involvedObject }) => ({ type: 'Ingress' as const, name: idOf(involvedObject) })),
  ];
}

/** Findings that only say that an object or a class has no working address, or a route no answer. Another finding gives the cause. */
const SYMPTOMS: FindingKind[] = [
  'address-missing',
  'dead-address',
  'route-pending',
  'not-routed',
  'not-served',
  'service-pending',
  'source-unavailable',
];

export function withoutSymptoms(findings: Finding[], { explained }: Pick<HealthCheck, 'explained'>): Finding[] {
  const keys = new Set(explained.map(subjectKey));
  return findings.filter(({ kind, subject }) => !(SYMPTOMS.includes(kind) && keys.has(subjectKey(subject))));
}

/** Diagnoses each controller of a cluster, from the status outcomes, its Lease and its Events. Read-only. */
export async function checkHealth(
  { clusterReads: reads, all: ingresses }: StatusReads,
  state: HealthState,
  { planned, probes }: { planned: PlannedScope[]; probes: Probe[] },
): Promise<HealthCheck> {
  // The scopes that failed, or that another run holds. Controllers in these scopes cannot be diagnosed.
  const unseenScopes = reads.map.scopes.filter((scope) => planned.every(({ input }) => input.scope !== scope));

  // Work out what each controller should have answered.
  const {
    objects,
    findings: objectFindings,
    unread,
    waitingSince,
  } = await readWork(reads, planned, state.waitingSince);

  const isDiscoveryUnread =
    areInstallsUnread(reads.installs) ||
    planned.some(({ input }) => input.hasUnreadInput) ||
    reads.map.installs.some(({ namespaceSelector }) => reads.map.isUnread(namespaceSelector));
  // A grant that has never covered routes takes nothing away, since no finding and no remedy has rested on them.
  const areGatewaysUnread = unread === 'gateways' || (unread === 'routes' && state.hasReadRoutes === true);

  // Read each controller's Lease, Events and probe, and diagnose it.
  const facts = await observeControllers(reads, objects, { unseenScopes, probes }, state);
  const now = reads.clock.now();
  const diagnoses: Diagnosis[] = facts.map((one) => ({
    ...diagnose(one, historyOf(state, one.controller.key), reads, now),
    hasUnreadInput: isDiscoveryUnread || (areGatewaysUnread && mayServeGateways(one.controller)),
  }));
  for (const diagnosis of diagnoses) diagnosis.podFailure = await readPodFailure(reads.kube, diagnosis);
  const mayBeMissing = unseenScopes.length > 0 || isDiscoveryUnread || areGatewaysUnread;
  const histories = Object.fromEntries(diagnoses.map(({ controller, history }) => [controller.key, history]));

  // Look for the faults that no diagnosis covers.
  const { value: absences } = await reads.failedCalls.read(checkAbsentControllers(reads, ingresses));

  const { value: unrecognised } = absences
    ? await reads.failedCalls.read(checkUnrecognisedControllers(reads, ingresses))
    : {};
  const explained = [...(absences?.explained ?? []), ...diagnoses.flatMap(explainedBy)];
  const completed = compact<CheckName | false | undefined>([
    'addresses',
    absences && 'absent-controllers',
    unread !== 'gateways' && 'gateways',
    !unread && 'routes',
    unrecognised && 'unrecognised-controllers',
  ]);
  return {
    diagnoses,
    state: { controllers: mayBeMissing ? { ...state.controllers, ...histories } : histories, waitingSince },
    findings: [
      ...withoutSymptoms([...objectFindings, ...(unrecognised ?? [])], { explained }),
      ...(absences?.findings ?? []),
      ...unclearInstallFindings(reads),
    ],
    explained,
    isComplete: unseenScopes.length === 0,
    completed: isDiscoveryUnread ? [] : completed,
    isDiscoveryUnread,
    isDiagnosed: diagnosedSubjects(diagnoses, { mayBeMissing }),
  };
}
