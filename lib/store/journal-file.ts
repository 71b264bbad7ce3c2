import { existsSync } from 'node:fs';
import { appendFile, readFile } from 'node:fs/promises';
import * as z from 'zod';
import { isJournalItem } from './journal.js';
import { MemoryTable } from './memory-table.js';
import type { Item, Table } from './table.js';

const itemSchema = z.object({ pk: z.string(), sk: z.string() }).catchall(z.union([z.string(), z.number()]));

async function readItems(path: string): Promise<Item[]> {
  const lines = existsSync(path) ? (await readFile(path, 'utf8')).split('\n') : [];
  return lines.flatMap((line, index) => {
    try {
      return line.trim() ? [itemSchema.parse(JSON.parse(line))] : [];
    } catch {
      throw new Error(
        `Line ${index + 1} of ${path} is no journal entry; remove that line, or name another file with --journal.`,
      );
    }
  });
}

/**
 * Opens a table for commands without a deployment. Journal items are appended to a file as JSON lines, and all other
 * items stay in memory.
 */
export async function openJournalFile(path: string): Promise<Table> {
  const memory = new MemoryTable();
  memory.write((await readItems(path)).map((put) => ({ put })));
  return {
    name: path,
    query: async (pk, skPrefix) => memory.query(pk, skPrefix),
    async *scroll(pk, range) {
      yield* memory.scroll(pk, range);
    },
    scanKeys: async (pkPrefix) => ({ keys: memory.scan(pkPrefix) }),
    update: async (key, update) => memory.update(key, update),
    async write(changes, fence) {
      const lines = changes.flatMap((change) =>
        'put' in change && isJournalItem(change.put) ? [`${JSON.stringify(change.put)}\n`] : [],
      );
      // Flush, so that the backup is on disk before anything is deleted.
      if (lines.length > 0) await appendFile(path, lines.join(''), { flush: true, mode: 0o600 });
      return memory.write(changes, fence);
    },
  };
}
