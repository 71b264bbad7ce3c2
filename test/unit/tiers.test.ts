import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import config from '../../vitest.config.js';

const read = (path) => readFileSync(path, 'utf8');
const { scripts } = JSON.parse(read('package.json'));
const tiers = [...read('.ci/run').matchAll(/^npm (?:run )?(\S+)$/gm)].map(([, script]) => script);

it("runs every test file in a tier of .ci/run, except the real controllers'", () => {
  const names = tiers.flatMap((tier) => [...scripts[tier].matchAll(/--project (\S+)/g)].map(([, name]) => name));
  const run = config.test.projects
    .filter(({ test }) => names.includes(test.name))
    .flatMap(({ test }) => globSync(test.include, { ignore: test.exclude }));
  expect(run.sort()).toEqual(globSync('test/**/*.test.ts', { ignore: 'test/controllers' }).sort());
});

it('runs the same tiers on GitHub', () => {
  expect(parse(read('.github/workflows/tests.yml')).jobs.tier.strategy.matrix.script).toEqual(tiers);
});
