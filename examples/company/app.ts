// One warden for a company with four AWS accounts. docs/company.md explains each part.
import { App, Stack } from 'aws-cdk-lib';
import type { IRole } from 'aws-cdk-lib/aws-iam';
import { Role } from 'aws-cdk-lib/aws-iam';
import { IngressWarden, IngressWardenDnsRole, IngressWardenMember } from 'ingress-warden';

const ACCOUNTS = { platform: '111122223333', prod: '444455556666', ci: '777788889999', dns: '222233334444' };
const region = 'eu-west-1';
const externalId = 'example-corp';

const app = new App();
const stackIn = (account: string, name: string): Stack => new Stack(app, name, { env: { account, region } });
const roleArn = (account: string, name: string): string => `arn:aws:iam::${account}:role/${name}`;

const platform = stackIn(ACCOUNTS.platform, 'Warden');
new IngressWarden(platform, 'Warden', {
  // A fixed name lets the other accounts trust the role without a reference between stacks.
  roleName: 'ingress-warden',
  peopleEmails: ['platform@example.com'],
  // The settings of prod are in prod.yaml, so the construct has to be told its role.
  assumableRoles: [Role.fromRoleArn(platform, 'ProdMember', roleArn(ACCOUNTS.prod, 'ingress-warden-member'))],
  fleets: {
    ci: {
      match: { tags: { purpose: 'ci' } },
      regions: [region, 'us-east-1'],
      roleArn: roleArn(ACCOUNTS.ci, 'ingress-warden-member'),
      externalId,
      page: false,
      cleanup: {
        mode: 'enforce',
        afterClusterDeletion: true,
        dnsRoles: [roleArn(ACCOUNTS.dns, 'ingress-warden-dns')],
      },
    },
  },
});

const wardenRoleIn = (stack: Stack): IRole =>
  Role.fromRoleArn(stack, 'WardenRole', roleArn(ACCOUNTS.platform, 'ingress-warden'));

const prod = stackIn(ACCOUNTS.prod, 'WardenProd');
new IngressWardenMember(prod, 'Member', { wardenRole: wardenRoleIn(prod), externalId, clusterNames: ['prod'] });

// CI clusters come and go, so the pipeline creates their access entries. The role outlives them, to clean up.
const ci = stackIn(ACCOUNTS.ci, 'WardenCi');
new IngressWardenMember(ci, 'Member', { wardenRole: wardenRoleIn(ci), externalId, clusterNames: [] });

const dns = stackIn(ACCOUNTS.dns, 'WardenDns');
new IngressWardenDnsRole(dns, 'Dns', { wardenRole: wardenRoleIn(dns), externalId });

// IAM refuses a trust policy that names a role which does not exist yet.
for (const stack of [prod, ci, dns]) stack.addDependency(platform);
