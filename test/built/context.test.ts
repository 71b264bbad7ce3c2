import { App } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { expect, it } from 'vitest';
import { contextSchema, IngressWardenStack } from '../../lib/cdk/stack.js';
import { UNVALIDATED } from '../sandbox/template.js';

Object.assign(process.env, UNVALIDATED);
const stackWith = (context) => new IngressWardenStack(new App({ context }));

it.each(['prod,2024', ' prod , 2024 ', '["prod","2024"]', " ['prod', '2024']", '[prod, 2024]', ['prod', '2024']])(
  'reads the list %j',
  (typed) => {
    const keys = ['clusterTags', 'assumableRoles', 'securityGroupIds', 'emails', 'peopleEmails'];
    const parsed = contextSchema.parse(Object.fromEntries(keys.map((key) => [key, typed])));
    expect(Object.values(parsed)).toEqual(keys.map(() => ['prod', '2024']));
  },
);

it("gives IAM the tags of a list and of a fleet's names, and takes clusters that pass 8 KB together", () => {
  const settings = { roleArn: 'arn:aws:iam::444455556666:role/member', externalId: 'x'.repeat(1000), region: null };
  const clusters = JSON.stringify(Object.fromEntries([...'abcdefghij'].map((id) => [`far-${id}`, settings])));
  const fleets = 'ci: {match: {names: "a, b, ci-*", tags: {Ephemeral: True}}}';
  const template = Template.fromStack(stackWith({ clusterTags: '["prod","dev"]', fleets, clusters }));
  const tags = JSON.stringify(template).match(/(?<=kubernetes\.io\/cluster\/)[^"]*/g);
  expect(tags.sort()).toEqual(['a', 'b', 'dev', 'prod']);
  const values = Object.values(template.findResources('AWS::SSM::Parameter')).map(({ Properties }) => Properties.Value);
  expect(values.filter((value) => value === JSON.stringify(settings))).toHaveLength(10);
  expect(values).toContainEqual(expect.stringContaining('"Ephemeral":"True"'));
});

it.each([
  [{ clusterTags: '"prod","dev"' }, /has a quote or a bracket.*clusterTags/s],
  [{ clusterTags: '["prod","dev"' }, /neither JSON nor YAML.*clusterTags/s],
  [{ clusterTags: 'ci-*' }, /"ci-\*" in clusterTags cannot be part of a tag's key/],
  [{ peopleEmails: 'a@example.com;b' }, /not an e-mail address/],
  [{ fleets: 'ci: {match: {names: [*-ci]}}' }, /write '\*-ci'.*fleets/s],
  [{ clusters: `big: {externalId: ${'x'.repeat(9000)}}` }, /cluster big: .*longer than 8192 bytes/],
])('refuses case %# with its key and the fix', (context, message) => {
  expect(() => stackWith(context)).toThrow(message);
});
