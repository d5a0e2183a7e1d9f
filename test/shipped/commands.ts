// Each part of the bundled command that finds a file, a thread, a process or a native addon of its own.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writePdu } from '../../src/gateways/dis/pdu/encode.js'
import { stateAt } from '../../src/testing/pdus.js'
import { ROOT, Running, scratchFolder } from '../processes.js'
import { startPeer } from '../rpc-peer.js'

/** `project` has Vorld in its node_modules, with nothing but its dependencies. */
export function testCommands(project: string): void {
  const root = join(project, 'node_modules/vorld')
  const manifest = (): { bin: { vorld: string }; exports: object } =>
    JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
  const program = (): string => join(root, manifest().bin.vorld)

  async function run(files: Record<string, string | Uint8Array>, line: string, status = 0): Promise<string> {
    const folder = scratchFolder()
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content)
    const running = new Running([program(), ...line.split(' ')], folder)
    expect(await running.ended, running.stderr).toBe(status)
    return status === 0 ? running.stdout : running.stderr
  }

  test('every export leads into a bundle', () => {
    const targets = Object.values(manifest().exports).flatMap(({ types, ...code }) =>
      types ? Object.values(code) : []
    )
    expect(targets.filter(target => !/^\.\/dist\/(node|browser)\/\w+\.js$/.test(String(target)))).toEqual([])
  })

  test('a peer founds a built-in world on a disk, has WebRTC, and serves its page', async () => {
    const peer = await startPeer(['--world', 'ocean', '--data', scratchFolder()], program())
    expect(await (await fetch(peer.ready.url)).text()).toContain('<script type="module"')
    expect(await peer.stop('SIGTERM')).toBe(0)
    expect(peer.stderr).toBe('')
  })

  test('physics runs, beside behaviours in TypeScript', async () => {
    const files = {
      'a.yaml': 'objects: [{name: a, position: [0, 9, 0], body: dynamic}, {behaviours: [{type: own}]}]',
      'own.ts': "import { VorldError } from 'vorld'\nexport const own: object = { start: () => VorldError.name }"
    }
    expect(await run(files, 'check a.yaml --time 3 --behaviours own.ts')).toMatch(/^a \[\S+ 0\.5, /)
  })

  test('the simulator runs in its thread, and an experiment in its processes', async () => {
    const summary = JSON.parse(await run({}, 'sim --peers 4 --duration 5 --json'))
    expect(summary.bytesPerPeerSecond.mean).toBeGreaterThan(0)
    const files = { 'a.yaml': '{vorld: 1, peers: 3, duration: 3, measureFrom: 1, seeds: 1}' }
    expect(JSON.parse(await run(files, 'experiment a.yaml --out out --json')).runs).toBe(1)
  })

  test('storms run in their threads', async () => {
    await run({}, 'storm --runs 2 --peers 3:3 --duration 5')
  })

  test('vorld/testing and vorld share their classes', async () => {
    const script = `import { VorldError } from 'vorld'
      import { createSimulation } from 'vorld/testing'
      const peer = await createSimulation().enterWorld()
      await peer.spawn({ position: 'nowhere' }).catch(error => console.log(error instanceof VorldError))`
    const node = new Running(['--input-type', 'module', '--eval', script], project)
    await node.ended
    expect(node.stdout, node.stderr).toBe('true\n')
  })

  test('vorld/sim runs a protocol, which imports it too, on threads and in an experiment', async () => {
    const protocol = readFileSync(join(ROOT, 'examples/protocol.js'))
    const path = join(scratchFolder(), 'own.mjs')
    writeFileSync(path, protocol)
    const script = `import { simulate } from 'vorld/sim'
      const { consistency } = await simulate({ protocol: ${JSON.stringify(path)}, peers: 4, duration: 9 }, { threads: 2 })
      console.log(consistency.recall)`
    writeFileSync(join(project, 'study.mjs'), script)
    const node = new Running(['study.mjs'], project)
    await node.ended
    expect(node.stdout, node.stderr).toBe('1\n')
    const files = { 'own.mjs': protocol, 'a.yaml': '{protocol: own.mjs, peers: 3, duration: 3, seeds: 1}' }
    expect(JSON.parse(await run(files, 'experiment a.yaml --out out --json')).runs).toBe(1)
  })

  test('DIS is read', async () => {
    const files = { 'a.bin': writePdu(stateAt([1, 0, 1], [0, 0, 0])) }
    expect(JSON.parse(await run(files, 'dis decode a.bin --json')).type).toBe(1)
  })

  test('a queue says what to install', async () => {
    expect(await run({}, 'worker --queue redis://127.0.0.1:1', 1)).toMatch(/^vorld: .*npm install bullmq ioredis.*\n$/)
  })

  test('the licences of what is bundled are there', () => {
    for (const folder of ['node', 'browser', 'client']) {
      const text = readFileSync(join(root, 'dist', folder, 'THIRD-PARTY-LICENSES.txt'), 'utf8')
      expect(text).toMatch(/^libp2p \d[^]*Apache License[^]*^zod \d[^]*MIT License/m)
    }
  })
}
