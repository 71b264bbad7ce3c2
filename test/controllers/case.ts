import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ResourceGroupsTaggingAPI } from '@aws-sdk/client-resource-groups-tagging-api';
import { expect, inject, it } from 'vitest';
import { recordTo } from '../recordings/record.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { SILENT } from '../stories/index.js';
import { realStage } from './stage.js';

/** Starting a sandbox takes both processors for this long, and a controller that is starved loses its Lease. */
const BETWEEN_STARTS = 20_000;

const LOGS = 'node_modules/.cache/controller-logs';

/** One test beside real controllers, in a sandbox of its own. The pods' and the warden's logs are kept. */
export function controllerCase(title, play) {
  it(title, async () => {
    process.env.CASE_LOGS = join(LOGS, title.replace(/\W+/g, '-'));
    rmSync(process.env.CASE_LOGS, { recursive: true, force: true });
    mkdirSync(process.env.CASE_LOGS, { recursive: true });
    await sleep((Number(process.env.VITEST_POOL_ID) - 1) * BETWEEN_STARTS);
    const sandbox = await new Sandbox().start(inject('shared'));
    const record = (name) => process.env.RECORD && recordTo(name, title, sandbox);
    try {
      await sandbox.reset();
      // The emulator's first answer from the tagging API takes longer than a run waits.
      await sandbox.client(ResourceGroupsTaggingAPI).getResources({ ResourceTypeFilters: ['elasticloadbalancing'] });
      await play(realStage(sandbox, record), sandbox);
      expect(sandbox.deployment.crashes).toEqual([]);
    } finally {
      const lines = sandbox.deployment.printed.filter((line) => !line._aws).map((line) => JSON.stringify(line));
      writeFileSync(join(process.env.CASE_LOGS, 'warden.log'), lines.join('\n'));
      await sandbox.stop();
    }
  });
}

export const storyCase = ({ scenario, program, story, play }) =>
  controllerCase(`${scenario}, on ${program}: ${story}`, (stage) => play(stage, SILENT));
