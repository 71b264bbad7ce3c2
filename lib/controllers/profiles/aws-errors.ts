import type { Cause } from './profile.js';

/** Maps error messages to the part of the controller's setup that is at fault. The first match wins. */
const CONTROLLER_ERRORS: [Extract<Cause, { culprit: 'controller' }>['part'], RegExp][] = [
  ['webhook', /failed calling webhook/],
  [
    'network',
    /dial tcp|i\/o timeout|no such host|connection (refused|reset)|TLS handshake timeout|x509:|request send failed|send request failed/,
  ],
  [
    'role',
    /AssumeRole|WebIdentityErr|AccessDenied|UnauthorizedOperation|not authorized to|NoCredentialProviders|refresh cached credentials|ExpiredToken|InvalidClientTokenId/,
  ],
  ['throttling', /Throttling|RequestLimitExceeded|Rate exceeded/],
  ['quota', /\bTooMany\w+|\w+LimitExceeded/],
  // Only failures of subnet auto-discovery. A bad subnet that an annotation names is the object's fault.
  ['subnets', /auto-discover subnets|resolve at least one subnet|any suitable subnets/],
];

/** Returns the controller's fault when the message holds an error that no change to the object would fix. */
export function awsCauseOf(message: string): Cause | undefined {
  const [part] = CONTROLLER_ERRORS.find(([, pattern]) => pattern.test(message)) ?? [];
  return part && { culprit: 'controller', part };
}

/** True for AWS errors about something that an annotation names or asks for. */
export const isObjectConfigError = (message: string): boolean =>
  /InvalidSubnet|SubnetNotFound|CertificateNotFound|InvalidGroup\.NotFound|SSLPolicyNotFound|ValidationError|InvalidConfigurationRequest|DuplicateLoadBalancerName/.test(
    message,
  );
