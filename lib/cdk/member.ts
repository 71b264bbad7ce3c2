import { CfnAccessEntry } from 'aws-cdk-lib/aws-eks';
import { ArnPrincipal, type IRole, Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { CLUSTER_NAME } from '../config/schema.js';
import { KUBERNETES_GROUP } from '../kube/rbac.js';
import { acknowledgeClusterWildcards, clusterPolicy } from './permissions.js';

export interface IngressWardenMemberProps {
  /** The warden's role, in its own account. */
  readonly wardenRole: IRole;
  /** The EKS clusters in this stack's account and region that get an access entry. */
  readonly clusterNames: string[];
  /**
   * See the same property of `IngressWarden`.
   * @default - the cluster names
   */
  readonly clusterTags?: string[];
  /** @default 'ingress-warden-member' */
  readonly roleName?: string;
  /** @default - none is asked for */
  readonly externalId?: string;
  /**
   * Leave out every permission to delete or revoke.
   * @default false
   */
  readonly readOnly?: boolean;
}

/** The role that a warden in another account assumes, and its access entries. */
export class IngressWardenMember extends Construct {
  readonly role: IRole;

  constructor(scope: Construct, id: string, props: IngressWardenMemberProps) {
    super(scope, id);
    const {
      wardenRole,
      clusterNames,
      clusterTags = clusterNames,
      roleName = 'ingress-warden-member',
      externalId,
      readOnly = false,
    } = props;
    const bad = clusterNames.find((name) => !CLUSTER_NAME.test(name));
    if (bad !== undefined)
      throw new Error(
        `"${bad}" in clusterNames is not an EKS cluster name; write the name itself, not an ARN or a token`,
      );

    this.role = new Role(this, 'Role', {
      roleName,
      assumedBy: new ArnPrincipal(wardenRole.roleArn),
      externalIds: externalId ? [externalId] : undefined,
    });
    for (const statement of clusterPolicy({ readOnly, clusterTags })) this.role.addToPrincipalPolicy(statement);
    acknowledgeClusterWildcards(this.role);
    for (const clusterName of clusterNames) {
      new CfnAccessEntry(this, `Access ${clusterName}`, {
        clusterName,
        principalArn: this.role.roleArn,
        kubernetesGroups: [KUBERNETES_GROUP],
      });
    }
  }
}
