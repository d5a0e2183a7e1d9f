import { dirname, join, relative, resolve } from 'node:path'
import { defineConfig, type Plugin } from 'vitest/config'

/** Needs the package installed in fresh folders first, so only `npm run test:package` runs it. */
const PACKAGE_TEST = 'test/shipped/package.test.ts'
/** These hold no socket or timer. */
const PURE_TESTS = [
  '{overlay,sim,testing,experiments,kit,client,src/{model,wire,crdt,messaging,sync,rendezvous,keepers,world},src/formats/scene,test/protocol,test/objects,test/keepers,test/dis,test/x3d,src/gateways}/**/*.test.ts',
  'test/{behaviours,scene-manual}.test.ts'
]
/** These replace a module, which vitest can do only in code that it loads itself. */
const MOCKING_TESTS = ['src/peer/forgery.test.ts', 'src/storage/browser.test.ts']
/** The starter's test runs in a copy of it. */
const NOT_TESTS = ['**/node_modules', 'dist', 'starter']

const ROOT = import.meta.dirname
const IS_BUILT = /^(overlay|sim|testing|experiments|bin|src(?!.testing))\b.*\.js$/
/** A thread's script exists only in the build. */
const STARTS_A_THREAD = /^src.net.patches.ice-listener\.js$/

/** Node runs the build itself, which is what ships, and is much faster than vitest's rewriting of each import. */
const fromBuild = (isBuilt: RegExp): Plugin => ({
  name: 'from-build',
  enforce: 'pre',
  resolveId(name, importer) {
    const path = importer && name.startsWith('.') ? relative(ROOT, resolve(dirname(importer), name)) : ''
    return isBuilt.test(path) ? join(ROOT, 'dist', path) : undefined
  }
})

export default defineConfig(({ mode }) => ({
  test: {
    // On two cores the default is one, and most tests of real peers spend their time waiting.
    maxWorkers: 3,
    // The simulator makes much short-lived garbage.
    execArgv: ['--max-semi-space-size=64'],
    setupFiles: ['src/testing/setup.ts'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    tags: [
      { name: 'long', description: 'Only `npm run test:long` runs these.', timeout: 240_000, skip: mode !== 'long' }
    ],
    expect: { poll: { timeout: 30_000, interval: 100 } },
    server: { deps: { external: [/\/dist\//] } },
    ...(mode === 'package'
      ? { include: [PACKAGE_TEST, 'test/starter.test.ts'] }
      : {
          projects: [
            {
              extends: true,
              plugins: [fromBuild(IS_BUILT)],
              test: { name: 'pure', include: PURE_TESTS, exclude: NOT_TESTS, isolate: false }
            },
            {
              extends: true,
              plugins: [fromBuild(IS_BUILT)],
              test: {
                name: 'real',
                // Loading libp2p anew would cost each file seconds.
                isolate: false,
                restoreMocks: true,
                include: ['**/*.test.ts'],
                exclude: [...NOT_TESTS, ...PURE_TESTS, ...MOCKING_TESTS, PACKAGE_TEST]
              }
            },
            { extends: true, plugins: [fromBuild(STARTS_A_THREAD)], test: { name: 'mocking', include: MOCKING_TESTS } }
          ]
        })
  }
}))
