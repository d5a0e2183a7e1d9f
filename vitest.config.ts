import { defineConfig } from 'vitest/config'

/** Needs the package installed in fresh folders first, so only `npm run test:package` runs it. */
const PACKAGE_TEST = 'test/package.test.ts'
/** These hold no socket, timer or mock, so they can share a process and the code that it has warmed up. */
const PURE_TESTS = [
  '{overlay,sim,experiments,client,src/world,src/scene,test/protocol,test/objects,test/keepers,test/dis,test/x3d,src/dis}/**/*.test.ts',
  'test/{behaviours,scene-manual}.test.ts'
]
const NOT_TESTS = ['**/node_modules', 'dist']

export default defineConfig(({ mode }) => ({
  test: {
    // On two cores the default is one, and most tests of real peers spend their time waiting.
    maxWorkers: 3,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
    ...(mode === 'package'
      ? { include: [PACKAGE_TEST] }
      : {
          projects: [
            { extends: true, test: { name: 'pure', include: PURE_TESTS, exclude: NOT_TESTS, isolate: false } },
            {
              extends: true,
              test: { name: 'real', include: ['**/*.test.ts'], exclude: [...NOT_TESTS, ...PURE_TESTS, PACKAGE_TEST] }
            }
          ]
        })
  }
}))
