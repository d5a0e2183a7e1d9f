// A user's page, built by each bundler with no settings, in Chromium.
import { spawnSync } from 'node:child_process'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Document, NodeIO } from '@gltf-transform/core'
import { KHRDracoMeshCompression } from '@gltf-transform/extensions'
import draco from 'draco3dgltf'
import type { Page } from 'playwright-core'
import { beforeAll, describe, expect, test } from 'vitest'
import type { EnterOptions } from '../../src/index.js'
import { newProfile } from '../../src/testing/browser.js'
import { freePort, ROOT, Running } from '../processes.js'
import { startPeer } from '../rpc-peer.js'
import { MAX_FIRST_LOAD_BYTES } from './limits.js'
import { serveSite } from './site.js'

const BUILD_MS = 300_000
const BUILDS = [
  { name: 'Vite', line: 'vite build', splits: true },
  { name: 'webpack', line: 'webpack', splits: true },
  { name: 'esbuild', line: 'esbuild src/index.js --bundle --outfile=dist/main.js', splits: false },
  {
    name: 'esbuild --splitting',
    line: 'esbuild main=src/index.js --bundle --minify --splitting --format=esm --outdir=dist',
    splits: true
  }
]

async function dracoTriangle(): Promise<number[]> {
  const model = new Document()
  const buffer = model.createBuffer()
  const [positions, indices] = [0, 1].map(() => model.createAccessor().setBuffer(buffer))
  positions.setType('VEC3').setArray(new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]))
  indices.setArray(new Uint16Array([0, 1, 2]))
  const triangle = model.createPrimitive().setAttribute('POSITION', positions).setIndices(indices)
  model.createScene().addChild(model.createNode().setMesh(model.createMesh().addPrimitive(triangle)))
  model.createExtension(KHRDracoMeshCompression).setRequired(true)
  const io = new NodeIO().registerExtensions([KHRDracoMeshCompression])
  return [
    ...(await io.registerDependencies({ 'draco3d.encoder': await draco.createEncoderModule() }).writeBinary(model))
  ]
}

async function open(url: string): Promise<Page> {
  const page = await (await newProfile({})).newPage()
  await page.goto(url)
  await page.waitForFunction(() => 'library' in globalThis)
  return page
}

/** Uses all that loads only on demand. */
async function play(url: string): Promise<void> {
  const page = await open(url)
  const found = await page.evaluate(
    async compressed => {
      globalThis.peer = await library.enterWorld({ world: { scene: 'ocean' }, data: 'game' })
      await peer.spawn({ name: 'crate', position: [0, 200, 0], body: 'dynamic' })
      const { triangles } = await library.importModel({ 'a.glb': new Uint8Array(compressed) })
      const x3d = await library.enterWorld({ world: { scene: '<X3D><Scene><Shape><Box/></Shape></Scene></X3D>' } })
      return { triangles, shapes: x3d.look().objects.length }
    },
    await dracoTriangle()
  )
  expect(found).toEqual({ triangles: 1, shapes: 1 })
  await page.waitForFunction(() =>
    peer.look().objects.some(({ name, position }) => name === 'crate' && position[1] < 199)
  )
}

async function firstLoad(folder: string, options: Omit<EnterOptions, 'signal'>): Promise<number> {
  const page = await open(await serveSite(folder))
  return page.evaluate(async options => {
    await library.enterWorld(options)
    // At once, before anything else can be asked for.
    const request = new XMLHttpRequest()
    request.open('GET', '/served', false)
    request.send()
    return Number(request.responseText)
  }, options)
}

/** `project` has Vorld and the bundlers installed. */
export function testBundlers(project: string): void {
  const [programs, dist] = [join(project, 'node_modules/.bin'), join(project, 'dist')]
  beforeAll(() => {
    mkdirSync(join(project, 'src'), { recursive: true })
    writeFileSync(join(project, 'src/index.js'), "import * as library from 'vorld'\nglobalThis.library = library\n")
    writeFileSync(join(project, 'index.html'), '<script type="module" src="src/index.js"></script>')
  })

  function build(line: string): void {
    rmSync(dist, { recursive: true, force: true })
    const [program, ...args] = line.split(' ')
    const { status, stdout, stderr } = spawnSync(join(programs, program), args, { cwd: project, encoding: 'utf8' })
    expect(status, stdout + stderr).toBe(0)
    expect(stdout + stderr).not.toMatch(/externalized|critical dependency|not found|\[WARNING\]|\beval\b/i)
  }

  describe.each(BUILDS)('$name', ({ name, line, splits }) => {
    beforeAll(() => build(line), BUILD_MS)

    test('its page has built-in worlds, a store, physics, Draco and X3D', async () => play(await serveSite(dist)))

    test.runIf(splits)(
      'its first load is light',
      async () => {
        const { invite } = (await startPeer(['--world', 'playground'], join(programs, 'vorld'))).ready
        const ways = {
          founding: {},
          joining: { invite },
          'joining with a store': { invite, data: 'game' },
          'founding from YAML': { world: { scene: 'objects:\n  - shape: box' } },
          'founding the ocean': { world: { scene: 'ocean' } }
        }
        const bytes: Record<string, number> = {}
        for (const [way, options] of Object.entries(ways)) bytes[way] = await firstLoad(dist, options)
        console.log(name, bytes)
        expect(Math.max(bytes.founding, bytes.joining, bytes['founding the ocean'])).toBeLessThanOrEqual(
          MAX_FIRST_LOAD_BYTES
        )
      },
      BUILD_MS
    )
  })

  test(
    "Vite's development server runs the same page",
    async () => {
      const port = await freePort()
      await new Running([join(programs, 'vite'), '--host', '127.0.0.1', '--port', `${port}`], project).printed(
        /ready in/
      )
      await play(`http://127.0.0.1:${port}/`)
    },
    BUILD_MS
  )

  test(
    'every entry for browsers loads in a page, with one copy of the core',
    async () => {
      const { exports } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'))
      const entries = Object.keys(exports).filter(path => exports[path].browser)
      const lines = entries.map(path => `export * from 'vorld${path.slice(1)}'`)
      writeFileSync(join(project, 'src/entries.js'), lines.join('\n'))
      writeFileSync(join(project, 'src/all.js'), "import * as all from './entries.js'\nglobalThis.library = all\n")
      build('esbuild src/all.js --bundle --outfile=dist/main.js')
      expect(readFileSync(join(dist, 'main.js'), 'utf8').match(/ VorldError\d* = class/g)).toHaveLength(1)
      const page = await open(await serveSite(dist))
      expect(await page.evaluate(() => Object.keys(library))).toEqual(
        expect.arrayContaining(['enterWorld', 'WorldView'])
      )
    },
    BUILD_MS
  )
}
