import { App, Stack } from 'aws-cdk-lib';
import { Port, SecurityGroup, Vpc } from 'aws-cdk-lib/aws-ec2';
import { Role } from 'aws-cdk-lib/aws-iam';
import { IngressWarden, IngressWardenMember } from 'ingress-warden';

const app = new App();

// The warden, in the VPC of a cluster with a private endpoint.
const home = new Stack(app, 'Warden', { env: { account: '111122223333', region: 'eu-west-1' } });
const warden = new IngressWarden(home, 'Warden', {
  vpc: Vpc.fromVpcAttributes(home, 'Vpc', {
    vpcId: 'vpc-0abc1234',
    availabilityZones: ['eu-west-1a', 'eu-west-1b'],
    privateSubnetIds: ['subnet-0aaa1111', 'subnet-0bbb2222'],
  }),
  peopleEmails: ['platform@example.com'],
  clusters: {
    prod: { status: { classes: { nginx: { publishService: 'ingress-nginx/ingress-nginx-controller' } } } },
    payments: {
      region: 'us-east-2',
      roleArn: 'arn:aws:iam::444455556666:role/ingress-warden-member',
      externalId: 'fleet',
    },
  },
});
warden.connections.allowTo(SecurityGroup.fromSecurityGroupId(home, 'ProdCluster', 'sg-0ccc3333'), Port.HTTPS);

// The other account. Deploy it second, with the ARN of the warden's role.
const member = new Stack(app, 'WardenMember', { env: { account: '444455556666', region: 'us-east-2' } });
new IngressWardenMember(member, 'Member', {
  wardenRole: Role.fromRoleArn(member, 'WardenRole', 'arn:aws:iam::111122223333:role/WARDEN_ROLE'),
  clusterNames: ['payments'],
  externalId: 'fleet',
});
