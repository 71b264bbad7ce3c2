import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Started last, one of these would keep a worker busy long after the others are done. */
const LONGEST = /\/(package|paging|lease|cli|guide|on-call|upgrade|guards|traffic)\.test\.ts$/;

/** The sandbox suites stay together, because a worker that changes project has to start its sandbox again. */
function startOrder({ project, moduleId }) {
  if (project.name === 'simulation') return 0;
  if (project.name === 'five-failures') return 1;
  if (project.name === 'scenarios') return LONGEST.test(moduleId) ? 1 : 2;
  return 3;
}

class LongestFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => startOrder(a) - startOrder(b));
  }
}

// Without isolation a worker loads the SDK once, and its suites can share one sandbox.
const shared = { testTimeout: 120_000, hookTimeout: 180_000, isolate: false };

function project(name, include, more = {}) {
  // Only the sandbox suites run the same code for long enough to repay V8's optimizing compiler.
  const usesSandbox = name === 'scenarios' || name === 'five-failures';
  const execArgv = ['--max-semi-space-size=64', ...(usesSandbox ? [] : ['--no-opt'])];
  return { test: { name, include, sequence: { groupOrder: 0 }, execArgv, ...shared, ...more } };
}

/** Fails a CI run in which any test was skipped, whatever skipped it. */
const noSkipsInCi = {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap(({ children }) => [...children.allTests('skipped')]);
    if (skipped.length === 0) return;
    console.error(`With CI set, no test may be skipped:\n${skipped.map(({ fullName }) => fullName).join('\n')}`);
    process.exitCode = 1;
  },
};

const FIVE_FAILURES = 'test/scenarios/five-failures.test.ts';

// The scripts in package.json group these projects into tiers.
export default defineConfig({
  test: {
    globalSetup: 'test/global-setup.ts',
    reporters: ['default', ...(process.env.CI ? [noSkipsInCi] : [])],
    // Suites often wait for a lease or a rate limit, so two cores have room for three.
    maxWorkers: 3,
    sequence: { sequencer: LongestFirst },
    projects: [
      project('unit', ['test/unit/**/*.test.ts']),
      project('built', ['test/built/*.test.ts', 'test/release/surface.test.ts']),
      project('simulation', ['test/simulation/{simulation,recordings}.test.ts']),
      project('five-failures', [FIVE_FAILURES]),
      project('mutants', ['test/simulation/mutants.test.ts']),
      project('scenarios', ['test/scenarios/*.test.ts', 'test/release/upgrade.test.ts'], {
        exclude: [FIVE_FAILURES],
        globalSetup: 'test/scenarios/global-setup.ts',
      }),
      // The IAM check judges the AWS calls that the sandbox suites recorded, so it runs after them.
      project('permissions', ['test/permissions.test.ts'], { sequence: { groupOrder: 1 } }),
    ],
  },
});
