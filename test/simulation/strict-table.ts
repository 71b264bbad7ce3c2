import { sumBy } from 'es-toolkit';
import { MemoryTable } from '../../lib/store/memory-table.js';

/** The table in memory, which also refuses the transactions that DynamoDB would. */
export class StrictTable extends MemoryTable {
  write(changes, fence) {
    const keys = changes.map(({ put, delete: key = put }) => `${key.pk} ${key.sk}`);
    if (new Set(keys).size < keys.length || keys.length > 99)
      throw new Error('ValidationException: too many items, or one item twice');
    if (sumBy(changes, ({ put }) => put?.body?.length ?? 0) > 4_000_000)
      throw new Error('ValidationException: the transaction is over 4 MB');
    return super.write(changes, fence);
  }

  copy(isKept) {
    const copy = new StrictTable();
    for (const put of this.scan('')) if (isKept(put)) copy.write([{ put }]);
    return copy;
  }
}
