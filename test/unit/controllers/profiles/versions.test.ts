import { expect, it } from 'vitest';
import { whyVersionIsUnsafe } from '../../../../lib/controllers/profiles/versions.js';

it.each([
  ['fabric:1.6.2', undefined],
  ['fabric:2.0.0', 'version 2.0.0'],
  ['fabric:v2.6.3-fips', 'version 2.6.3'],
  ['fabric:2.6.4', undefined],
  ['fabric:2.10.0', undefined],
  ['mirror.example.com:5000/fabric:2.6.7@sha256:0a1b', undefined],
  ['mirror.example.com:5000/fabric@sha256:0a1b', 'no version'],
  ['fabric:2.6', 'no version'],
  ['fabric:latest', 'no version'],
])('the image %s is unsafe to restart for: %s', (image, why) => {
  expect(whyVersionIsUnsafe({ image }, [['2.0.0', '2.6.3']])).toEqual(why && expect.stringContaining(why));
});
