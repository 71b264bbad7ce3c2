import { Arn, ArnFormat, Token } from 'aws-cdk-lib';
import type { FleetRule } from '../config/fleet-rule.js';
import { parseFleetRule } from '../config/fleet-rule.js';
import { type ClusterConfig, ConfigError, ID_PATTERN, PREFIX_PATTERN } from '../config/model.js';
import { NOWHERE, parseOffline } from '../config/parse.js';
import { pageEventTypeOf } from '../findings/delivery/page-event.js';
import type { IngressWardenProps } from './props.js';
import type { ClusterSettings, FleetSettings } from './settings.js';

/** EventBridge takes a DetailType of 128 characters. */
const MAX_PREFIX_LENGTH = 128 - pageEventTypeOf('').length;

export function validateProps({
  parameterPrefix,
  concurrency,
  vpc,
  vpcSubnets,
  securityGroups,
  emails = [],
  peopleEmails = [],
  memorySize = 512,
  roleName,
}: IngressWardenProps): void {
  if (
    parameterPrefix !== undefined &&
    (!PREFIX_PATTERN.test(parameterPrefix) || /^\/(aws|ssm)/i.test(parameterPrefix))
  ) {
    throw new Error(
      `parameterPrefix "${parameterPrefix}" is not valid; write it like /team/ingress-warden, not starting with /aws or /ssm`,
    );
  }
  if (parameterPrefix !== undefined && parameterPrefix.length > MAX_PREFIX_LENGTH)
    throw new Error(
      `parameterPrefix has ${parameterPrefix.length} characters; use at most ${MAX_PREFIX_LENGTH}, since it is part of each page event's detail-type`,
    );
  if (concurrency !== undefined && !(Number.isInteger(concurrency) && concurrency >= 2 && concurrency <= 1000)) {
    throw new Error(`concurrency must be a whole number from 2 to 1000, not ${concurrency}`);
  }
  if (!vpc && (vpcSubnets || securityGroups))
    throw new Error('vpcSubnets and securityGroups need a vpc; set vpc or remove them');
  if (!(Number.isInteger(memorySize) && memorySize >= 512 && memorySize <= 10_240))
    throw new Error(`memorySize must be a whole number of MB from 512 to 10240, not ${memorySize}`);
  if (roleName !== undefined && !Token.isUnresolved(roleName) && !/^[\w+=,.@-]{1,64}$/.test(roleName))
    throw new Error(`roleName "${roleName}" is not valid; write up to 64 letters, digits or +=,.@_-`);
  for (const [prop, addresses] of Object.entries({ emails, peopleEmails })) {
    const bad = addresses.find((email) => !Token.isUnresolved(email) && !/^[^@\s,;<>"]+@[^@\s,;<>"]+$/.test(email));
    if (bad !== undefined) throw new Error(`"${bad}" in ${prop} is not an e-mail address`);
  }
}

const UNRESOLVED_ROLE = 'arn:aws:iam::000000000000:role/unresolved';

/**
 * Validates settings with the parser that the functions use. CDK tokens get placeholders or are left out here, and
 * their real values are checked at run time.
 */
function validateSettings<T>(what: 'cluster' | 'fleet', id: string, settings: object, parse: (text: string) => T): T {
  if (!ID_PATTERN.test(id)) throw new Error(`the ${what} id "${id}" may hold only letters, digits and . _ -`);
  const placeholders: Record<string, string> = {
    name: id.replaceAll('.', '-'),
    roleArn: UNRESOLVED_ROLE,
  };
  // A token in a list or among a fleet's tags cannot be left out, so it needs a placeholder.
  const itemPlaceholders: Record<string, string> = {
    regions: 'us-east-1',
    names: 'unresolved',
    tags: 'unresolved',
    dnsRoles: UNRESOLVED_ROLE,
  };
  const withPlaceholders = (value: unknown, key: string, parent: string): unknown => {
    if (typeof value === 'string')
      return Token.isUnresolved(value) ? (itemPlaceholders[parent] ?? placeholders[key]) : value;
    if (Array.isArray(value)) return value.map((item) => withPlaceholders(item, '', key));
    if (typeof value !== 'object' || value === null) return value;
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withPlaceholders(item, name, key)]));
  };
  try {
    return parse(JSON.stringify(withPlaceholders(settings, '', '')));
  } catch (error) {
    throw error instanceof ConfigError ? new Error(`${what} ${id}: ${error.message}`) : error;
  }
}

export const validateCluster = (id: string, settings: ClusterSettings): ClusterConfig =>
  validateSettings('cluster', id, settings, (text) => parseOffline(id, text));

export const validateFleet = (id: string, settings: FleetSettings): FleetRule =>
  validateSettings('fleet', id, settings, (text) => parseFleetRule({ id, name: id }, text, NOWHERE));

/** An alarm can publish only within its own region. */
export function requireTopicIn(region: string | undefined, topicArn: string | undefined): void {
  if (!region || !topicArn || Token.isUnresolved(region)) return;
  const { region: own } = Arn.split(topicArn, ArnFormat.NO_RESOURCE_NAME);
  if (own && !Token.isUnresolved(own) && own !== region)
    throw new Error(`the topic is in ${own}, and an alarm in ${region} cannot publish there; use a topic in ${region}`);
}
