import type { GrantFacts } from '../access/grant.js';
import { grantObjects, toYaml } from '../access/grant.js';
import { KUBERNETES_GROUP } from '../access/rbac.js';
import type { Line } from '../cli/output/terminal.js';
import type { ClusterConfig } from '../config/model.js';
import { kubectlFor } from '../kube/kubectl.js';
import { shell } from '../util/text.js';

/** What lets the warden into a cluster: an EKS access entry, and the RBAC with the policy that limits it. */
export interface Grant {
  principal: string;
  accessEntry: string;
  manifest: string;
  /** The command that applies the manifest from its standard input. */
  apply: string;
}

export function grantFor(config: ClusterConfig, wardenRole: string, facts: GrantFacts, context = config.arn): Grant {
  const principal = config.roleArn ?? wardenRole;
  const accessEntry = shell`aws eks create-access-entry --region ${config.region} --cluster-name ${config.name} --principal-arn ${principal} --kubernetes-groups ${KUBERNETES_GROUP}`;
  return {
    principal,
    accessEntry,
    manifest: toYaml(grantObjects(config, facts)),
    apply: kubectlFor({ arn: context })`apply -f -`,
  };
}

export const heredoc = (command: string, text: string): Line[] => [
  `${command} <<'END'`,
  ...text.trimEnd().split('\n'),
  'END',
];

export const grantLines = ({ accessEntry, manifest, apply }: Grant): Line[] => [
  accessEntry,
  '',
  ...heredoc(apply, manifest),
];
