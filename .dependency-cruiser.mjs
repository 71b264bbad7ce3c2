// Which part of lib may import which. Imports of types count too.

/** Each part may import only those before it. */
const layers = (folder, parts) =>
  parts.slice(0, -1).map((part, index) => ({
    name: `${folder}/${part} imports only what comes before it`,
    severity: 'error',
    from: { path: `^${folder}/(${part})` },
    to: { path: `^${folder}/(${parts.slice(index + 1).join('|')})` },
  }));

const never = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to });

const STATUS = 'lib/reconcilers/status';
const CLEANUP = 'lib/reconcilers/cleanup';

export default {
  forbidden: [
    never('no import cycles', '^lib/', { circular: true }),
    ...layers('lib', [
      'util/',
      'config/',
      'aws/',
      'kube/',
      'controllers/',
      'access/',
      'findings/',
      'store/',
      'reconcilers/',
      'runtime/',
      'operator/',
      'cli/',
      'cdk/',
    ]),
    ...layers('lib/reconcilers', ['run/', 'status/', 'cleanup/']),
    never('the two reconcilers share only lib/reconcilers/run', `^${CLEANUP}/`, { path: `^${STATUS}/` }),
    ...layers(STATUS, ['addresses/(?!repair-scope)', 'health/', 'healing/', 'reconciler']),
    ...layers(CLEANUP, ['model', 'state', 'run', 'ownership/', 'plan/', 'observe/', 'report/', 'apply/', 'reconciler']),
    ...layers('lib/controllers', ['profiles/', 'discovery/']),
    never('only lib/aws and lib/kube know their clients', '^lib/(controllers|access|findings|reconcilers)/', {
      path: '@(aws-sdk|smithy|kubernetes)/',
      pathNot: 'util-arn-parser',
    }),
    never('the Kubernetes client is used through its entry point', '^lib/', {
      path: '@kubernetes/client-node/',
      pathNot: 'dist/index',
    }),
  ],
  options: { parser: 'swc', doNotFollow: { path: 'node_modules' } },
};
