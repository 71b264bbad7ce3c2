import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { contextSchema } from '../../lib/cdk/stack.js';
import { buildProgram } from '../../lib/cli/program.js';
import { parseFleetRule } from '../../lib/config/fleet-rule.js';
import { NOWHERE, parseOffline } from '../../lib/config/parse.js';
import { ALARM_METRICS, REASONS } from '../../lib/findings/catalogue/entry.js';
import { CATALOGUE } from '../../lib/findings/catalogue/index.js';
import { ACTIVITY_METRICS } from '../../lib/findings/delivery/metrics.js';
import { MEMBER_GUARDS, STACK_GUARDS } from '../../lib/reconcilers/cleanup/plan/guards/index.js';
import { generatedFiles } from '../../scripts/generated.js';

const read = (path) => readFileSync(path, 'utf8');
const pages = ['README.md', ...readdirSync('docs').map((file) => `docs/${file}`)];
const rowsOf = (page) =>
  read(`docs/${page}.md`)
    .split('\n')
    .filter((line) => line.startsWith('| `'))
    .map((line) =>
      line
        .split('|')
        .slice(1, -1)
        .map((cell) => cell.trim().replaceAll('`', '')),
    );

it.each(Object.entries(generatedFiles()))('%s is as npm run generate writes it', (path, text) => {
  expect(read(path)).toBe(text);
});

/** The runbook's chapter for each check's findings. */
const CHAPTERS = {
  fleet: 'The warden',
  access: 'Reaching a cluster',
  health: 'Controllers',
  'absent-controllers': 'Controllers',
  'unrecognised-controllers': 'Controllers',
  gateways: 'Gateways',
  routes: 'Gateways',
  webhooks: 'Controllers',
  probes: 'Controllers',
  'entry-points': 'Entry points',
  addresses: 'Status',
  cleanup: 'Cleanup',
  leftovers: 'Cleanup',
  'dangling-pointers': 'Cleanup',
  doctor: 'Doctor',
};

it("the runbook has one entry for each kind of finding, in its check's chapter, and names each reason", () => {
  const entries = read('docs/runbook.md')
    .split(/^## /m)
    .flatMap((chapter) => [...chapter.matchAll(/^### (.*)/gm)].map(([, kind]) => `${chapter.split('\n')[0]}: ${kind}`));
  const ofAlarms = ['silent', 'dead-letters', 'backlog', 'throttled', 'failing-notifications', 'undelivered-pages'];
  expect(entries.sort()).toEqual(
    [
      ...Object.entries(CATALOGUE).map(([kind, { check }]) => `${CHAPTERS[check]}: ${kind}`),
      ...ofAlarms.map((alarm) => `${CHAPTERS.fleet}: ${alarm}`),
    ].sort(),
  );
  for (const reason of REASONS) expect(read('docs/runbook.md')).toContain(`\`${reason}\``);
});

it('the cleanup page lists each guard and whether an approval overrides it', () => {
  const listed = rowsOf('cleanup').filter((row) => ['yes', 'no'].includes(row[2]));
  expect(Object.fromEntries(listed.map(([name, , lifts]) => [name, lifts === 'yes']))).toEqual(
    Object.fromEntries([...STACK_GUARDS, ...MEMBER_GUARDS].map(({ name, overridable }) => [name, overridable])),
  );
});

it('the configuration page lists each key with its default', () => {
  const keysIn = ({ properties = {}, additionalProperties }, path) => [
    ...Object.entries(properties).flatMap(([key, schema]) => [path + key, ...keysIn(schema, `${path}${key}.`)]),
    ...(additionalProperties ? keysIn(additionalProperties, `${path}*.`) : []),
  ];
  const rows = rowsOf('configuration');
  expect(['status', 'heal', 'probe', 'cleanup', ...rows.map(([key]) => key)].sort()).toEqual(
    [...new Set(['cluster', 'fleet'].flatMap((name) => keysIn(JSON.parse(read(`schema/${name}.schema.json`)), '')))]
      .filter((key) => key !== 'match')
      .sort(),
  );
  for (const [key, value] of rows.filter((row) => /^(status|heal|cleanup)\.(?!classes|stallAfter)/.test(row[0]))) {
    expect(parseOffline('prod', `${key.replace('.', ':\n  ')}: ${value}`)).toEqual(parseOffline('prod', '{}'));
  }
});

it('the CLI page lists each command with its flags', () => {
  const common = ['--profile', '--region', '--account', '--prefix', '--table', '--json'];
  const leaves = (command, path) =>
    command.commands.length > 0
      ? command.commands.flatMap((sub) => leaves(sub, [...path, sub.name()]))
      : [
          [
            path.join(' '),
            command.options
              .map(({ long }) => long)
              .filter((flag) => !common.includes(flag))
              .join(', '),
          ],
        ];
  const commandRows = rowsOf('cli').filter((row) => row.length === 3);
  expect(commandRows.map((row) => row.slice(0, 2))).toEqual(leaves(buildProgram(), []));
});

it('each metric, prop and -c key is on its page', () => {
  for (const name of [...ALARM_METRICS, ...ACTIVITY_METRICS]) expect(read('docs/alarms.md')).toContain(`\`${name}\``);
  const props = [
    ...read('lib/cdk/props.ts')
      .split('IngressWardenProps')[1]
      .matchAll(/readonly (\w+)/g),
  ].map(([, name]) => name);
  for (const name of [...props, ...Object.keys(contextSchema.shape)])
    expect(read('docs/deploy.md')).toContain(`\`${name}\``);
});

it('every parameter in the docs is valid, and every link leads somewhere', () => {
  const samples = pages.flatMap((page) =>
    [...read(page).matchAll(/```yaml\n([^`]*)/g)].map(([, text]) =>
      text.startsWith('match:') ? parseFleetRule({ id: 'ci' }, text, NOWHERE) : parseOffline('prod', text),
    ),
  );
  expect(samples.length).toBeGreaterThan(0);
  const links = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^)#]+)/g)].map(([, path]) => join(dirname(page), path)),
  );
  expect(links.filter((path) => !existsSync(path))).toEqual([]);
});
