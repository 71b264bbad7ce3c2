import { OutOfTimeError } from '../util/deadline.js';
import type { FailedRead } from '../util/read.js';
import { messageOf } from '../util/text.js';
import type { DeleteResult } from './model.js';

export class ClusterNotFoundError extends Error {
  override readonly name = 'ClusterNotFoundError';
  /** `pinnedId` is set if the warden has seen the cluster before, and still has a record of where it was. */
  constructor(
    arn: string,
    readonly pinnedId?: string,
  ) {
    super(`EKS answered ResourceNotFoundException for ${arn}`);
  }
}

/** Returns an error's AWS code. The SDK names a modelled error after its wire code plus "Exception". */
export const codeOf = (error: unknown): string => (error instanceof Error ? error.name.replace(/Exception$/, '') : '');

const GONE = [
  'LoadBalancerNotFound',
  'AccessPointNotFound',
  'TargetGroupNotFound',
  'ListenerNotFound',
  'InvalidGroup.NotFound',
  'InvalidNetworkInterfaceID.NotFound',
  'InvalidPermission.NotFound',
  'RuleNotFound',
  'NoSuchHostedZone',
];
const IN_USE = new Set(['ResourceInUse', 'DependencyViolation', 'InvalidNetworkInterface.InUse']);
const DENIED = new Set(['AccessDenied', 'UnauthorizedOperation', 'AuthorizationError']);

const TRANSIENT = new Set(['TransactionConflict', 'ThrottlingError', 'ProvisionedThroughputExceeded', 'KmsThrottled']);

/** A cancelled DynamoDB transaction has a code for each of its items. */
export const cancellationCodes = (error: unknown): string[] =>
  ((error as { CancellationReasons?: { Code?: string }[] }).CancellationReasons ?? []).map(({ Code = '' }) => Code);

/**
 * True for errors that are worth a retry, although the SDK does not retry them. For example, a write that is
 * conditional on the lease can conflict with another run's attempt to acquire that lease.
 */
export const isTransient = (error: unknown): boolean =>
  [codeOf(error), ...cancellationCodes(error)].some((code) => TRANSIENT.has(code));

export const isDenied = (error: unknown): boolean => DENIED.has(codeOf(error));

/**
 * True when a retry would not help: permission denied, or another 4xx error. Throttling, exceeded limits and expired
 * credentials do not count.
 */
export function isRefusal(error: unknown): boolean {
  const { httpStatusCode = 0 } = (error as { $metadata?: { httpStatusCode?: number } }).$metadata ?? {};
  const isThrottling = httpStatusCode === 429 || /Throttl|LimitExceeded|TooManyRequests|Expired/.test(codeOf(error));
  return isDenied(error) || (httpStatusCode >= 400 && httpStatusCode < 500 && !isThrottling);
}

/**
 * Records the failure of a read that must not fail the run. `actions` are the IAM actions that the read needs. Rethrows
 * if the run is out of time.
 */
export function toFailedRead(what: string, error: unknown, actions: string[] = []): FailedRead {
  if (error instanceof OutOfTimeError) throw error;
  return { what, why: messageOf(error), deniedActions: isDenied(error) ? actions : [] };
}

/** Returns undefined if the call fails with one of these error codes. */
export async function unlessCode<T>(call: Promise<T>, ...codes: string[]): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codes.includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** Returns undefined if the resource has been deleted since it was listed. */
export const unlessGone = <T>(read: Promise<T>): Promise<T | undefined> => unlessCode(read, ...GONE);

/**
 * Classifies the outcome of a delete call. A resource that is already deleted has no tags, so an IAM policy with a tag
 * condition can deny the call. So after permission denied, `exists` checks whether the resource is still there.
 */
export async function deleteResultOf(call: Promise<unknown>, exists: () => Promise<boolean>): Promise<DeleteResult> {
  try {
    await unlessGone(call);
    return { result: 'gone' };
  } catch (error) {
    const reason = `${codeOf(error)}: ${messageOf(error)}`;
    if (IN_USE.has(codeOf(error))) return { result: 'in-use', reason };
    if (isDenied(error) && !(await exists().catch(() => true))) return { result: 'gone' };
    if (isDenied(error) || codeOf(error) === 'OperationNotPermitted') return { result: 'refused', reason };
    throw error;
  }
}
