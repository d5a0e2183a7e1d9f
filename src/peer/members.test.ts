import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { EnterOptions, Peer } from '../api/types.js'
import { personFrom } from '../identity/keys.js'
import { Roster } from '../members/roster.js'
import { nodePlatform } from '../platform/node/platform.js'
import { eventually, heard, namesSeenBy, refusal, scratchFolder, startPeer, unlistening } from '../testing/peers.js'
import { enterSteered } from './enter.js'
import { decodeInvite, encodeInvite } from './entry/invite.js'

const REVOKED = refusal('bad-invite', /revoked/)

/** Starts a person who has a folder, by name. */
async function town(): Promise<(name: string, options?: EnterOptions) => Promise<Peer>> {
  const root = await scratchFolder()
  return (name, options) => startPeer({ name, data: join(root, name), servePage: false, ...options })
}

/** That invite, leading to this peer. */
const via = (peer: Peer, invite: string): string =>
  encodeInvite({ ...decodeInvite(invite), contacts: decodeInvite(peer.invite).contacts })

test('an expelled visitor with a new key and the old link stays out, while the others stay in', async () => {
  const start = await town()
  const founder = await start('founder', { world: { private: true } })
  const { invite } = founder
  await (await start('away', { invite })).leave()
  const [ann, eve] = await Promise.all([start('ann', { invite }), start('eve', { invite })])
  const evesLink = eve.invite
  const guest = await startPeer({ name: 'guest', invite: evesLink }, unlistening)
  await eventually(() => expect(namesSeenBy(founder)).toEqual(['ann', 'eve', 'guest']))
  const [told, bystanders] = [heard(eve, 'expelled'), [heard(ann, 'expelled'), heard(guest, 'expelled')]]

  await founder.decree({ ban: eve.id })
  await eventually(() => expect(told).toEqual([{ reason: 'banned', message: 'You are banned from this world.' }]))
  await eve.leave()
  await eventually(() =>
    expect([namesSeenBy(founder), namesSeenBy(guest)]).toEqual([
      ['ann', 'guest'],
      ['ann', 'founder']
    ])
  )
  await eventually(() => expect(ann.decrees()).toEqual([{ ban: eve.id, by: founder.id }]))
  const bare = encodeInvite({ ...decodeInvite(invite), ticket: undefined })
  for (const old of [invite, via(ann, invite), via(ann, evesLink), bare])
    await expect(startPeer({ invite: old })).rejects.toEqual(REVOKED)
  expect([founder.invite === invite, bystanders]).toEqual([false, [[], []]])
  const renewed = founder.invite
  await Promise.all([founder, ann, guest].map(peer => peer.leave()))

  // The one who was away has heard nothing, and is fooled until it meets another member.
  const away = await start('away')
  const again = await startPeer({ name: 'again', invite: via(away, invite) })
  const shutOut = heard(again, 'expelled')
  const annAgain = await start('ann', { invite: via(away, invite) })
  await eventually(() => expect(shutOut).toMatchObject([{ reason: 'invite' }]))
  await eventually(() => expect(namesSeenBy(away)).toEqual(['ann']))
  await expect(startPeer({ invite: via(away, invite) })).rejects.toEqual(REVOKED)
  await expect(start('eve', { invite: annAgain.invite })).rejects.toEqual(refusal('banned'))

  const founderAgain = await start('founder', { invite: away.invite })
  expect(founderAgain.invite).toBe(renewed)
  await expect(startPeer({ invite })).rejects.toEqual(REVOKED)
  await expect(start('eve')).rejects.toEqual(refusal('banned'))
  expect(founderAgain.members()).toHaveLength(4)
  expect(founderAgain.members()).toContainEqual({ id: guest.id, invite: expect.any(String), invitedBy: eve.id })
  await startPeer({ name: 'new', invite: renewed })
  await eventually(() => expect(namesSeenBy(founderAgain)).toEqual(['ann', 'away', 'new']))
}, 180_000)

test('an invite is revoked once it turns out that a banned person came by it', async () => {
  const { peer, door } = await enterSteered({ world: { private: true }, servePage: false }, nodePlatform)
  onTestFinished(() => peer.leave())
  const [{ roster }, { invite }] = [door.gate!, peer]
  const eve = new Roster({ ...roster.parts, person: personFrom(new Uint8Array(32)) })
  eve.enrol(decodeInvite(invite).ticket!, false)
  await peer.decree({ ban: eve.self })
  expect(peer.invite).toBe(invite)
  roster.take(eve.all)
  await eventually(() => expect(peer.invite).not.toBe(invite))
})

