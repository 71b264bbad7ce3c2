import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { dropLibrariesFrom } from './source-maps.mjs';

// The ES builds of the SDK can be tree-shaken, which keeps the EC2 client small.
const shared = { bundle: true, platform: 'node', mainFields: ['module', 'main'], metafile: true, logLevel: 'warning' };
// Users can do nothing about a deprecated call inside a bundled library, and Lambda would log it as an error.
const preamble =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url); process.noDeprecation ||= true;";

// Splitting keeps what is loaded late out of memory: EC2 in a status run, the whole SDK for `--help`.
const esm = {
  ...shared,
  format: 'esm',
  banner: { js: preamble },
  minify: true,
  keepNames: true,
  splitting: true,
  sourcemap: true,
  sourcesContent: false,
};

rmSync('dist', { recursive: true, force: true });
const results = await Promise.all([
  ...['dispatch', 'status', 'cleanup'].map((name) =>
    build({
      ...esm,
      entryPoints: { index: `functions/${name}.ts` },
      outdir: `dist/functions/${name}`,
      outExtension: { '.js': '.mjs' },
      target: 'node24',
    }),
  ),
  build({ ...esm, entryPoints: ['bin/ingress-warden.ts'], outdir: 'dist/cli', target: 'node20' }),
  // One CommonJS copy serves both `import` and `require`, as aws-cdk-lib itself does.
  build({
    ...shared,
    entryPoints: ['lib/index.ts'],
    outfile: 'dist/construct/index.js',
    format: 'cjs',
    target: 'node20',
    external: ['aws-cdk-lib', 'constructs'],
    define: { 'import.meta.url': '__fileUrl' },
    banner: { js: "'use strict'; const __fileUrl = require('node:url').pathToFileURL(__filename);" },
  }),
]);
const outputs = results.flatMap(({ metafile }) => Object.keys(metafile.outputs));
for (const path of outputs.filter((output) => output.endsWith('.map'))) dropLibrariesFrom(path);
writeFileSync('dist/construct/package.json', '{ "type": "commonjs" }\n');
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { stdio: 'inherit' });

// The bundles redistribute these packages, so their licences go with them.
const roots = results
  .flatMap(({ metafile }) => Object.keys(metafile.inputs))
  .flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
const notices = [...new Set(roots)].sort().map((root) => {
  const { name, version, license } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const file = readdirSync(root).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(root, file), 'utf8') : ''}`;
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n'));
