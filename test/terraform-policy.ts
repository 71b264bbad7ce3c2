import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Plans the member role's policy by itself, which takes no provider. */
export function checkPolicyLimit(program) {
  const folder = mkdtempSync(join(tmpdir(), 'member-policy-'));
  for (const file of ['policy.tf', 'policies.json'])
    copyFileSync(join('examples/terraform/member-role', file), join(folder, file));
  writeFileSync(join(folder, 'main.tf'), 'locals { partition = "aws" }\n');
  function plan(count, readOnly) {
    const names = JSON.stringify(Array.from({ length: count }, (_, index) => `cluster-${index}`));
    const args = ['plan', '-no-color', `-var=cluster_names=${names}`, `-var=read_only=${readOnly}`];
    return spawnSync(program, args, { cwd: folder, env: { HOME: folder, CHECKPOINT_DISABLE: '1' }, encoding: 'utf8' });
  }
  const [few, many, readOnly] = [plan(20, false), plan(40, false), plan(40, true)];
  rmSync(folder, { recursive: true });
  assert.deepEqual([few.status, many.status, readOnly.status], [0, 1, 0], few.stderr + readOnly.stderr);
  assert.match(many.stderr, /With 40 cluster_names/);
  console.log("ok: a member role whose policy would pass IAM's limit is refused at plan");
}
