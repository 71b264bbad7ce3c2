import type { IManagedPolicy, IRole } from 'aws-cdk-lib/aws-iam';
import { ArnPrincipal, PolicyStatement, Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { DNS_STATEMENT } from '../access/iam.js';
import { acknowledge } from './permissions.js';

export interface IngressWardenDnsRoleProps {
  /** The warden's role, in its own account. */
  readonly wardenRole: IRole;
  /** @default 'ingress-warden-dns' */
  readonly roleName?: string;
  /** @default - none */
  readonly permissionsBoundary?: IManagedPolicy;
  /**
   * The warden sends the `externalId` of the cluster that it reads for.
   * @default - no external ID is required
   */
  readonly externalId?: string;
}

/** A role with which a warden in another account reads this account's Route 53 and CloudFront. It can change nothing. */
export class IngressWardenDnsRole extends Construct {
  /** The DNS role. Name it in each cluster's `cleanup.dnsRoles`. */
  readonly role: IRole;

  constructor(scope: Construct, id: string, props: IngressWardenDnsRoleProps) {
    super(scope, id);
    const { wardenRole, roleName = 'ingress-warden-dns', permissionsBoundary, externalId } = props;
    this.role = new Role(this, 'Role', {
      roleName,
      permissionsBoundary,
      assumedBy: new ArnPrincipal(wardenRole.roleArn),
      externalIds: externalId ? [externalId] : undefined,
    });
    this.role.addToPrincipalPolicy(PolicyStatement.fromJson(DNS_STATEMENT));
    acknowledge(this.role, 'IAM5[Resource::*]', 'These are reads, and any hosted zone may point at a load balancer.');
  }
}
