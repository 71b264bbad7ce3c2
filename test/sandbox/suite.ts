import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, inject, it } from 'vitest';
import { Sandbox } from './sandbox.js';

/** Starting one takes longer than most suites, so the suites of a worker share it. Its programs end with the worker. */
const sandbox = new Sandbox();
let started;

/** A suite whose sandbox is reset before each test. It keeps the warden's AWS calls for the policy simulator. */
export function sandboxSuite(title, define) {
  const shared = inject('shared');
  describe.skipIf(!shared.programs)(title, () => {
    const recorded = [];
    beforeAll(async () => {
      // Runs are short here, and V8's optimizing compiler would take more time than it saves.
      started ??= sandbox.start({ ...shared, nodeFlags: ['--no-opt'] });
      await started;
    });
    beforeEach(() => sandbox.reset());
    afterEach(() => {
      for (const call of sandbox.aws.calls.filter(({ who }) => who === 'warden')) {
        const { LoadBalancerArn, TargetGroupArn, LoadBalancerName, GroupId } = call.params;
        recorded.push({
          ...call,
          tags: sandbox.tagsById.get(LoadBalancerArn ?? TargetGroupArn ?? LoadBalancerName ?? GroupId),
        });
      }
    });
    afterAll(() => {
      writeFileSync(
        join(shared.scratch, `calls-${randomUUID()}.json`),
        JSON.stringify({ names: sandbox.deployment.names, calls: recorded }),
      );
    });
    define(sandbox);
  });
}

/** `it`, for a test that needs these tools. Without one it is skipped, which CI does not allow. */
export const itWith = (...tools) => it.skipIf(!tools.every((name) => inject('tools')[name]));

/** A finding that has a reason goes by that. */
export const kindsIn = ({ findings }) => findings.map(({ kind, reason }) => reason ?? kind).sort();

/** Asserts that a report has one such finding, and returns all that it says as text. */
export function said({ findings }, kind, object) {
  const found = findings.filter(
    (finding) => (finding.reason ?? finding.kind) === kind && (!object || finding.object === object),
  );
  expect(found, JSON.stringify(findings, null, 1)).toHaveLength(1);
  return [found[0].summary, ...found[0].evidence, found[0].next].join('\n');
}

export const criticalIn = ({ findings }) =>
  kindsIn({ findings: findings.filter(({ severity }) => severity === 'critical') });
