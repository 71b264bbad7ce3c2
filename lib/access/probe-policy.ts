import type { Manifest } from '../kube/model.js';
import { CLASS_ANNOTATION } from '../kube/model.js';
import { PROBE_HOST, PROBE_SERVICE, SENT_ANNOTATION } from '../kube/probe-model.js';
import { BY_THE_WARDEN, isProbe, policyAndBinding } from './admission-policy.js';
import { KUBERNETES_GROUP } from './rbac.js';

/**
 * Returns the policy that lets the warden create and delete only probes: in the probe namespace, and in a shape that
 * can get no traffic, DNS record or load balancer.
 */
export function probePolicyObjects(
  namespace: string,
  annotations: { fixed: Record<string, string>; oneOf: string[] },
): Manifest[] {
  const rule = (group: string, resources: string[], operations: string[]): object => ({
    apiGroups: [group],
    apiVersions: ['*'],
    operations,
    resources,
  });
  const isIngress = "request.resource.resource == 'ingresses'";
  const unlessDeleted = (expression: string): string =>
    `!(${isIngress}) || request.operation == 'DELETE' || (${expression})`;
  const [anyValueKeys, fixed] = [
    JSON.stringify([CLASS_ANNOTATION, SENT_ANNOTATION]),
    JSON.stringify(annotations.fixed),
  ];
  const routesNothing = `(!has(rule.host) && !has(rule.http)) || (rule.?host.orValue('') == '${PROBE_HOST}' && rule.http.paths.all(path, path.backend.?service.?name.orValue('') == '${PROBE_SERVICE}'))`;
  return policyAndBinding(`${KUBERNETES_GROUP}-probes`, {
    matchConstraints: {
      resourceRules: [
        rule('networking.k8s.io', ['ingresses', 'ingresses/status'], ['CREATE', 'UPDATE', 'DELETE']),
        rule('', ['services'], ['CREATE']),
      ],
    },
    matchConditions: [
      BY_THE_WARDEN,
      { name: 'a-probe', expression: `request.operation != 'UPDATE' || (${isProbe('oldObject')})` },
    ],
    variables: [
      { name: 'subject', expression: "request.operation == 'DELETE' ? oldObject : object" },
      { name: 'annotations', expression: 'variables.subject.metadata.?annotations.orValue({})' },
      { name: 'spec', expression: 'dyn(variables.subject).spec' },
    ],
    validations: [
      {
        message: `The warden may create and delete only in the namespace ${namespace}.`,
        expression: `request.namespace == '${namespace}' || request.operation == 'UPDATE'`,
      },
      { message: 'The warden may create a Service only as a dry run.', expression: `${isIngress} || request.dryRun` },
      {
        message: 'The warden may create and delete no Ingress but a probe.',
        expression: `!(${isIngress}) || (${isProbe('variables.subject')})`,
      },
      {
        message: 'The warden may not give a probe a real host, a backend or a certificate.',
        expression: unlessDeleted(
          `!has(variables.spec.defaultBackend) && !has(variables.spec.tls) && variables.spec.rules.all(rule, ${routesNothing})`,
        ),
      },
      {
        message: 'The warden may give a probe only the annotations that keep it harmless.',
        expression: unlessDeleted(
          [
            `variables.annotations.all(key, key in ${anyValueKeys} || (key in ${fixed} && variables.annotations[key] == ${fixed}[key]))`,
            `${JSON.stringify(annotations.oneOf)}.exists(key, key in variables.annotations)`,
            `${fixed}.all(key, key in ${JSON.stringify(annotations.oneOf)} || key in variables.annotations)`,
          ].join(' && '),
        ),
      },
    ],
  });
}
