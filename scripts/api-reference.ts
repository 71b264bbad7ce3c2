import { readFileSync } from 'node:fs';

const FILES = ['ingress-warden', 'props', 'member', 'dns-role'].map((name) => `lib/cdk/${name}.ts`);

/** An exported class or interface, with its doc comment. The formatter puts its closing brace in the first column. */
const DECLARATION =
  /^(?:\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n)?export (?:class|interface) (\w+)(?: extends (Omit<.*>))?[^\n]*\n([\s\S]*?)^\}/gm;

/** A public property, getter or method with its doc comment, or the end of a nested object type. */
const MEMBER =
  /^( +)(?:\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n +(?:get )?(\w+\([\s\S]*?\): \w+) \{$|(?:\/\*\*((?:(?!\*\/)[\s\S])*)\*\/\n +)?readonly (\w+\??: .*?);?$)/gm;

const sentenceOf = (comment = '') =>
  comment
    .replace(/^\s*\*/gm, '')
    .replace(/\s+/g, ' ')
    .replace(/@default (?:- (.*?)|(.*?)) *$/, (_, words, code) => `Default: ${words ?? `\`${code}\``}.`)
    .trim();

function memberLine([, indent, methodComment, method, propertyComment, property]) {
  // On one line, and a getter as a property.
  const signature = (method ?? property).replace(/(?<=\()\s+|,\s+(?=\))|\(\)|: \{$/g, '').replace(/\s+/g, ' ');
  return `${indent.slice(2)}- \`${signature}\` ${sentenceOf(methodComment ?? propertyComment)}`.trimEnd();
}

function section([, comment, name, base, body]) {
  const about = [sentenceOf(comment), base && `It also has the keys of \`${base}\`.`].filter(Boolean).join(' ');
  return [`## ${name}`, about, [...body.matchAll(MEMBER)].map(memberLine).join('\n')].filter(Boolean).join('\n\n');
}

/** docs/api.md, from the doc comments of what the package exports. `settings` is the text of lib/cdk/settings.ts. */
export function apiReference(settings) {
  const sources = [...FILES.map((file) => readFileSync(file, 'utf8')), settings];
  const sections = sources.flatMap((source) => [...source.matchAll(DECLARATION)].map(section));
  const [, modes] = /^export type ModeSetting = (.*);$/m.exec(settings);
  const intro =
    'What `ingress-warden` exports for the CDK. Each construct is made with `new Name(scope, id, props)`. `npm run generate` writes this page from the doc comments.';
  return `${['# API reference', intro, ...sections, '## ModeSetting', `\`${modes}\``].join('\n\n')}\n`;
}
