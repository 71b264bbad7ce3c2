import { describe, expect, it } from 'vitest';
import { validateParameter } from '../../../lib/operator/validate.js';

const effectiveOf = (text) => JSON.parse(JSON.stringify(validateParameter('prod', text).effective));

describe('the effective config', () => {
  it.each([
    ['{page: false, region: eu-west-1}', ['name', 'region', 'clusterTag']],
    ['{}', ['name', 'clusterTag']],
    ['{regions: eu-west-1, match: {names: ci-*}}', ['match', 'regions']],
    ['match: {names: ci-*}', ['match']],
  ])('of %s starts with %j, and has no resolved field', (text, first) => {
    const keys = Object.keys(effectiveOf(text));
    expect(keys.slice(0, first.length + 1)).toEqual([...first, 'status']);
    expect(keys).not.toContain('arn');
  });

  it('shows durations as a user would write them', () => {
    expect(effectiveOf('{status: {repairAfter: 90 seconds}, heal: {mode: enforce}}')).toMatchObject({
      status: { repairAfter: '1m30s', stallAfter: '7m30s' },
      probe: { every: '5m' },
    });
  });

  it.each(['{}', 'status: {classes: {edge: {addresses: a}}}', 'match: {tags: {env: ci}}'])(
    'of %s is a valid parameter with the same meaning',
    (text) => {
      expect(effectiveOf(JSON.stringify(effectiveOf(text)))).toEqual(effectiveOf(text));
    },
  );
});
