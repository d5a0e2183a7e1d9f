import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { encodeInvite } from '../src/peer/entry/invite.js'
import { WELCOME_PROTOCOL } from '../src/net/node/protocols.js'
import { startBareNode } from '../src/testing/nodes.js'
import { startPeer } from '../src/testing/peers.js'
import { scratchFolder, vorld } from './processes.js'

async function expectRefusal(args: string[], code: number, cause: RegExp): Promise<void> {
  const outcome = await vorld(...args)
  expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringMatching(/^vorld: .+\n$/) })
  expect(outcome.stderr).toMatch(cause)
}

test.each<[string[], RegExp]>([
  [[], /name a command/],
  [['pear'], /unknown command 'pear'.*peer/],
  [['peer', '--wrld', 'empty'], /unknown option '--wrld'/],
  [['peer', 'empty'], /too many arguments/],
  [['peer', '--join'], /--join.*missing/],
  [['peer', '--join', ''], /--join.*empty/],
  [['peer', '--join', 'x', '--world', 'empty'], /--join.*--world/],
  [['peer', '--data', 'never-made', '--aoi', '5'], /add --world/],
  [['peer', '--at', 'NaN,0,0'], /--at.*three numbers/],
  [['peer', '--at', '1e300,0,0'], /--at.*three numbers/],
  [['peer', '--at', '1,,2'], /--at.*three numbers/],
  [['peer', '--aoi', '-5'], /--aoi.*'-5'.*from 1 to/],
  [['peer', '--bots', '1.5'], /--bots.*whole number/],
  [['peer', '--port', '65536'], /--port/],
  [['peer', '--host', 'nowhere'], /--host.*IP address/],
  [['peer', '--ice-server', 'trun:ada:hunter2@nowhere'], /^(?![^]*hunter2).*An ICE server must be stun:/],
  [['peer', '--name', 'é'.repeat(65)], /name has 130 bytes/],
  [['peer', '--world', 'atlantis'], /atlantis/],
  [['peer', '--announce', '0.0.0.0'], /--announce.*at which others reach you/],
  [['peer', '--behaviours', 'nowhere.js'], /--behaviours nowhere.js.*no such file/],
  [['peer', '--join', 'not an invite'], /invite/]
])('a usage error exits 2 with one line: %j', (args, cause) => expectRefusal(args, 2, cause))

test.each<[flag: string, file: string, text: string, cause: RegExp]>([
  ['--behaviours', 'cut.mjs', 'export default {', /cut.mjs: .*end of input/],
  ['--behaviours', 'bare.mjs', 'export default () => {}', /bare.mjs: .*export behaviours by type/],
  ['--behaviours', 'one.mjs', 'export default { tick() {} }', /one.mjs: "tick" is no behaviour.*by type/],
  ['--behaviours', 'typo.mjs', 'export default {\n  a: {},\n  b: ( }', /typo.mjs: line 3: /],
  ['--world', 'yard.yaml', 'objects:\n  - shap: box\n', /yard.yaml:2.*shap/]
])('a file with a mistake exits 2 with one line: %s %s', (flag, file, text, cause) => {
  const path = join(scratchFolder(), file)
  writeFileSync(path, text)
  return expectRefusal(['peer', flag, path], 2, cause)
})

test('a mangled invite, a foreign invite and an unreachable contact', async () => {
  const data = scratchFolder()
  await (await startPeer({ data })).leave()
  const other = await startPeer()
  const { invite } = other

  await expectRefusal(['peer', '--join', invite.slice(0, -7)], 2, /invite/)
  const altered = invite.slice(0, 20) + (invite[20] === 'a' ? 'b' : 'a') + invite.slice(21)
  await expectRefusal(['peer', '--join', altered], 2, /invite/)
  await expectRefusal(['peer', '--join', invite, '--data', data], 2, /(another|different) world/)
  await other.leave()
  await expectRefusal(['peer', '--join', invite, '--rpc'], 1, /reach|answer/)
})

test('an invite and a contact of another version', async () => {
  const { node, contact } = await startBareNode()
  await node.handle(WELCOME_PROTOCOL, async stream => {
    stream.send(Uint8Array.of(99))
    await stream.close()
  })
  const invite = encodeInvite({ world: new Uint8Array(20), contacts: [contact] })
  await expectRefusal(['peer', '--join', invite], 1, /protocol version 99.*upgrade/)
  await expectRefusal(['peer', '--join', invite.replace('vorld1', 'vorld3')], 1, /newer version.*upgrade/)
})

test('a taken port', async () => {
  const server = createServer().listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const address = server.address()
  const port = String(typeof address === 'object' && address?.port)
  await expectRefusal(['peer', '--port', port], 1, new RegExp(`${port}.*(taken|in use)`))
})

test('a data folder in use', async () => {
  const data = scratchFolder()
  const owner = await startPeer({ data })
  await expectRefusal(['peer', '--data', data], 1, /in use/)
  await owner.spawn({ name: 'unharmed' })
  expect(owner.object('unharmed')?.owner).toBe(owner.id)
})
