// Replaces the README's first picture with what `scan` really prints for a broken cluster in the sandbox.
import { readFileSync, writeFileSync } from 'node:fs';
import { withSandbox } from '../test/sandbox/standalone.js';
import { breakCluster } from '../test/scenarios/broken-cluster.js';

await withSandbox(async (sandbox) => {
  await sandbox.reset();
  await breakCluster(sandbox);
  const { code, stdout, stderr } = await sandbox.cli('scan');
  if (code !== 0) throw new Error(`scan failed: ${stdout}${stderr}`);
  writeFileSync(
    'README.md',
    readFileSync('README.md', 'utf8').replace(/(?<=\$ npx ingress-warden scan\n)[^`]*/, () => stdout),
  );
});
