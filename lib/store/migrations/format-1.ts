import { omit, partition } from 'es-toolkit';
import { MINUTE } from '../../util/time.js';
import type { Fields, RawDocument } from './raw-document.js';

// Migrates format 1, which release 0.1.0 stored. No other file knows that format. Early builds of 0.1.0 wrote fewer
// fields than later ones, so most fields are optional here. The names and strings in this file belong to format 1, and
// must never change.

const mapValues = <From, To>(all: Record<string, From> = {}, change: (value: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(all).map(([key, value]) => [key, change(value)]));

// Findings.

interface Finding1 {
  kind: string;
  reason?: string;
  object: string;
  subject?: { type: string; name: string };
}

interface Ledger1 {
  open?: { finding: Finding1 }[];
  closed?: Finding1[];
}

const SUBJECT_TYPE_OF_KIND: Record<string, string> = {
  'invalid-parameter': 'parameter',
  'rule-left-behind': 'security-group',
  'shared-cluster-tag': 'cluster-tag',
  'cluster-deleted': 'cluster',
};

/** The first build stored a finding's subject only in words. */
function subjectOf({ kind, object, subject }: Finding1): NonNullable<Finding1['subject']> {
  if (subject) return subject;
  const type = SUBJECT_TYPE_OF_KIND[kind];
  if (type) return { type, name: object };
  if (object === 'status' || object === 'cleanup') return { type: 'run', name: object };
  const [controller, ofRun, scope = '(alb)'] =
    /^(status of )?(?:class (.+)|AWS Load Balancer Controller)$/.exec(object) ?? [];
  if (controller) return { type: ofRun ? 'controller-run' : 'controller', name: scope };
  const [, objectKind, name] = /^(Ingress|Service|Gateway|TargetGroupBinding) (.+)$/.exec(object) ?? [];
  return objectKind && name ? { type: objectKind, name } : { type: 'stack', name: object };
}

/** The former kinds that are now reasons of another kind. */
const MERGED_KINDS: Record<string, Fields> = {
  'cluster-unauthorized': { kind: 'access-denied' },
  'cluster-forbidden': { kind: 'access-denied' },
  'aws-denied': { kind: 'access-denied' },
  superseded: { kind: 'leak-held' },
  'still-claimed': { kind: 'leak-held' },
  breaker: { kind: 'leak-held', alarm: 'BreakerTrips' },
};

function migrateFinding(finding: Finding1): Finding1 {
  const merged = MERGED_KINDS[finding.kind];
  if (merged) return { ...finding, subject: subjectOf(finding), reason: finding.kind, ...merged };
  if (finding.kind !== 'outdated-role') return { ...finding, subject: subjectOf(finding) };
  return { ...finding, kind: 'missing-permission', subject: { type: 'cluster-role', name: 'ingress-warden' } };
}

/**
 * False for the two kinds that are dropped, since neither asked for action. An ownerless Auto Mode stack is found again
 * as a leak, and a remedy is in the healing record.
 */
const stillExists = ({ kind }: Finding1): boolean => kind !== 'auto-mode' && kind !== 'remedy-applied';

const migrateLedger = ({ open = [], closed = [], ...same }: Ledger1): Required<Ledger1> => ({
  ...same,
  open: open
    .filter(({ finding }) => stillExists(finding))
    .map((entry) => ({ ...entry, finding: migrateFinding(entry.finding) })),
  closed: closed.filter(stillExists).map((finding) => ({ ending: 'resolved', ...migrateFinding(finding) })),
});

// The state of status and health.

interface State1<Memory> {
  memory: Memory;
  ledger: Ledger1;
}

interface Drift1 {
  pausedUntil?: number;
  rejection?: { message: string; lapsed?: true };
}

interface History1 {
  symptom?: { ingresses: string[] };
}

interface ScopeMemory1 {
  tracks?: Record<string, Drift1>;
  services?: Record<string, Drift1>;
  albs?: Fields;
  lanes?: string[];
  watch?: History1;
}

interface HealthMemory1 {
  installs?: Fields;
  controllers?: Record<string, History1>;
  healing?: Record<string, { open?: { remedy: string } }>;
}

const HEALTH = 'state#health';
const SCOPE = 'state#status#';

const ABOUT_HEALTH = [
  'no-leader',
  'stalled-leader',
  'shared-lock',
  'unstable-leadership',
  'not-reporting',
  'group-frozen',
  'gateway-pending',
];

/**
 * True for a finding that now belongs to the health state. Format 1 kept cluster-wide failures in LBC's scope, and its
 * first build kept each controller's health in that controller's scope.
 */
const movesToHealth = ({ finding }: { finding: Finding1 }): boolean =>
  finding.subject?.type === 'run' || ABOUT_HEALTH.includes(finding.kind);

function migrateDrift({ pausedUntil, rejection, ...same }: Drift1): Fields {
  const [, reason, message] = /^(\w+): (.*)$/s.exec(rejection?.message ?? '') ?? [];
  const warning = rejection && { ...omit(rejection, ['lapsed']), reason, message, isOutdated: rejection.lapsed };
  return { ...same, backOffUntil: pausedUntil, warning };
}

function migrateScope({ memory: { tracks, services, albs }, ledger }: State1<ScopeMemory1>): Fields {
  const findings = migrateLedger(ledger);
  return {
    state: { drift: mapValues({ ...tracks, ...services }, migrateDrift), albs },
    findings: { ...findings, open: findings.open.filter((entry) => !movesToHealth(entry)) },
  };
}

const migrateHistory = ({ symptom, ...same }: History1): Fields => ({
  ...same,
  missedWork: symptom && { ...omit(symptom, ['ingresses']), objects: symptom.ingresses },
});

/** A remedy was stored in words: "evict Pod net/a". */
function migrateRemedy(words: string): Fields {
  const [type, kind, namespace, name] = words.split(/[ /]/);
  return { type, target: { kind, namespace, name } };
}

function migrateHealth(own: State1<HealthMemory1> | undefined, scopes: RawDocument[]): Fields {
  const { installs, controllers = {}, healing } = own?.memory ?? {};
  const findings = migrateLedger(own?.ledger ?? {});
  const classes: string[] = [];
  for (const { sk, value } of scopes) {
    const { memory, ledger } = value as State1<ScopeMemory1>;
    if (memory.watch) controllers[sk.slice(SCOPE.length)] ??= memory.watch;
    classes.push(...(memory.lanes ?? []));
    findings.open.push(...migrateLedger(ledger).open.filter(movesToHealth));
  }
  const state = {
    classes,
    installs,
    controllers: mapValues(controllers, migrateHistory),
    healing: mapValues(healing, ({ open, ...same }) => ({
      ...same,
      open: open && { ...open, remedy: migrateRemedy(open.remedy) },
    })),
  };
  return { state, findings };
}

// Cleanup.

interface CleanupMemory1 {
  surveyedAt?: number;
  sightings?: Fields;
  deletions?: Fields;
  inspectedAt?: Fields;
  claimedBy?: Fields;
  breakerHeld?: string[];
  unprotected?: string[];
  lapsed?: string[];
}

function migrateCleanup({ memory, ledger }: State1<CleanupMemory1>): Fields {
  const { surveyedAt, sightings, deletions, inspectedAt, claimedBy, breakerHeld, unprotected, lapsed, ...same } =
    memory;
  const flags = (ids: string[] = []): Fields => Object.fromEntries(ids.map((id) => [id, true]));
  const byField = {
    orphanTimer: sightings,
    deletion: deletions,
    evaluatedAt: inspectedAt,
    claimedBy,
    isHeldByBreaker: flags(breakerHeld),
    isUnprotected: flags(unprotected),
    hadApprovalLapse: flags(lapsed),
  };
  const candidates: Record<string, Fields> = {};
  for (const [field, byId = {}] of Object.entries(byField))
    for (const [id, value] of Object.entries(byId)) candidates[id] = { ...candidates[id], [field]: value };
  return { state: { ...same, snapshotAt: surveyedAt, candidates }, findings: migrateLedger(ledger) };
}

interface Approval1 {
  stack: string;
  traffic?: number;
  resources: string[];
  outsideUsers?: string[];
}

/** Pointers and neighbours were stored in words. */
function migrateOutsideUser(words: string): string {
  const [, type, name, set = '', zone] = /^Route 53 (\S+) record (\S+)(?: \((.*)\))? in zone ([^,]+)/.exec(words) ?? [];
  if (zone) return `route53 ${zone} ${type} ${name} ${set}`;
  return words.replace('an origin of CloudFront distribution', 'cloudfront').replace(/^the list of .*/, 'cluster-list');
}

/**
 * Drops `traffic`, which in format 1 was the day's busiest hour. CloudWatch is then queried for the time of the
 * approval.
 */
function migrateApproval({ stack, traffic: _, outsideUsers = [], ...same }: Approval1): Fields {
  const names = [[stack], [stack.replace(/^.*?:/, ''), ...same.resources], stack.split('#').slice(1)];
  return { ...same, candidate: stack, names, outsideUsers: outsideUsers.map(migrateOutsideUser) };
}

interface Proposal1 {
  explanation?: { step: string; why?: string };
  releases: string[];
  approval: Approval1;
}

function migrateProposal({ releases, approval, ...same }: Proposal1): Fields {
  const { step = 'hold', why = '' } = same.explanation ?? {};
  const toRelease = (label: string): Fields => {
    const [kind, namespace, name] = label.split(/[ /]/);
    return { object: { kind, namespace, name } };
  };
  return {
    ...same,
    id: approval.stack,
    step,
    why,
    approved: why.startsWith('approval of '),
    releases: releases.map(toRelease),
    approval: migrateApproval(approval),
  };
}

// The journal and the records.

interface Entry1 {
  event: string;
  stack: string;
  snapshot?: unknown;
  backupVersion?: number;
}

const SUBJECT_TYPE_OF_EVENT: Record<string, string> = {
  repaired: 'statuses',
  paused: 'pause',
  resumed: 'pause',
  snoozed: 'finding',
  unsnoozed: 'finding',
};

function migrateEntry({ stack: name, snapshot, backupVersion = 1, ...same }: Entry1): Fields {
  const type =
    SUBJECT_TYPE_OF_EVENT[same.event] ?? (/^(Deployment|DaemonSet|StatefulSet) /.test(name) ? 'workload' : 'stack');
  return { ...same, subject: { type, name }, backup: snapshot && { version: backupVersion, resources: snapshot } };
}

function migrateRecord({ config, ...same }: { config: { status: { repairAfter: number } } }): Fields {
  const status = { stallAfter: 5 * config.status.repairAfter, discover: false, services: false, ...config.status };
  const heal = { mode: 'observe', dataPlane: false, cooldown: 30 * MINUTE };
  return {
    ...same,
    config: { heal, probe: { every: 'off', namespace: 'ingress-warden' }, page: true, ...config, status },
  };
}

/** Migrations by sort key prefix. Any other document is the same in formats 1 and 2. */
const MIGRATIONS: [prefix: string, migrate: (value: never) => unknown][] = [
  [SCOPE, migrateScope],
  ['state#cleanup', migrateCleanup],
  ['state#', ({ memory, ledger }: State1<Fields>) => ({ state: memory, findings: migrateLedger(ledger) })],
  ['approval#', migrateApproval],
  ['plan#', (plan: { proposals: Proposal1[] }) => ({ ...plan, proposals: plan.proposals.map(migrateProposal) })],
  ['entry#', migrateEntry],
  ['record#', migrateRecord],
  ['pause#', (pause: { arn?: string }) => ({ ...pause, key: pause.arn ?? 'fleet' })],
];

/** Gives the format 1 documents of one partition the shape of format 2. */
export function fromFormat1(documents: RawDocument[]): RawDocument[] {
  const [old, current] = partition(documents, ({ format }) => format === 1);
  const [[health], others] = partition(old, ({ sk }) => sk === HEALTH);
  const migrated = others.map((document) => {
    const [, migration] = MIGRATIONS.find(([prefix]) => document.sk.startsWith(prefix)) ?? [];
    return migration ? { ...document, value: migration(document.value as never) } : document;
  });
  const scopes = old.filter(({ sk }) => sk.startsWith(SCOPE));
  if (health || (scopes.length > 0 && current.every(({ sk }) => sk !== HEALTH))) {
    const value = migrateHealth(health?.value as State1<HealthMemory1> | undefined, scopes);
    migrated.push({ sk: HEALTH, format: 1, parts: health?.parts ?? 0, value });
  }
  return [...current, ...migrated];
}

/**
 * Returns the sort key prefix of the documents that must be read to migrate `sk`, if any. Format 1 kept part of the
 * health state in other documents.
 */
export const prefixToMigrateWith = (sk: string, stored: RawDocument | undefined): string | undefined =>
  sk === HEALTH && (stored?.format ?? 1) === 1 ? 'state#' : undefined;
