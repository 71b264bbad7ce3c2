import type { Change } from '../table.js';
import { FORMAT } from '../table.js';
import { fromFormat1 } from './format-1.js';
import { fromFormat2 } from './format-2.js';
import type { RawDocument } from './raw-document.js';

/** Migrates one partition's documents to the current shape. `format` keeps the number that each is stored under. */
export const migrate = (documents: RawDocument[]): RawDocument[] =>
  fromFormat1(documents).map((document) => (document.format <= 2 ? fromFormat2(document) : document));

/**
 * A placeholder among the records, with no record in it. The CLI of every release reads the records first, and stops at
 * an item of a newer format. This item therefore keeps an older CLI from deleting without the guards and pauses that it
 * does not know.
 */
export const FORMAT_MARK: Change = {
  put: { pk: 'records', sk: 'record#', format: FORMAT, document: 'record#', parts: 1, part: 0, body: 'null' },
};
