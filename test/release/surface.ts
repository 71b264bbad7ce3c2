import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { App, Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { globSync } from 'tinyglobby';
import { contextSchema, IngressWardenStack } from '../../lib/cdk/stack.js';
import { buildProgram } from '../../lib/cli/program.js';
import { ALARM_METRICS } from '../../lib/findings/catalogue/entry.js';
import { CATALOGUE } from '../../lib/findings/catalogue/index.js';
import { ACTIVITY_METRICS, DIMENSION, NAMESPACE } from '../../lib/findings/delivery/metrics.js';

const STATEFUL = /^AWS::(DynamoDB::Table|Logs::LogGroup|SNS::Topic|SQS::Queue|IAM::Role|SSM::Parameter|EKS::.*)$/;
const read = (path) => readFileSync(path, 'utf8');

const flagsOf = (command, path) => [
  [...path, ...command.registeredArguments.map((argument) => `<${argument.variadic ? 'many' : 'one'}>`)].join(' '),
  ...command.options.map(({ long, required }) => [...path, long, ...(required ? ['<value>'] : [])].join(' ')),
  ...command.commands.flatMap((sub) => flagsOf(sub, [...path, sub.name()])),
];

const keysIn = ({ properties = {}, additionalProperties }, path) => [
  ...Object.entries(properties).flatMap(([key, schema]) => [path + key, ...keysIn(schema, `${path}${key}.`)]),
  ...(additionalProperties ? keysIn(additionalProperties, `${path}*.`) : []),
];

/** The exported names in the published declarations, and the public members of each exported type. */
function declaredNames() {
  const exported = read('dist/construct/index.d.ts').match(/\w+(?=,| })/g);
  const declarations = globSync('dist/construct/**/*.d.ts').map(read).join('\n');
  return exported.flatMap((name) => {
    const [, body = ''] = new RegExp(`(?:class|interface) ${name}\\b.*\\{\\n([^]*?)\\n\\}`).exec(declarations) ?? [];
    return [
      name,
      ...[...body.matchAll(/^ +(?:readonly |get )?(\w+)\??[:(]/gm)].map(([, member]) => `${name}.${member}`),
    ];
  });
}

function resourcesOf(library) {
  const stack = new Stack(new App(), 'Test');
  const { role } = new library.IngressWarden(stack, 'Warden', { clusters: { prod: {} } });
  new library.IngressWardenMember(stack, 'Member', { wardenRole: role, clusterNames: ['far'] });
  return [stack, new IngressWardenStack(new App())].flatMap((each) =>
    Object.entries(Template.fromStack(each).toJSON().Resources).map(([id, resource]) => ({
      id: `${each.stackName}/${id}`,
      ...resource,
    })),
  );
}

/** The names that a program written against this checkout may depend on. */
export function publicSurface() {
  const library = createRequire(import.meta.url)('../../dist/construct/index.js');
  const { exports, bin } = JSON.parse(read('package.json'));
  const resources = resourcesOf(library);
  return {
    entryPoints: [...Object.keys(exports), ...Object.keys(bin)],
    exports: Object.keys(library),
    declarations: declaredNames(),
    contextKeys: Object.keys(contextSchema.shape),
    flags: flagsOf(buildProgram(), ['ingress-warden']),
    configKeys: keysIn(JSON.parse(read('schema/cluster.schema.json')), ''),
    metrics: [...ALARM_METRICS, ...ACTIVITY_METRICS].map((name) => `${NAMESPACE}/${name} by ${DIMENSION}`),
    findingKinds: Object.keys(CATALOGUE),
    statefulLogicalIds: resources.filter(({ Type }) => STATEFUL.test(Type)).map(({ id, Type }) => `${id} ${Type}`),
    alarmNames: resources.flatMap(({ Properties }) => Properties?.AlarmName ?? []),
  };
}
