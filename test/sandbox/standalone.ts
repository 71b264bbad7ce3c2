import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findPrograms } from './programs.js';
import { Sandbox } from './sandbox.js';
import { synthesize } from './template.js';

/** A sandbox outside the test runner: for the demo, the benchmarks and the README's picture. */
export async function withSandbox(use, { programs, missing } = findPrograms()) {
  if (missing) throw new Error(missing);
  const scratch = mkdtempSync(join(tmpdir(), 'ingress-warden-'));
  const removeScratch = () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  process.on('exit', removeScratch);
  const sandbox = new Sandbox();
  try {
    await use(await sandbox.start({ programs, scratch, assembly: synthesize(join(scratch, 'cdk.out')) }));
  } finally {
    await sandbox.stop();
    process.off('exit', removeScratch);
    removeScratch();
  }
}
