import { readFileSync } from 'node:fs';

const FILES = ['ingress-warden', 'props', 'member', 'dns-role'].map((name) => `lib/cdk/${name}.ts`);

/** An exported class or interface, with its doc comment. The formatter puts its closing brace in the first column. */
const DECLARATION = /^(?:\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n)?export (?:class|interface) (\w+)[^\n]*\n([\s\S]*?)^\}/gm;

/** A public property, getter or method with its doc comment. */
const MEMBER =
  /^ +(?:\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n +(?:get )?(\w+\([\s\S]*?\): \w+) \{$|(?:\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n +)?readonly (\w+\??: .*?);?$)/gm;

const sentenceOf = (comment = '') =>
  comment
    .replace(/^\s*\*/gm, '')
    .replace(/\s+/g, ' ')
    .replace(/@default (?:- (.*?)|(.*?)) *$/, (_, words, code) => `Default: ${words ?? `\`${code}\``}.`)
    .trim();

function memberLine([, methodComment, method, propertyComment, property]) {
  // On one line, and a getter as a property.
  const signature = (method ?? property).replace(/(?<=\()\s+|,\s+(?=\))|\(\)/g, '').replace(/\s+/g, ' ');
  return `- \`${signature}\` ${sentenceOf(methodComment ?? propertyComment)}`.trimEnd();
}

function section([, comment, name, body]) {
  return [`## ${name}`, sentenceOf(comment), [...body.matchAll(MEMBER)].map(memberLine).join('\n')]
    .filter(Boolean)
    .join('\n\n');
}

const SETTINGS =
  'The types `ClusterSettings`, `FleetSettings`, `IngressClassSettings` and `ModeSetting` have the [keys of a parameter](configuration.md#keys).';

/** docs/api.md, from the doc comments of what the package exports. */
export function apiReference() {
  const sections = FILES.flatMap((file) => [...readFileSync(file, 'utf8').matchAll(DECLARATION)].map(section));
  const intro =
    'What `ingress-warden` exports for the CDK. Each construct is made with `new Name(scope, id, props)`. `npm run generate` writes this page from the doc comments.';
  return `${['# API reference', intro, ...sections, '## Settings', SETTINGS].join('\n\n')}\n`;
}
