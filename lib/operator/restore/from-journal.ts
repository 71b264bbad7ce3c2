import { isEqual, takeWhile, uniq, uniqWith } from 'es-toolkit';
import type { ResourceBackup } from '../../aws/backup.js';
import { BACKUP_VERSION } from '../../aws/backup.js';
import type { JournalEntry } from '../../store/journal.js';
import { WHOLE_FLEET } from '../../store/journal.js';
import { msg, wardenCommand } from '../../util/message.js';
import { count, listSome } from '../../util/text.js';
import { CommandError, UsageError } from '../errors.js';
import type { Journals } from '../journals.js';
import { entriesOf } from '../journals.js';
import { findNamed } from '../names.js';
import type { StackBackup } from './builder.js';
import { isTargetGroup } from './builder.js';
import { dnsNamesInBackup, namesInBackup, restoreTemplate } from './template.js';

export interface RestoreOptions {
  cluster?: string;
  /** The backup's ISO 8601 time, or a prefix of it. */
  at?: string;
  /** Whether to register the targets that the target groups had. */
  targets: boolean;
  /** Whether that includes IP addresses, which the VPC soon gives to other pods. */
  ipTargets?: boolean;
}

type BackedUp = JournalEntry & Required<Pick<JournalEntry, 'backup'>>;

const hasBackup = (entry: JournalEntry): entry is BackedUp => entry.event === 'deleting' && entry.backup !== undefined;

const namesOf = ({ subject: { name }, backup }: BackedUp): string[][] => [
  [name],
  [name.replace(/^[^:]*:|@.*$/g, ''), ...namesInBackup(backup.resources)],
];

/** The rules of the `revoking` entries that follow a deletion's first entry. */
function laterRulesOf(entry: BackedUp, entries: JournalEntry[]): StackBackup['laterRules'] {
  const later = entries.slice(entries.indexOf(entry) + 1).filter(({ subject }) => isEqual(subject, entry.subject));
  const rules = takeWhile(later, ({ event }) => event === 'revoking').flatMap(({ backup }) => backup?.resources ?? []);
  return uniqWith(
    rules.flatMap(({ revokedRules = [] }) => revokedRules),
    isEqual,
  );
}

/** Picks the latest backup that has a load balancer, because a later backup may hold only the remains of the stack. */
function selectBackup(entries: JournalEntry[], text: string, { at = '' }: RestoreOptions): BackedUp {
  const isEmpty = (entry: BackedUp): boolean =>
    entry.backup.resources.length + laterRulesOf(entry, entries).length === 0;
  const found = findNamed(
    entries.filter(hasBackup).filter((entry) => !isEmpty(entry)),
    namesOf,
    text,
  );
  const stacks = uniq(found.map(({ subject }) => subject.name));
  if (stacks.length === 0)
    throw new UsageError(
      msg`The journal has no backup of "${text}"; to see what it has, run: ${wardenCommand`history`}`,
    );
  if (stacks.length > 1) throw new UsageError(`"${text}" could mean ${listSome(stacks)}; name one of these.`);
  const matchingTime = found.filter((entry) => entry.at.startsWith(at));
  const entry =
    matchingTime.findLast(({ backup }) => dnsNamesInBackup(backup.resources).length > 0) ?? matchingTime.at(-1);
  if (entry) return entry;
  const times = found.map((other) => other.at).reverse();
  throw new UsageError(`No backup of ${stacks[0]} was made at ${at}; give --at one of ${listSome(times)}.`);
}

/** Returns notes for the operator: whether the deletion is unfinished, and which other backups the stack has. */
function journalNotes(entry: BackedUp, entries: JournalEntry[]): string[] {
  const stackEntries = entries.filter(({ subject, event }) => isEqual(subject, entry.subject) && event !== 'revoking');
  const next = stackEntries[stackEntries.indexOf(entry) + 1];
  const otherTimes = stackEntries.filter((other) => other !== entry && hasBackup(other)).map(({ at }) => at);
  return [
    ...(next?.event === 'deleted'
      ? []
      : ['The journal does not show this deletion as finished. Names that are still taken will fail the deployment.']),
    ...(otherTimes.length > 0
      ? [`This is the backup of ${entry.at}. For another, give --at ${listSome(otherTimes)}.`]
      : []),
  ];
}

const hasIpTargets = (resource: ResourceBackup): boolean =>
  isTargetGroup(resource) && resource.description.TargetType === 'ip';

/** Returns the resources with only the targets that were asked for, and a note on the IP targets that were not. */
function selectTargets(
  all: ResourceBackup[],
  { targets, ipTargets }: RestoreOptions,
): { resources: ResourceBackup[]; notes: string[] } {
  const keepsTargets = (resource: ResourceBackup): boolean => targets && (ipTargets || !hasIpTargets(resource));
  const leftOut = all.flatMap((resource) => (keepsTargets(resource) ? [] : (resource.targets ?? [])));
  const note = `Left out ${count(leftOut.length, 'IP target')}, since other pods may have those addresses by now. To register them anyway, pass --ip-targets.`;
  return {
    resources: all.map((resource) => (keepsTargets(resource) ? resource : { ...resource, targets: [] })),
    notes: targets && leftOut.length > 0 ? [note] : [],
  };
}

/** Finds a stack's backup in the journal, and returns its template with notes for the person who deploys it. */
export async function restoreFromJournal(
  journals: Journals,
  text: string,
  options: RestoreOptions,
): Promise<{ template: unknown; notes: string[] }> {
  const entries: JournalEntry[] = [];
  const arns = journals.arns.filter((arn) => arn !== WHOLE_FLEET.arn);
  if (options.cluster === undefined && arns.length > 1)
    throw new UsageError(`The journal has several clusters; pass --cluster with one of ${listSome(arns)}.`);
  for await (const { entry: found } of entriesOf(journals))
    if (
      hasBackup(found)
        ? findNamed([found], namesOf, text).length > 0
        : entries.some(({ subject }) => isEqual(subject, found.subject))
    )
      entries.push(found);
  const entry = selectBackup(entries, text, options);
  const { subject, at, backup } = entry;
  if (backup.version > BACKUP_VERSION)
    throw new CommandError(
      `The backup has version ${backup.version}, which this release cannot read; upgrade ingress-warden.`,
    );
  const { resources, notes: targetNotes } = selectTargets(backup.resources, options);
  const { template, notes } = restoreTemplate({
    stack: subject.name,
    at,
    version: backup.version,
    resources,
    laterRules: laterRulesOf(entry, entries),
  });
  return { template, notes: [...notes, ...targetNotes, ...journalNotes(entry, entries)] };
}