test('invites expire and are revoked, also with those who came by them', async () => {
  const founder = await startPeer({ world: { private: true } })
  const [brief, leaked] = [founder.createInvite({ expiresIn: 3600 }), founder.createInvite()]
  const [ann, bo] = await Promise.all([startPeer({ name: 'ann', invite: brief }), startPeer({ invite: leaked })])
  const told = heard(bo, 'expelled')
  const realNow = Date.now
  const later = vi.spyOn(Date, 'now').mockImplementation(() => realNow() + 3601_000)
  onTestFinished(() => later.mockRestore())
  await expect(startPeer({ invite: brief })).rejects.toEqual(refusal('bad-invite', /expired/))

  await expect(ann.revokeInvite(leaked)).rejects.toEqual(refusal('forbidden', /giver/))
  await founder.revokeInvite(leaked)
  await expect(startPeer({ invite: leaked })).rejects.toEqual(REVOKED)
  await founder.revokeInvite(founder.members().find(({ id }) => id === bo.id)!.invite!, { expel: true })
  await eventually(() => expect([told, namesSeenBy(founder)]).toMatchObject([[{ reason: 'invite' }], ['ann']]))

  expect(() => founder.createInvite({ expiresIn: 0 })).toThrow(refusal('bad-option', /expiresIn/))
  await expect(founder.revokeInvite('nonsense')).rejects.toEqual(refusal('bad-invite'))
  const { ticket, ...rest } = decodeInvite(brief)
  const prolonged = { ...ticket!, grant: { ...ticket!.grant, given: { ...ticket!.grant.given!, expiresAt: 0 } } }
  await expect(startPeer({ invite: encodeInvite({ ...rest, ticket: prolonged }) })).rejects.toEqual(
    refusal('bad-invite', /altered/)
  )
})

test("in a public world a moderator's ban is told, now and on coming back, until it is lifted", async () => {
  const start = await town()
  const founder = await startPeer()
  const { invite } = founder
  const [moderator, eve] = await Promise.all([startPeer({ invite }), start('eve', { invite })])
  const told = heard(eve, 'expelled')
  await founder.decree({ moderator: moderator.id })
  await eventually(() => moderator.decree({ ban: eve.id }))
  await eventually(() => expect([told, founder.decrees().length]).toMatchObject([[{ reason: 'banned' }], 2]))
  expect(() => eve.chat('hello?')).toThrow(refusal('left'))
  await eve.leave()
  await expect(start('eve')).rejects.toEqual(refusal('banned', /You are banned/))
  await founder.decree({ ban: eve.id, undo: true })
  await eventually(() => expect(moderator.decrees()).toEqual([{ moderator: moderator.id, by: founder.id }]))
  await start('eve', { invite })
  await eventually(() => expect(namesSeenBy(founder)).toContain('eve'))
  expect(() => founder.members()).toThrow(refusal('forbidden', /private/))
})

test('a notice without proof moves nobody, and a member cannot appear as another person', async () => {
  const founder = await startPeer({ world: { private: true } })
  const [told, cheats] = [heard(founder, 'expelled'), heard(founder, 'cheat')]
  const { peer, node, door } = await enterSteered({ invite: founder.invite, servePage: false }, nodePlatform)
  onTestFinished(() => peer.leave())
  for (const reason of ['banned', 'revoked'] as const)
    await door.notices.tell(node.getConnections()[0], founder.id, { reason })

  // It passes the door as the member above, and may be dropped before it has a place.
  const stop = new AbortController()
  let masked: Peer | undefined
  const entering = enterSteered({ invite: founder.invite, servePage: false, signal: stop.signal }, nodePlatform, {
    async furnish(entered) {
      masked = entered.peer
      entered.door.gate!.credentials = challenge => door.gate!.credentials(challenge)
      await Promise.all(entered.node.getConnections().map(connection => connection.close()))
    }
  }).catch(() => {})
  onTestFinished(() => (stop.abort(), entering.then(() => masked?.leave())))
  await eventually(() => expect(cheats).toContainEqual({ id: masked?.id, offence: 'forgery' }))
  expect(told).toEqual([])
})
