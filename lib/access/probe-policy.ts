import type { Manifest } from '../kube/model.js';
import { CLASS_ANNOTATION, GATEWAY_GROUP } from '../kube/model.js';
import { PROBE_HOST, PROBE_LISTENER, PROBE_PATH, PROBE_SERVICE, SENT_ANNOTATION } from '../kube/probe-model.js';
import { BY_THE_WARDEN, isProbe, policyAndBinding } from './admission-policy.js';
import { KUBERNETES_GROUP } from './rbac.js';

const listOf = (names: string[]): string => `[${names.map((name) => `'${name}'`).join(', ')}]`;

const hasOnly = (path: string, ...keys: string[]): string => `${path}.all(key, key in ${listOf(keys)})`;

/**
 * A CEL expression for the one shape of a route probe. Without its `sectionName` the route would attach, and without a
 * match the API server would give it every path.
 */
const ATTACHES_TO_NOTHING = [
  hasOnly('variables.spec', 'parentRefs', 'rules'),
  'size(variables.spec.?parentRefs.orValue([])) == 1',
  `variables.spec.parentRefs[0].?kind.orValue('Gateway') == 'Gateway'`,
  `variables.spec.parentRefs[0].?sectionName.orValue('') == '${PROBE_LISTENER}'`,
  'size(variables.spec.?rules.orValue([])) == 1',
  hasOnly('variables.spec.rules[0]', 'matches'),
  'size(variables.spec.rules[0].?matches.orValue([])) == 1',
  `variables.spec.rules[0].matches[0].?path.?type.orValue('') == 'Exact'`,
  `variables.spec.rules[0].matches[0].path.value.startsWith('${PROBE_PATH}/')`,
].join(' && ');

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
  const isService = "request.resource.resource == 'services'";
  const whenWriting = (resources: string[], expression: string): string =>
    `!(request.resource.resource in ${listOf(resources)}) || request.operation == 'DELETE' || (${expression})`;
  const [anyValueKeys, fixed] = [
    JSON.stringify([CLASS_ANNOTATION, SENT_ANNOTATION]),
    JSON.stringify(annotations.fixed),
  ];
  const routesNothing = `(!has(rule.host) && !has(rule.http)) || (rule.?host.orValue('') == '${PROBE_HOST}' && rule.http.paths.all(path, path.backend.?service.?name.orValue('') == '${PROBE_SERVICE}'))`;
  return policyAndBinding(`${KUBERNETES_GROUP}-probes`, {
    matchConstraints: {
      resourceRules: [
        rule('networking.k8s.io', ['ingresses', 'ingresses/status'], ['CREATE', 'UPDATE', 'DELETE']),
        rule(GATEWAY_GROUP, ['httproutes'], ['CREATE', 'UPDATE', 'DELETE']),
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
      {
        message: 'The warden may create a Service only as a dry run.',
        expression: `!(${isService}) || request.dryRun`,
      },
      {
        message: 'The warden may create and delete no Ingress or route but a probe.',
        expression: `${isService} || (${isProbe('variables.subject')})`,
      },
      {
        message: 'The warden may not give a probe a real host, a backend or a certificate.',
        expression: whenWriting(
          ['ingresses'],
          `!has(variables.spec.defaultBackend) && !has(variables.spec.tls) && variables.spec.rules.all(rule, ${routesNothing})`,
        ),
      },
      {
        message: 'The warden may not attach a probe to a listener, or give it a host, a backend or a real path.',
        expression: whenWriting(['httproutes'], ATTACHES_TO_NOTHING),
      },
      {
        message: 'The warden may give a probe only the annotations that keep it harmless.',
        expression: whenWriting(
          ['ingresses', 'httproutes'],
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
