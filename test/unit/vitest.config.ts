import { defineProject } from 'vitest/config';

export default defineProject({
  test: { name: 'unit', root: '.', include: ['test/unit/**/*.test.ts'], isolate: false, testTimeout: 60_000 },
});
