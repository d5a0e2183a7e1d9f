// 0.1.0/private.zip has a private world's invite, and the folders of its founder and of two guests who did nothing.
// formats/members-2.* are of a private world in which Ann came by an invite that expires, and Eve was banned.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { decodeCheckpoint } from '../../src/formats/checkpoint/format.js'
import { personFrom } from '../../src/identity/keys.js'
import { Roster } from '../../src/members/roster.js'
import { decodeInvite, encodeInvite } from '../../src/peer/entry/invite.js'
import { decodeKept } from '../../src/storage/format.js'
import { eventually, namesSeenBy, refusal, startPeer } from '../../src/testing/peers.js'
import { STORED, unpacked } from './fixtures.js'

test('the first expulsion ends the invites of 0.1, and its members stay in, even one who has not been back', async () => {
  const folder = unpacked(join(STORED, '0.1.0/private.zip'))
  const founder = await startPeer({ data: join(folder, 'founder') })
  // The stored port may be taken by now.
  const { contacts } = decodeInvite(founder.invite)
  const invite = encodeInvite({ ...decodeInvite(readFileSync(join(folder, 'invite.txt'), 'utf8')), contacts })
  const [, eve] = await Promise.all([
    startPeer({ invite, name: 'Ann' }),
    startPeer({ invite, data: join(folder, 'eve') })
  ])
  await founder.decree({ ban: eve.id })
  await expect(startPeer({ invite })).rejects.toEqual(refusal('bad-invite', /revoked/))
  await startPeer({ invite, data: join(folder, 'idle'), name: 'Idle' })
  await eventually(() => expect(namesSeenBy(founder)).toEqual(['Ann', 'Idle']))
}, 120_000)

test('an invite, a state and a checkpoint of format 2 hold a roster whose signatures are good', () => {
  const read = (ending: string) => readFileSync(join(import.meta.dirname, `formats/members-2.${ending}`))
  const { ticket } = decodeInvite(read('txt').toString())
  const { world, secret, roster: stored } = decodeKept(read('json').toString(), 'the fixture')
  for (const statements of [stored!, decodeCheckpoint(read('vorld'), 'the fixture').members!.statements]) {
    const person = personFrom(new Uint8Array(32))
    const roster = new Roster({ world: world!.hash, secret: secret!, person, now: () => 2 ** 40 })
    roster.open(world!)
    roster.take(roster.verify(statements))
    roster.enrol(ticket!, false)
    expect([roster.membership!.chains.size, roster.ownExclusion()?.reason]).toEqual([3, 'revoked'])
  }
})
