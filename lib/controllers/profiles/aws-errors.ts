import type { Cause } from './profile.js';

/** What an error says about the controller that met it. The first match counts. */
const PARTS: [Extract<Cause, { culprit: 'controller' }>['part'], RegExp][] = [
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
  // Only subnets that it has to find by itself. Those that an annotation names are the object's.
  ['subnets', /auto-discover subnets|resolve at least one subnet|any suitable subnets/],
];

/** Undefined unless the message holds an error that no change to the object would fix. */
export function awsCauseOf(message: string): Cause | undefined {
  const [part] = PARTS.find(([, pattern]) => pattern.test(message)) ?? [];
  return part && { culprit: 'controller', part };
}

/** AWS's errors about something that an annotation names or asks for. */
export const isObjectsFaultInAws = (message: string): boolean =>
  /InvalidSubnet|SubnetNotFound|CertificateNotFound|InvalidGroup\.NotFound|SSLPolicyNotFound|ValidationError|InvalidConfigurationRequest|DuplicateLoadBalancerName/.test(
    message,
  );
