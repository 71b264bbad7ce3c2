import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The CDK's check of a template takes seconds to load. The construct's unit tests and `cdk deploy` run it. */
export const UNVALIDATED = { CDK_VALIDATION: 'false' };

/** Synthesizes the checkout's app. */
export function synthesize(outdir) {
  const context = {
    ...JSON.parse(readFileSync('cdk.json', 'utf8')).context,
    clusterTags: 'prod',
    pagerDutySecretArn: 'arn:aws:secretsmanager:eu-west-1:123456789012:secret:pagerduty-AbCdEf',
    assumableRoles: 'arn:aws:iam::444455556666:role/ingress-warden-member',
  };
  execFileSync(process.execPath, ['--import', 'tsx', 'bin/app.ts'], {
    env: { ...UNVALIDATED, PATH: process.env.PATH, CDK_OUTDIR: outdir, CDK_CONTEXT_JSON: JSON.stringify(context) },
  });
  return outdir;
}

export function readTemplate(assembly) {
  const read = (suffix) => JSON.parse(readFileSync(join(assembly, `IngressWarden.${suffix}.json`), 'utf8'));
  const { Resources } = read('template');
  const ofType = (type) =>
    Object.entries(Resources)
      .filter(([, { Type }]) => Type === type)
      .map(([id, { Properties }]) => ({ id, ...Properties }));
  const bundleOf = ({ Code }) =>
    join(assembly, read('assets').files[Code.S3Key.replace('.zip', '')].source.path, 'index.mjs');
  return { ofType, bundleOf };
}

/** Fills in Ref, Fn::GetAtt, Fn::Join and Fn::If. A condition holds if looking it up gives true. */
export function resolve(value, lookUp) {
  if (Array.isArray(value)) return value.map((item) => resolve(item, lookUp));
  if (typeof value !== 'object' || value === null) return value;
  if (value.Ref) return lookUp(value.Ref);
  if (value['Fn::GetAtt']) return lookUp(value['Fn::GetAtt'].join('.'));
  if (value['Fn::If']) return resolve(value['Fn::If'][lookUp(value['Fn::If'][0]) === true ? 1 : 2], lookUp);
  if (value['Fn::Join']) return resolve(value['Fn::Join'][1], lookUp).join(value['Fn::Join'][0]);
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, resolve(item, lookUp)]));
}
