import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { PROFILES } from '../../lib/controllers/profiles/index.js';

const STATUS = 'lib/reconcilers/status';
const CLEANUP = 'lib/reconcilers/cleanup';
/** The pure code. Any file of a reconciler that is named `plan` or `planner` is included, wherever it is. */
const PLANNERS = [
  'lib/reconcilers/**/{plan,planner}.ts',
  'lib/findings/catalogue/*.ts',
  `${CLEANUP}/{plan,ownership}/**/*.ts`,
  `${CLEANUP}/state.ts`,
  `${STATUS}/addresses/{drift,sources/*}.ts`,
  `${STATUS}/health/{work/ingress,work/service,work/gateway,work/route,activity,history,stall,diagnose}.ts`,
  `${STATUS}/healing/{limits,remedy}.ts`,
  `${STATUS}/entry-points/{addresses,report}.ts`,
];

/** A pattern that matches nothing would check nothing. */
function filesOf(...patterns) {
  return patterns.flatMap((pattern) => {
    const files = globSync(pattern);
    if (files.length === 0) throw new Error(`${pattern} matches no file`);
    return files;
  });
}

/** Everything that these files load at run time. Imports of types do not count. */
async function loadedBy(patterns) {
  const { metafile } = await build({
    entryPoints: filesOf(...patterns),
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    write: false,
    outdir: 'out',
    metafile: true,
  });
  return Object.entries(metafile.inputs).flatMap(([file, { imports }]) => [file, ...imports.map(({ path }) => path)]);
}

it('fails on a pattern that matches nothing', () => {
  expect(() => filesOf('lib/index.ts', 'lib/moved-away/*.ts')).toThrow('lib/moved-away/*.ts matches no file');
});

it.each([
  [
    'planners load no client',
    PLANNERS,
    /^@(?!aws-sdk\/util-arn)|^node:(?!net|crypto)|^lib\/(runtime|operator|cli|cdk)\/|\/apply|client|connection|table/,
  ],
  [
    'reconcilers reach AWS and Kubernetes only through what is passed in',
    ['lib/reconcilers/**/*.ts', 'lib/runtime/dispatcher.ts'],
    /^@(aws|kubernetes|smithy)|^lib\/(cli|cdk)\//,
  ],
  ['the handlers load neither the CDK nor the CLI', ['functions/*.ts'], /^aws-cdk-lib|^constructs|^lib\/(cdk|cli)\//],
  ['the CLI does not load the CDK', ['bin/ingress-warden.ts'], /^aws-cdk-lib|^constructs|^lib\/cdk\//],
  ['the construct loads no SDK', ['lib/index.ts'], /^@(aws|kubernetes|smithy)/],
])('%s', async (_, patterns, forbidden) => {
  expect((await loadedBy(patterns)).filter((path) => forbidden.test(path))).toEqual([]);
});

/** Every client is asynchronous, so code that cannot wait cannot use one. */
const IMPURE = /\b(async|await|Promise|Date\.now|Math\.random|process\.env)\b|\.then\(|clock\.now|new Date\(\)/;

it("planners and cleanup's reports neither wait for anything nor read the time", () => {
  const isImpure = (file) => IMPURE.test(readFileSync(file, 'utf8').replace(/^\s*(\/?\*|\/\/).*/gm, ''));
  expect(filesOf(...PLANNERS, `${CLEANUP}/report/*.ts`).filter(isImpure)).toEqual([]);
  expect(isImpure('lib/reconcilers/status/addresses/observe.ts')).toBe(true);
});

const filesWith = (pattern, allowed) =>
  filesOf('lib/**/*.ts')
    .filter((file) => !file.startsWith(allowed) && pattern.test(readFileSync(file, 'utf8')))
    .sort();

it("names no controller's flag or Event reason outside lib/controllers", () => {
  const reasons = PROFILES.flatMap(({ events }) => [...events.failed, ...events.applied, ...events.fromLeader]);
  const flags = 'cluster-name|election-id|publish-service|watch-namespace|ingress-class|external-service';
  // The AWS CLI has a --cluster-name too.
  const named = new RegExp(`(?<!--region \\S+ )--(${flags})|['"\`](${reasons.join('|')})\\b`);
  expect(filesWith(named, 'lib/controllers/')).toEqual([]);
});

it('looks at a 403 only in the clients', () => {
  expect(filesWith(/[(,=[] ?403\b/, 'lib/kube/').filter((file) => !file.startsWith('lib/aws/'))).toEqual([]);
  expect(filesWith(/[(,=[] ?403\b/, 'lib/aws/')).toContain('lib/kube/errors.ts');
});

it('writes every kubectl command through the helper that names the cluster', () => {
  expect(filesWith(/kubectl (-|get |apply |create |describe |rollout restart \S*\/)/, 'lib/kube/kubectl.ts')).toEqual(
    [],
  );
});

/** A comparison of a profile or its id, on either side of the operator, or a switch on one. */
const PROFILE = String.raw`\bprofile(\??\.id)?`;
const COMPARES_PROFILE = new RegExp(
  String.raw`${PROFILE} [!=]== (?!undefined)|[!=]== [\w.?]*${PROFILE}(?![\w.?])|switch \([\w.?]*${PROFILE}\)`,
);

it.each([
  ['profile.id === install.profile', true],
  ["controller.profile?.id !== 'alb'", true],
  ['lbc === controller.profile', true],
  ['switch (profile.id) {', true],
  ['profile === undefined', false],
  ['finalizer === profile.serviceFinalizer', false],
])('tells whether "%s" compares a profile', (code, expected) => {
  expect(COMPARES_PROFILE.test(code)).toBe(expected);
});

it('compares with no profile outside lib/controllers', () => {
  expect(filesWith(COMPARES_PROFILE, 'lib/controllers/')).toEqual([]);
});

it('words findings only in the catalogue', () => {
  expect(filesWith(/\b(summary|next):\s+(msg)?['"`]/, 'lib/findings/catalogue/')).toEqual([
    // An alarm's page, a finding's age in the terminal, a page about many clusters, a closed finding's step, and
    // the test page.
    'lib/cdk/pager-duty.ts',
    'lib/cli/commands/status.ts',
    'lib/findings/delivery/incidents.ts',
    'lib/findings/delivery/program-message.ts',
    'lib/operator/doctor/test-page.ts',
  ]);
});
