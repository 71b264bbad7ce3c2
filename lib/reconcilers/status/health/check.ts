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
import type { Diagnosis } from './model.js';
import { observeControllers } from './observe.js';
import { unclearInstallFindings } from './report.js';
import type { HealthState } from './state.js';
import { historyOf } from './state.js';
import { checkWebhooks } from './webhooks.js';
import { readWork } from './work/index.js';

export interface HealthCheck {
  diagnoses: Diagnosis[];
  controllers: HealthState['controllers'];
  /**
   * Findings about single objects, absent or unclear installs, and webhooks. The healer adds each diagnosis's findings.
   */
  findings: Finding[];
  /** The subjects that a health finding already explains, so that a scope need not report them too. */
  explained: Subject[];
  /** True when every controller was diagnosed. */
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
    const groupingDiagnoses = diagnoses.filter(({ controller }) => controller.profile?.groupsIngresses);
    return !unseenScopes.includes(LBC_SCOPE) && groupingDiagnoses.every(isKnown);
  };
}

function explainedBy({ hanging, failures }: Diagnosis): Subject[] {
  const controllerFailures =
    failures === 'unknown' ? [] : failures.all.filter(({ cause }) => cause.culprit === 'controller');
  return [
    ...hanging.map(objectSubject),
    ...controllerFailures.map(({ involvedObject }) => ({ type: 'Ingress' as const, name: idOf(involvedObject) })),
  ];
}

/** Findings that only say that an object has no address, or a class no source. A health finding gives the cause. */
const SYMPTOMS: FindingKind[] = ['not-routed', 'not-served', 'service-pending', 'source-unavailable'];

export function withoutSymptoms(findings: Finding[], { explained }: Pick<HealthCheck, 'explained'>): Finding[] {
  const keys = new Set(explained.map(subjectKey));
  return findings.filter(({ kind, subject }) => !(SYMPTOMS.includes(kind) && keys.has(subjectKey(subject))));
}

/** Diagnoses each controller of a cluster, from the status outcomes, its Lease and its Events. Read-only. */
export async function checkHealth(
  { clusterReads: reads, all: ingresses, probes }: StatusReads,
  state: HealthState,
  planned: PlannedScope[],
): Promise<HealthCheck> {
  // The scopes that failed, or that another run holds. Controllers in these scopes cannot be diagnosed.
  const unseenScopes = reads.map.scopes.filter((scope) => planned.every(({ input }) => input.scope !== scope));

  // Work out what each controller should have answered.
  const { objects, findings: objectFindings } = await readWork({ reads, planned, now: reads.clock.now() });

  // Read each controller's Lease, Events and probe, and diagnose it.
  const facts = await observeControllers(reads, objects, { unseenScopes, probes }, state);
  const now = reads.clock.now();
  const diagnoses = facts.map((one) => diagnose(one, historyOf(state, one.controller.key), reads, now));
  const histories = Object.fromEntries(diagnoses.map(({ controller, history }) => [controller.key, history]));

  // Look for the faults that no diagnosis covers.
  const absences = await checkAbsentControllers(reads, ingresses);
  const webhookFindings = await checkWebhooks(reads, diagnoses, ingresses);
  return {
    diagnoses,
    controllers: unseenScopes.length > 0 ? { ...state.controllers, ...histories } : histories,
    findings: [...objectFindings, ...absences.findings, ...unclearInstallFindings(reads), ...webhookFindings],
    explained: [...absences.explained, ...diagnoses.flatMap(explainedBy)],
    isComplete: unseenScopes.length === 0,
    covers: coverageOf(diagnoses, unseenScopes),
  };
}
