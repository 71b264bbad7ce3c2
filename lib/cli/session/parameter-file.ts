import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { addAbortSignal } from 'node:stream';
import { MAX_PARAMETER_BYTES, requireParameterSize } from '../../config/document.js';
import { ConfigError } from '../../config/model.js';
import { UsageError } from '../../operator/errors.js';
import { messageOf } from '../../util/text.js';

/** Stops reading once the input is too long for a parameter, so that an endless pipe is refused at once. */
async function readStart(file: string, interrupt: AbortSignal): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of addAbortSignal(interrupt, file === '-' ? process.stdin : createReadStream(file))) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_PARAMETER_BYTES) break;
  }
  return bytes;
}

/** Returns the text of a file, or of standard input for `-`. Throws a ConfigError if no parameter can hold it. */
export async function readParameterFile(file: string, interrupt: AbortSignal): Promise<string> {
  const bytes = await readStart(file, interrupt).catch((error: unknown) => {
    throw new UsageError(`Cannot read ${file} (${messageOf(error)}); check the path.`);
  });
  requireParameterSize(bytes.length);
  // UTF-16 without a byte order mark is valid UTF-8, with a zero byte beside each letter.
  if (!isUtf8(bytes) || bytes.includes(0))
    throw new ConfigError([{ key: '(value)', message: 'is not UTF-8 text; save the file as UTF-8' }]);
  return new TextDecoder().decode(bytes);
}
