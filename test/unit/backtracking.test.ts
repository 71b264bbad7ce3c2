import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseSync } from '@swc/core';
import { uniqBy } from 'es-toolkit';
import fc from 'fast-check';
import { globSync } from 'tinyglobby';
import { expect, it, vi } from 'vitest';
import { PatternModel } from './regexp-steps.js';

const sources = globSync(['lib/**/*.ts', 'functions/*.ts']).map((path) => ({ path, text: readFileSync(path, 'utf8') }));

function literalsIn(node) {
  if (typeof node !== 'object' || node === null) return [];
  return node.type === 'RegExpLiteral'
    ? [new RegExp(node.pattern, node.flags)]
    : Object.values(node).flatMap(literalsIn);
}

/** The patterns that modules put together when they load, and those of the config keys among them. */
async function builtPatterns() {
  const paths = sources.filter(({ text }) => /^(?!.*=>).*new RegExp\(/m.test(text)).map(({ path }) => resolve(path));
  const load = () => Promise.all(paths.map((path) => import(path)));
  // The first load takes the libraries' own patterns out of the way.
  await load();
  const built = [];
  const construct = (Native, args) => built[built.push(new Native(...args)) - 1];
  vi.resetModules();
  vi.stubGlobal('RegExp', new Proxy(RegExp, { construct }));
  try {
    await load();
  } finally {
    vi.unstubAllGlobals();
    vi.resetModules();
  }
  return built;
}

/** Fails if doubling a repeated part of some text multiplies the steps by clearly more than four. */
function checkGrowth(pattern) {
  const model = new PatternModel(pattern);
  const native = new RegExp(pattern);
  const choices = fc.array(fc.nat(9999), { minLength: 40, maxLength: 40 });
  for (const repetition of model.repetitions) {
    const property = fc.property(
      choices,
      fc.boolean(),
      fc.constantFrom('', '\0', '\n'),
      (numbers, repeatsLead, end) => {
        let used = 0;
        const pick = (count) => numbers[used++ % numbers.length] % count;
        const lead = model.leadTo(repetition, pick);
        const unit = (repeatsLead ? lead : '') + model.sample(repetition.expression, pick);
        const [short, long] = [12, 24].map((times) => lead + unit.repeat(times) + end);
        const [few, many] = [model.search(short), model.search(long)];
        if (many.steps === Infinity || many.steps > Math.max(1000, 5 * few.steps))
          throw new Error(`${pattern} takes ${few.steps} steps, and ${many.steps} for ${JSON.stringify(long)}`);
        native.lastIndex = 0;
        return many.found === native.test(long);
      },
    );
    // A repeated group has many more ways to match than a repeated character.
    const numRuns = repetition.expression.type === 'Group' ? 300 : 12;
    fc.assert(property, { seed: 1, numRuns, endOnFailure: true, includeErrorInReport: true });
  }
}

it('no pattern in the product takes more than quadratic steps', async () => {
  const literals = sources.flatMap(({ text }) => literalsIn(parseSync(text, { syntax: 'typescript' })));
  const patterns = uniqBy([...literals, ...(await builtPatterns())], String);
  expect(patterns.map(String)).toEqual(
    expect.arrayContaining(['notin', 'conflicting [^,]+', 'eksctl'].map((part) => expect.stringContaining(part))),
  );
  for (const pattern of patterns) expect.soft(() => checkGrowth(pattern)).not.toThrow();
});

it.each([
  /^(a+)+$/,
  /^\s*a?\s*b?\s*$/,
  /^k(\s*,\s*(!\s*[\w./-]+|[\w./-]+(\s*(==?|!=)\s*[\w.-]*|\s+(in|notin)\s*\([\w\s.,-]*\))?))*$/,
])('the check catches %s', (pattern) => {
  expect(() => checkGrowth(pattern)).toThrow(/takes .* steps/);
});
