import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { uniq } from 'es-toolkit';
import { expect, it, onTestFinished } from 'vitest';
import { parseFleet } from '../../lib/config/fleet.js';
import { risksOf } from '../../lib/config/risks.js';
import { UNVALIDATED } from '../sandbox/template.js';

it("the company's stacks create and may assume exactly the roles that its settings name", () => {
  const folder = mkdtempSync(join(tmpdir(), 'company-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { ...UNVALIDATED, CDK_OUTDIR: folder };
  execFileSync(process.execPath, ['--import', 'tsx', 'examples/company/app.ts'], { env, stdio: 'pipe' });
  const read = (file) => JSON.parse(readFileSync(join(folder, file), 'utf8'));
  const propertiesOf = (stack, type) =>
    Object.values(read(`${stack}.template.json`).Resources)
      .filter(({ Type }) => Type === type)
      .map(({ Properties }) => Properties);
  const rolesOf = (stack) =>
    propertiesOf(stack, 'AWS::IAM::Role').map(({ RoleName, AssumeRolePolicyDocument }) => ({
      arn: `arn:aws:iam::${read('manifest.json').artifacts[stack].environment.split('/')[2]}:role/${RoleName}`,
      trust: AssumeRolePolicyDocument.Statement,
    }));

  const { Value } = propertiesOf('Warden', 'AWS::SSM::Parameter').find(({ Name }) => Name.endsWith('/fleets/ci'));
  const { clusters, rules, invalid } = parseFleet(
    [{ id: 'prod', name: 'prod', value: readFileSync('examples/company/prod.yaml', 'utf8') }],
    { partition: 'aws', account: '111122223333', region: 'eu-west-1' },
    [{ id: 'ci', name: 'ci', value: Value }],
  );
  const configs = [...clusters, ...rules.map(({ template }) => template)];
  expect([invalid, configs.flatMap(risksOf), configs.length]).toEqual([[], [], 2]);

  const named = uniq(configs.flatMap(({ roleArn, cleanup }) => [roleArn, ...cleanup.dnsRoles])).sort();
  const assumable = propertiesOf('Warden', 'AWS::IAM::Policy')
    .flatMap(({ PolicyDocument }) => PolicyDocument.Statement)
    .filter(({ Action }) => Action === 'sts:AssumeRole')
    .flatMap(({ Resource }) => Resource);
  const created = ['WardenProd', 'WardenCi', 'WardenDns'].flatMap(rolesOf);
  expect([assumable.sort(), created.map(({ arn }) => arn).sort()]).toEqual([named, named]);

  const [{ arn: warden }] = rolesOf('Warden');
  for (const { trust } of created)
    for (const { externalId } of configs)
      expect(trust).toMatchObject([
        { Principal: { AWS: warden }, Condition: { StringEquals: { 'sts:ExternalId': externalId } } },
      ]);
  expect(propertiesOf('WardenProd', 'AWS::EKS::AccessEntry')).toMatchObject([{ ClusterName: clusters[0].name }]);
});
