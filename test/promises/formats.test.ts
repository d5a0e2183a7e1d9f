// Small formats that are newer than the last folder in stored/.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { decodeSettings } from '../../src/net/settings/settings.js'
import { decodeInvite } from '../../src/peer/entry/invite.js'
import { decodeKept } from '../../src/storage/format.js'

const read = (name: string): string => readFileSync(join(import.meta.dirname, 'formats', name), 'utf8')

test('an invite and a state of format 2 hold the same network settings', () => {
  const invite = decodeInvite(read('invite-2.txt'))
  const { world, secret, network } = decodeKept(read('state-2.json'), 'the fixture')
  expect(invite).toMatchObject({ world: world!.hash, secret, contacts: [expect.anything()] })
  expect(decodeSettings(network!, world!.hash)).toEqual(invite.settings)
  expect(invite.settings).toMatchObject({
    founder: world!.founder,
    rendezvous: ['ws://127.0.0.1:7777/'],
    iceServers: ['turn:user:password@127.0.0.1:3478']
  })
})
