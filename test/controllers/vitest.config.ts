import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'test/global-setup.ts',
    include: ['test/controllers/*.test.ts'],
    // A case spends its time waiting for real minutes to pass, so only memory limits how many run at once. Each has a
    // sandbox of its own, of about 1.3 GB.
    maxWorkers: 14,
    testTimeout: 50 * 60_000,
    reporters: ['verbose'],
  },
});
