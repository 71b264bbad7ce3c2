import { isEqual, takeWhile, uniq, uniqWith } from 'es-toolkit';
import { BACKUP_VERSION } from '../../aws/backup.js';
import { CliError, WrongCall } from '../../operator/errors.js';
import { entriesOf, selectJournals } from '../../operator/journals.js';
import { findNamed } from '../../operator/names.js';
import type { StackBackup } from '../../operator/restore/builder.js';
import { dnsNamesInBackup, namesInBackup, restoreTemplate } from '../../operator/restore/template.js';
import type { JournalEntry } from '../../store/journal.js';
import { WHOLE_FLEET } from '../../store/journal.js';
import { listSome } from '../../util/text.js';
import type { CommandDefinition } from '../command.js';
import { JOURNAL_FLAG, ONE_CLUSTER_FLAG } from '../command.js';
import { jsonLines, progress } from '../output/terminal.js';

interface Flags {
  cluster?: string;
  at?: string;
  targets: boolean;
  journal?: string;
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

/** The latest backup with a load balancer: a later one may hold only what was left of the stack. */
function selectBackup(entries: JournalEntry[], text: string, { at = '' }: Flags): BackedUp {
  const isEmpty = (entry: BackedUp): boolean =>
    entry.backup.resources.length + laterRulesOf(entry, entries).length === 0;
  const found = findNamed(
    entries.filter(hasBackup).filter((entry) => !isEmpty(entry)),
    namesOf,
    text,
  );
  const stacks = uniq(found.map(({ subject }) => subject.name));
  if (stacks.length === 0)
    throw new WrongCall(`The journal has no backup of "${text}"; to see what it has, run: ingress-warden history`);
  if (stacks.length > 1) throw new WrongCall(`"${text}" could mean ${listSome(stacks)}; name one of these.`);
  const timely = found.filter((entry) => entry.at.startsWith(at));
  const entry = timely.findLast(({ backup }) => dnsNamesInBackup(backup.resources).length > 0) ?? timely.at(-1);
  if (entry) return entry;
  const times = found.map((other) => other.at).reverse();
  throw new WrongCall(`No backup of ${stacks[0]} was made at ${at}; give --at one of ${listSome(times)}.`);
}

/** What the rest of the journal says about this deletion. */
function journalNotes(entry: BackedUp, entries: JournalEntry[]): string[] {
  const ofStack = entries.filter(({ subject, event }) => isEqual(subject, entry.subject) && event !== 'revoking');
  const next = ofStack[ofStack.indexOf(entry) + 1];
  const otherTimes = ofStack.filter((other) => other !== entry && hasBackup(other)).map(({ at }) => at);
  return [
    ...(next?.event === 'deleted'
      ? []
      : ['The journal does not show this deletion as finished. Names that are still taken will fail the deployment.']),
    ...(otherTimes.length > 0
      ? [`This is the backup of ${entry.at}. For another, give --at ${listSome(otherTimes)}.`]
      : []),
  ];
}

export const restore: CommandDefinition<Flags> = {
  usage: 'restore <stack>',
  description: 'Print a CloudFormation template that re-creates a deleted stack from its backup. Creates nothing.',
  examples: ['restore ingress:shop/web --cluster prod > web.json'],
  flags: {
    cluster: ONE_CLUSTER_FLAG,
    at: {
      usage: '--at <time>',
      description: "the backup's time as history shows it, or its start (default: the latest)",
    },
    targets: { usage: '--no-targets', description: 'leave the target groups empty' },
    journal: JOURNAL_FLAG,
  },
  async run(invocation) {
    const {
      flags,
      args: [text = ''],
    } = invocation;
    const entries: JournalEntry[] = [];
    const journals = await selectJournals(invocation);
    const arns = journals.arns.filter((arn) => arn !== WHOLE_FLEET.arn);
    if (flags.cluster === undefined && arns.length > 1)
      throw new WrongCall(`The journal has several clusters; pass --cluster with one of ${listSome(arns)}.`);
    for await (const found of entriesOf(journals))
      if (
        hasBackup(found)
          ? findNamed([found], namesOf, text).length > 0
          : entries.some(({ subject }) => isEqual(subject, found.subject))
      )
        entries.push(found);
    const entry = selectBackup(entries, text, flags);
    const { subject, at, backup } = entry;
    if (backup.version > BACKUP_VERSION)
      throw new CliError(
        `The backup has version ${backup.version}, which this release cannot read; upgrade ingress-warden.`,
      );
    const resources = flags.targets
      ? backup.resources
      : backup.resources.map((resource) => ({ ...resource, targets: [] }));
    const { template, notes } = restoreTemplate({
      stack: subject.name,
      at,
      version: backup.version,
      resources,
      laterRules: laterRulesOf(entry, entries),
    });
    progress(...notes, ...journalNotes(entry, entries));
    return { json: template, lines: jsonLines(template) };
  },
};
