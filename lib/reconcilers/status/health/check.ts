import type { ControllerScope } from '../../../controllers/discovery/scope.js';
import { LBC_SCOPE } from '../../../controllers/discovery/scope.js';
import type { Finding, FindingKind } from '../../../findings/catalogue/index.js';
import type { Subject } from '../../../findings/subject.js';
import { objectSubject, subjectKey } from '../../../findings/subject.js';
import { idOf } from '../../../kube/model.js';
import type { PlannedScope } from '../addresses/model.js';
import type { StatusReads } from '../addresses/observe.js';
import { checkAbsentControllers } from './absent-controllers.js';
import { diagnose } from './diagnose.js';
import { NO_HISTORY } from './history.js';
import type { Diagnosis } from './model.js';
import { observeControllers } from './observe.js';
import { unclearInstallFindings } from './report.js';
import type { HealthState } from './state.js';
import { checkWebhooks } from './webhooks.js';
import { readWork } from './work/index.js';

export interface HealthCheck {
  diagnoses: Diagnosis[];
  controllers: HealthState['controllers'];
  /** About single objects, absent or unclear installs, and webhooks. The healer adds those of each diagnosis. */
  findings: Finding[];
  /** The subjects that a health finding already explains, so that a scope need not report them too. */
  explained: Subject[];
  /** Every controller was judged. */
  isComplete: boolean;
  /** Whether the check could tell if a finding still holds. */
  covers(finding: Finding): boolean;
}

function coverageOf(diagnoses: Diagnosis[], unseenScopes: ControllerScope[]): HealthCheck['covers'] {
  const isKnown = ({ leadership }: Diagnosis): boolean => leadership !== 'unknown';
  return ({ subject: { type, name } }) => {
    const own = diagnoses.find(({ controller }) => controller.key === name);
    if (type === 'controller' && own) return isKnown(own);
    if (type === 'controller') return unseenScopes.length === 0;
    if (type !== 'stack') return true;
    const ofGroups = diagnoses.filter(({ controller }) => controller.profile?.groupsIngresses);
    return !unseenScopes.includes(LBC_SCOPE) && ofGroups.every(isKnown);
  };
}

function explainedBy({ hanging, failures }: Diagnosis): Subject[] {
  const ofController = failures === 'unknown' ? [] : failures.all.filter(({ cause }) => cause.culprit === 'controller');
  return [
    ...hanging.map(objectSubject),
    ...ofController.map(({ involvedObject }) => ({ type: 'Ingress' as const, name: idOf(involvedObject) })),
  ];
}

/** These only say that an Ingress has no address, or its class no source. */
const SYMPTOMS: FindingKind[] = ['not-routed', 'not-served', 'service-pending', 'source-unavailable'];

export function withoutSymptoms(findings: Finding[], { explained }: Pick<HealthCheck, 'explained'>): Finding[] {
  const keys = new Set(explained.map(subjectKey));
  return findings.filter(({ kind, subject }) => !(SYMPTOMS.includes(kind) && keys.has(subjectKey(subject))));
}

/** Diagnoses each controller of a cluster, from the status outcomes, its Lease and its Events. It writes nothing. */
export async function checkHealth(
  { clusterReads: reads, all: ingresses, probes }: StatusReads,
  state: HealthState,
  planned: PlannedScope[],
): Promise<HealthCheck> {
  // The scopes that failed, or that another run holds. Their controllers cannot be judged.
  const unseenScopes = reads.map.scopes.filter((scope) => planned.every(({ input }) => input.scope !== scope));

  // Work out what each controller should have answered.
  const { objects, findings: ofObjects } = await readWork({ reads, planned, now: reads.clock.now() });

  // Read each one's Lease, Events and probe, and diagnose it.
  const facts = await observeControllers(reads, objects, { unseenScopes, probes }, state);
  const now = reads.clock.now();
  const diagnoses = facts.map((one) => diagnose(one, state.controllers[one.controller.key] ?? NO_HISTORY, reads, now));
  const histories = Object.fromEntries(diagnoses.map(({ controller, history }) => [controller.key, history]));

  // Look for the faults that no diagnosis covers.
  const absences = await checkAbsentControllers(reads, ingresses);
  const ofWebhooks = await checkWebhooks(reads, diagnoses, ingresses);
  return {
    diagnoses,
    controllers: unseenScopes.length > 0 ? { ...state.controllers, ...histories } : histories,
    findings: [...ofObjects, ...absences.findings, ...unclearInstallFindings(reads), ...ofWebhooks],
    explained: [...absences.explained, ...diagnoses.flatMap(explainedBy)],
    isComplete: unseenScopes.length === 0,
    covers: coverageOf(diagnoses, unseenScopes),
  };
}
