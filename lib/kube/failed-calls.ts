import type { FailedRead, Read } from '../util/read.js';
import { isForbidden, KubeError } from './errors.js';

const failedReadOf = (error: KubeError): FailedRead => ({
  what: error.operation,
  why: error.message,
  deniedActions: isForbidden(error) ? [error.operation] : [],
});

/** Turns a failed call to the API server into an unread result. Any other error, such as the run's deadline, is thrown. */
export async function tryRead<T>(call: Promise<T>): Promise<Read<T>> {
  try {
    return { value: await call };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return { unread: failedReadOf(error) };
  }
}

/** The calls to the API server that failed in one run, and that the run went on without. They become its findings. */
export class FailedCalls {
  readonly all: FailedRead[] = [];

  async read<T>(call: Promise<T>): Promise<Read<T>> {
    const read = await tryRead(call);
    if (read.unread) this.all.push(read.unread);
    return read;
  }

  /** For a write that the run can do without. Returns undefined if RBAC denies it, and throws any other failure. */
  async unlessForbidden<T>(write: Promise<T>): Promise<T | undefined> {
    try {
      return await write;
    } catch (error) {
      if (!isForbidden(error)) throw error;
      this.all.push(failedReadOf(error));
      return undefined;
    }
  }
}
