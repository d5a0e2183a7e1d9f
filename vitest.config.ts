import { defineConfig } from 'vitest/config'

/** Needs the package installed in fresh folders first, so only `npm run test:package` runs it. */
const PACKAGE_TEST = 'test/package.test.ts'

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'package' ? PACKAGE_TEST : '**/*.test.ts'],
    exclude: ['node_modules', 'dist', ...(mode === 'package' ? [] : [PACKAGE_TEST])],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 100 } }
  }
}))
