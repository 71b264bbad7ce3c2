import { shell } from '../util/text.js';
import type { NamedObject } from './model.js';

/** Writes a kubectl command for a person to paste: kubectl`-n ${namespace} get pods`. */
export type Kubectl = (fixed: TemplateStringsArray, ...words: string[]) => string;

/** `aws eks update-kubeconfig` names a cluster's context after its ARN. */
export const kubectlFor =
  ({ arn }: { arn: string }): Kubectl =>
  (fixed, ...words) =>
    `${shell`kubectl --context ${arn}`} ${shell(fixed, ...words)}`;

export const describeCommand = (kubectl: Kubectl, { kind, namespace, name }: NamedObject): string =>
  namespace
    ? kubectl`-n ${namespace} describe ${kind.toLowerCase()} ${name}`
    : kubectl`describe ${kind.toLowerCase()} ${name}`;
