// What programs may rely on. Lines may be added to these files; one that changes or goes breaks somebody's program.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ROOT, vorld } from '../processes.js'
import { startPeer } from '../rpc-peer.js'

function declarationsOf(module: string): string {
  const text = readFileSync(join(ROOT, `dist/src/${module}.d.ts`), 'utf8')
  const declarations = text.replace(/^ *\/\*\*[^]*?\*\/\n/gm, '').replace(/^import .*\n/gm, '')
  // The package exports no path, so no program can rely on one.
  return declarations.replace(/ from '.*'/g, '')
}

test("the library's types", async () => {
  const modules = [
    'index',
    'api/options',
    'api/types',
    'api/assets',
    'api/stats',
    'api/explanation',
    'model/reasons',
    'model/objects',
    'model/strokes',
    'api/errors',
    'peer/bot/bot'
  ].map(declarationsOf)
  await expect(modules.join('')).toMatchFileSnapshot('library.txt')
  expect(declarationsOf('browser')).toBe(modules[0])
})

test('the types of vorld/testing', async () => {
  const modules = ['index', 'simulation', 'types'].map(name => declarationsOf(`../testing/${name}`))
  await expect(modules.join('')).toMatchFileSnapshot('testing.txt')
})

test('the types of vorld/sim', async () => {
  const names =
    'experiments/library sim/kernel/parameters sim/baselines/protocol sim/baselines/reckoning sim/baselines/voronoi'
  const modules = names.split(' ').map(name => declarationsOf(`../${name}`))
  await expect(modules.join('').replace(/^ *private .*\n/gm, '')).toMatchFileSnapshot('sim.txt')
})

test("the kit's types", async () => {
  const names =
    'three/index three/world-view three/drawings react/index react/use-world react/hooks voice/index voice/voice voice/types'
  const modules = names.split(' ').map(name => declarationsOf(`../kit/${name}`))
  await expect(modules.join('').replace(/^export declare class Drawings[^]*?^}\n/m, '')).toMatchFileSnapshot('kit.txt')
})

async function flagsOf(command: string[]): Promise<string[]> {
  const { stdout } = await vorld(...command, '--help')
  const [options, commands = ''] = stdout.split('\nCommands:\n')
  const lines = [...options.matchAll(/^ {2}(?:-\w, )?(--(?!help)[\w-]+(?: [<[]\S+)?)/gm)].map(([, flag]) => `  ${flag}`)
  for (const [, name] of commands.matchAll(/^ {2}(?!help)(\w+)/gm)) lines.push(...(await flagsOf([...command, name])))
  return [/^Usage: (.*)/.exec(stdout)![1], ...lines]
}

test('the commands and their flags', async () => {
  await expect(`${(await flagsOf([])).join('\n')}\n`).toMatchFileSnapshot('commands.txt')
})

test('the methods of JSON-RPC', async () => {
  const { error } = await (await startPeer([])).call('none')
  await expect(`${error!.message.split('there are ')[1].split(', ').sort().join('\n')}\n`).toMatchFileSnapshot(
    'methods.txt'
  )
})
