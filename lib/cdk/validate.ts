import { Token } from 'aws-cdk-lib';
import { type ClusterConfig, ConfigError, ID_PATTERN, PREFIX_PATTERN } from '../config/model.js';
import { parseOffline } from '../config/parse.js';
import type { IngressWardenProps } from './props.js';
import type { ClusterSettings } from './settings.js';

export function validateProps({
  parameterPrefix,
  concurrency,
  vpc,
  vpcSubnets,
  securityGroups,
  emails = [],
}: IngressWardenProps): void {
  if (
    parameterPrefix !== undefined &&
    (!PREFIX_PATTERN.test(parameterPrefix) || /^\/(aws|ssm)/i.test(parameterPrefix))
  ) {
    throw new Error(
      `parameterPrefix "${parameterPrefix}" is not valid; write it like /team/ingress-warden, not starting with /aws or /ssm`,
    );
  }
  if (concurrency !== undefined && !(Number.isInteger(concurrency) && concurrency >= 2 && concurrency <= 1000)) {
    throw new Error(`concurrency must be a whole number from 2 to 1000, not ${concurrency}`);
  }
  if (!vpc && (vpcSubnets || securityGroups))
    throw new Error('vpcSubnets and securityGroups need a vpc; set vpc or remove them');
  const bad = emails.find((email) => !Token.isUnresolved(email) && !/^[^@\s]+@[^@\s]+$/.test(email));
  if (bad !== undefined) throw new Error(`"${bad}" in emails is not an e-mail address`);
}

/** Checks settings with the runtime's own parser. Values that only CloudFormation knows are checked at run time. */
export function validateCluster(id: string, settings: ClusterSettings): ClusterConfig {
  if (!ID_PATTERN.test(id)) throw new Error(`the cluster id "${id}" may hold only letters, digits and . _ -`);
  const standIns: Record<string, string | undefined> = {
    name: id.replaceAll('.', '-'),
    roleArn: 'arn:aws:iam::000000000000:role/unresolved',
  };
  const known = JSON.stringify(settings, (key, value: unknown) =>
    typeof value === 'string' && Token.isUnresolved(value) ? standIns[key] : value,
  );
  try {
    return parseOffline(id, known);
  } catch (error) {
    throw error instanceof ConfigError ? new Error(`cluster ${id}: ${error.message}`) : error;
  }
}
