import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { PROFILES } from '../../lib/controllers/profiles.js';

const CLEANUP = 'lib/reconcilers/cleanup';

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

/** Every [file, import] below a folder, types included. Relative imports are resolved. */
const importsIn = (folder) =>
  filesOf(`${folder}/**/*.ts`).flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, path]) => [
      file,
      path.startsWith('.') ? join(dirname(file), path).replace(/\.js$/, '.ts') : path,
    ]),
  );

it('fails on a pattern that matches nothing', () => {
  expect(() => filesOf('lib/index.ts', 'lib/moved-away/*.ts')).toThrow('lib/moved-away/*.ts matches no file');
});

it.each([
  [
    'planners load no client and no I/O',
    [
      `${CLEANUP}/plan/**/*.ts`,
      `${CLEANUP}/ownership/**/*.ts`,
      `${CLEANUP}/state.ts`,
      'lib/reconcilers/status/drift.ts',
      'lib/reconcilers/health/history.ts',
      'lib/reconcilers/health/diagnose.ts',
      'lib/reconcilers/health/healing/limits.ts',
      'lib/reconcilers/health/healing/remedy.ts',
    ],
    /^@|^node:(?!net|crypto)|^lib\/(runtime|cli|cdk)\/|\/apply\/|client|connection|table/,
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

it.each([
  ['lib', 'Imports run one way'],
  [CLEANUP, 'Within cleanup they run'],
])('in %s, a part imports only from those before it in docs/architecture.md', (folder, sentence) => {
  const order = new RegExp(`${sentence}: (.*)`)
    .exec(readFileSync('docs/architecture.md', 'utf8'))[1]
    .match(/(?<=`)[\w.-]+(?=`)/g);
  const rankOf = (path) => order.indexOf(path.slice(folder.length + 1).split('/')[0]) + 1 || Number.NaN;
  const imports = importsIn(folder).filter(([, imported]) => imported.startsWith(`${folder}/`));
  filesOf(...order.map((part) => `${folder}/${part}`));
  expect(imports.filter(([file, imported]) => !(rankOf(file) >= rankOf(imported)))).toEqual([]);
});

it('uses the Kubernetes client only through its public entry point', () => {
  const paths = importsIn('lib').map(([, imported]) => imported);
  expect(new Set(paths.filter((path) => path.startsWith('@kubernetes')))).toEqual(new Set(['@kubernetes/client-node']));
});

const filesWith = (pattern, allowed) =>
  filesOf('lib/**/*.ts').filter((file) => !file.startsWith(allowed) && pattern.test(readFileSync(file, 'utf8')));

it("names no controller's flag or Event reason outside lib/controllers", () => {
  const reasons = PROFILES.flatMap(({ events }) => [...events.failed, ...events.applied, ...events.fromLeader]);
  const flags = 'cluster-name|election-id|publish-service|watch-namespace|ingress-class|external-service';
  // The AWS CLI has a --cluster-name too.
  const named = new RegExp(`(?<!--region \\S+ )--(${flags})|['"\`](${reasons.join('|')})\\b`);
  expect(filesWith(named, 'lib/controllers/')).toEqual([]);
});

it('writes every kubectl command through the helper that names the cluster', () => {
  expect(filesWith(/kubectl (-|get |apply |create |describe |rollout restart \S*\/)/, 'lib/kube/kubectl.ts')).toEqual(
    [],
  );
});
