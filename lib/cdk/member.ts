import { Token } from 'aws-cdk-lib';
import { CfnAccessEntry } from 'aws-cdk-lib/aws-eks';
import type { IManagedPolicy } from 'aws-cdk-lib/aws-iam';
import { ArnPrincipal, type IRole, Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { KUBERNETES_GROUP } from '../access/rbac.js';
import { CLUSTER_NAME } from '../config/schema.js';
import { allowClusters } from './permissions.js';

export interface IngressWardenMemberProps {
  /** The warden's role, in its own account. */
  readonly wardenRole: IRole;
  /** The EKS clusters in this stack's account and region that get an access entry. A name may be a token. */
  readonly clusterNames: string[];
  /**
   * See the same property of `IngressWarden`.
   * @default - the cluster names
   */
  readonly clusterTags?: string[];
  /** @default 'ingress-warden-member' */
  readonly roleName?: string;
  /**
   * The role that a member stack in another region of this account has created. IAM is global and one role serves every
   * region, so this stack then adds only its access entries.
   * @default - a new role
   */
  readonly existingRole?: IRole;
  /** @default - none */
  readonly permissionsBoundary?: IManagedPolicy;
  /** @default - no external ID is required */
  readonly externalId?: string;
  /**
   * Leave out every permission to delete or revoke.
   * @default false
   */
  readonly readOnly?: boolean;
}

/** The role that a warden in another account assumes, and the role's EKS access entries. */
export class IngressWardenMember extends Construct {
  /** The member role. Add it to the warden's `assumableRoles`, and set it as each cluster's `roleArn`. */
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
      existingRole,
    } = props;
    const bad = clusterNames.find((name) => !Token.isUnresolved(name) && !CLUSTER_NAME.test(name));
    if (bad !== undefined)
      throw new Error(`"${bad}" in clusterNames is not an EKS cluster name; write the name itself, not an ARN`);

    if (
      existingRole &&
      [props.clusterTags, props.roleName, externalId, props.readOnly, props.permissionsBoundary].some(
        (value) => value !== undefined,
      )
    )
      throw new Error(
        'existingRole is not modified; set clusterTags, roleName, externalId, readOnly and permissionsBoundary where it is made',
      );

    this.role =
      existingRole ??
      new Role(this, 'Role', {
        roleName,
        permissionsBoundary: props.permissionsBoundary,
        assumedBy: new ArnPrincipal(wardenRole.roleArn),
        externalIds: externalId ? [externalId] : undefined,
      });
    if (!existingRole) allowClusters(this.role, { readOnly, clusterTags });
    for (const [index, clusterName] of clusterNames.entries()) {
      // A token's text differs from synth to synth, so it cannot be part of a construct id.
      new CfnAccessEntry(this, `Access ${Token.isUnresolved(clusterName) ? `token ${index}` : clusterName}`, {
        clusterName,
        principalArn: this.role.roleArn,
        kubernetesGroups: [KUBERNETES_GROUP],
      });
    }
  }
}
