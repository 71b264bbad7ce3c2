// npm run record-release -- FOLDER. Run it on a released commit: it writes what later commits must stay true to.
import { randomBytes, randomUUID } from 'node:crypto';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { putDocument } from '../../lib/store/documents.js';
import { withSandbox } from '../sandbox/standalone.js';
import { playToEnd, playToMidway, scanTable } from './scenario.js';
import { publicSurface } from './surface.js';

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('usage: npm run record-release -- FOLDER');
mkdirSync(folder, { recursive: true });
const save = (name, value) => writeFileSync(join(folder, `${name}.json`), `${JSON.stringify(value, null, 2)}\n`);

/** Two of the recorded documents, grown until one is gzipped and the other is split over two items. */
function largeItems(items) {
  const grown = (skPrefix, grow) => {
    const { pk, sk, body } = items.find((item) => item.sk.startsWith(skPrefix));
    const value = JSON.parse(body);
    grow(value);
    return putDocument({ pk, sk }, value).map(({ put }) => put);
  };
  return [
    ...grown('state#status#edge', ({ memory }) => {
      for (let since = 0; since < 1300; since++) memory.tracks[randomUUID()] = { since };
    }),
    ...grown('entry#', ({ evidence }) => evidence.push(randomBytes(262_000).toString('base64'))),
  ];
}

save('surface', publicSurface());
for (const file of ['rbac/enforce.yaml', 'rbac/observe.yaml', 'examples/member-policy.json'])
  copyFileSync(file, join(folder, basename(file)));

await withSandbox(async (sandbox) => {
  await sandbox.reset();
  const played = await playToMidway(sandbox);
  const items = await scanTable(sandbox);
  const [{ MessageBody }] = sandbox.aws.calls.findLast(({ action }) => action === 'SendMessageBatch').params.Entries;
  save('table', { at: sandbox.clock.now(), generatedIds: played.generatedIds, items });
  save('large-items', largeItems(items));
  save('queue-message', JSON.parse(MessageBody));
  save(
    'notifications',
    sandbox.aws.calls.filter(({ action }) => action === 'Publish').map(({ params }) => JSON.parse(params.Message)),
  );
  await playToEnd(sandbox, played);
  save('commands', played.printed);
});
