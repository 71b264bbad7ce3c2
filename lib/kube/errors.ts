export class KubeError extends Error {
  override readonly name = 'KubeError';

  /** `status` is undefined when no complete response arrived, as on a timeout or a network error. */
  constructor(
    readonly operation: string,
    readonly status: number | undefined,
    readonly reason: string,
  ) {
    super(`${operation}: ${status === undefined ? 'no answer' : `HTTP ${status}`}: ${reason}`);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is KubeError =>
  error instanceof KubeError && statuses.includes(error.status ?? 0);

/** True when RBAC denied the call. */
export const isForbidden = (error: unknown): error is KubeError => hasStatus(error, 403);

/** True when the API server does not accept the caller, or RBAC denied the call. */
export const isAccessRefused = (error: unknown): error is KubeError => hasStatus(error, 401, 403);

/** Returns undefined if the call fails with one of these HTTP statuses. */
export async function unlessStatus<T>(call: Promise<T>, ...statuses: number[]): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}

/** Returns undefined if RBAC denies the call. For a command's optional reads; a run uses FailedCalls. */
export const unlessForbidden = <T>(call: Promise<T>): Promise<T | undefined> => unlessStatus(call, 403);

/** True when an admission policy denied the request. A mutating policy calls itself just "policy" in the message. */
export const isPolicyDenial = (reason: string): boolean => /policy ['"].* denied request/i.test(reason);

/**
 * True for the 404 that every patch gets after a namespace was deleted by clearing its finalizers. The objects of that
 * namespace are still listed.
 */
export const isNamespaceGone = (reason: string): boolean => /^namespaces "[^"]+" not found/.test(reason);

export const isWebhookDown = (reason: string): boolean => reason.includes('failed calling');

/**
 * Returns the name of the admission webhook that denied or failed a request. A webhook's denial can have any HTTP
 * status, 403 included, so only the message distinguishes it from an RBAC denial.
 */
export const webhookIn = (reason: string): string | undefined =>
  /(?:admission|failed calling) webhook "([^"]+)"/.exec(reason)?.[1];

/** True when a PodDisruptionBudget refused an eviction. The status is 429, the same as for throttling. */
export const isBudgetRefusal = (reason: string): boolean => /disruption ?budget/i.test(reason);
