import type { Arguments, Message } from '../util/message.js';
import { argvOf, command } from '../util/message.js';
import type { NamedObject } from './model.js';

/** Builds a kubectl command for a person to paste: kubectl`-n ${namespace} get pods`. */
export type Kubectl = (fixed: TemplateStringsArray, ...values: Arguments) => Message;

/** `aws eks update-kubeconfig` names a cluster's context after its ARN. */
export const kubectlFor =
  ({ arn }: { arn: string }): Kubectl =>
  (fixed, ...values) =>
    command`kubectl --context ${arn} ${argvOf(fixed, values)}`;

export const describeCommand = (cluster: { arn: string }, { kind, namespace, name }: NamedObject): Message =>
  kubectlFor(cluster)`${namespace ? ['-n', namespace] : []} describe ${kind.toLowerCase()} ${name}`;
