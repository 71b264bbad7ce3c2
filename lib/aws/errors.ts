import { OutOfTimeError } from '../util/deadline.js';
import { messageOf } from '../util/text.js';
import type { DeleteResult, Unread } from './model.js';

export class ClusterNotFoundError extends Error {
  override readonly name = 'ClusterNotFoundError';
  /** `pinnedId` is set if the warden has seen the cluster, and still knows where it was. */
  constructor(
    arn: string,
    readonly pinnedId?: string,
  ) {
    super(`EKS answered ResourceNotFoundException for ${arn}`);
  }
}

/** The SDK names a modelled error after its wire code plus "Exception". */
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

/** Worth another attempt, though the SDK does not think so. A fenced write and a try for the lease can conflict. */
export const isTransient = (error: unknown): boolean =>
  [codeOf(error), ...cancellationCodes(error)].some((code) => TRANSIENT.has(code));

export const isDenied = (error: unknown): boolean => DENIED.has(codeOf(error));

/** AWS has answered that it will not do this, so asking again would not help. Throttling is no refusal. */
export function isRefusal(error: unknown): boolean {
  const { httpStatusCode = 0 } = (error as { $metadata?: { httpStatusCode?: number } }).$metadata ?? {};
  const isThrottling = httpStatusCode === 429 || /Throttl|LimitExceeded|TooManyRequests|Expired/.test(codeOf(error));
  return isDenied(error) || (httpStatusCode >= 400 && httpStatusCode < 500 && !isThrottling);
}

/** For a read that may fail without failing the run. `actions` are the IAM actions that it takes. */
export function toUnread(what: string, error: unknown, actions: string[] = []): Unread {
  if (error instanceof OutOfTimeError) throw error;
  return { what, why: messageOf(error), deniedActions: isDenied(error) ? actions : [] };
}

/** Gives undefined in place of an error with one of these codes. */
export async function unlessCode<T>(call: Promise<T>, ...codes: string[]): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (codes.includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** For reads about a resource that may have vanished since it was listed. */
export const unlessGone = <T>(read: Promise<T>): Promise<T | undefined> => unlessCode(read, ...GONE);

/** What is gone has no tags, so a policy with a tag condition can deny its deletion. `exists` is asked after a denial. */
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
