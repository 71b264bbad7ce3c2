import type { Change } from '../table.js';
import { FORMAT } from '../table.js';
import { fromFormat1 } from './format-1.js';
import { fromFormat2 } from './format-2.js';
import type { RawDocument } from './raw-document.js';

/** Gives the documents of one partition the current shape. Each keeps the number of the format that it is stored in. */
export const migrate = (documents: RawDocument[]): RawDocument[] =>
  fromFormat1(documents).map((document) => (document.format <= 2 ? fromFormat2(document) : document));

/**
 * Every command of every release reads the records first, and stops at an item that is newer than itself. So this item
 * keeps an older command from deleting under rules, or through a pause, that it does not know. It holds no record.
 */
export const FORMAT_MARK: Change = {
  put: { pk: 'records', sk: 'record#', format: FORMAT, document: 'record#', parts: 1, part: 0, body: 'null' },
};
