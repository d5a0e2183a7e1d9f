import { describe, expect, test } from 'vitest'
import type { Definition } from '../identity/definition.js'
import { personFrom, personOf } from '../identity/keys.js'
import { bareTicket, giveTicket, idOfGrant, signerOf, type Ticket } from './grant.js'
import { Invitations, newTicket } from './invitations.js'
import { Roster } from './roster.js'
import { decodeStatement, MAX_CERTIFICATES, MAX_CHAIN, signStatement } from './statements.js'

const [world, secret] = [new Uint8Array(20).fill(1), new Uint8Array(32).fill(2)]

/** A world whose people meet only when told to. Decrees reach everyone at once. */
function found(format = 2) {
  const state = { now: 1000, banned: new Map<string, number>(), moderators: new Set<string>() }
  const people: Roster[] = []
  const come = (
    ticket?: Ticket,
    isTransient = false,
    person = personFrom(crypto.getRandomValues(new Uint8Array(32)))
  ) => {
    const roster = new Roster({ world, secret, person, now: () => state.now })
    people.push(roster)
    roster.open({ format, world: { founder: people[0].self } } as Definition)
    roster.obey(state)
    if (ticket) roster.enrol(ticket, isTransient)
    return Object.assign(roster, { gives: new Invitations(roster) })
  }
  const decree = (change: () => unknown) => {
    change()
    for (const roster of people) roster.obey(state)
  }
  type Someone = ReturnType<typeof come>
  let sequence = 0
  const ban = (by: Someone, { self }: Roster) => {
    decree(() => state.banned.set(self, ++sequence))
    by.gives.expel(self, sequence)
  }
  return { state, founder: come(), come, decree, ban }
}

/** 'in', after which the two share what they know; or the reason. */
function knock(door: Roster, guest: Roster): string {
  door.review()
  door.take(door.verify(guest.credentials.map(({ bytes }) => bytes)))
  const exclusion = door.membership!.exclusionOf(guest.self, guest.credentials)
  if (exclusion) return exclusion.reason
  door.take(guest.all)
  guest.take(door.all)
  return 'in'
}

test('members admit members with the founder away, and the secret alone admits nobody', () => {
  const { founder, come } = found()
  const [ann, bo] = [come(founder.gives.usualTicket), come(founder.gives.usualTicket)]
  const cy = come(ann.gives.usualTicket)
  expect([knock(bo, cy), knock(ann, cy), knock(come(founder.gives.usualTicket), cy)]).toEqual(['unknown', 'in', 'in'])
  const stranger = come(bareTicket(secret))
  expect([knock(ann, stranger), knock(ann, come(stranger.gives.usualTicket))]).toEqual(['revoked', 'unknown'])
})

test('a forged grant or certificate is left out', () => {
  const { founder, come } = found()
  const { seed, grant } = come().gives.usualTicket
  const forged = come({ seed, grant: { ...grant, given: { ...grant.given!, giver: founder.self } } })
  const keyless = come({ seed, grant: founder.gives.usualTicket.grant })
  for (const guest of [forged, keyless]) expect(knock(founder, guest)).not.toBe('in')
  expect(founder.all).toEqual([])
})

describe('an expulsion', () => {
  test('closes what the person came by and gave, to all but those who had come', () => {
    const { founder, come, ban } = found()
    const link = founder.gives.usualTicket
    const [eve, ann] = [come(link), come(link)]
    const [guest, unused] = [come(eve.gives.usualTicket), newTicket(eve.parts)]
    const spare = come(link)
    for (const one of [eve, ann, guest]) knock(founder, one)
    ban(founder, eve)
    const tries = [eve, come(link), come(eve.gives.usualTicket), come(unused), come(newTicket(eve.parts)), spare]
    expect(tries.map(one => knock(founder, one))).toEqual(['banned', ...Array(5).fill('revoked')])
    const others = [ann, guest, come(ann.gives.usualTicket), come(founder.gives.usualTicket)]
    expect(others.map(one => knock(founder, one))).toEqual(Array(4).fill('in'))
  })

  test('is not undone by a member who had not heard, whether it admits, endorses or revokes', () => {
    const { founder, come, ban, decree, state } = found()
    const link = newTicket(founder.parts, 100)
    const [eve, away, other] = [come(link), come(link), come(link)]
    for (const one of [eve, other, away]) knock(founder, one)
    decree(() => state.moderators.add(away.self))
    ban(founder, eve)
    const again = come(link)
    const friend = come(again.gives.usualTicket)
    expect([knock(away, again), knock(away, friend)]).toEqual(['in', 'in'])
    ban(away, other)
    expect(knock(founder, away)).toBe('in')
    for (const door of [founder, away])
      expect([knock(door, again), knock(door, friend)]).toEqual(['revoked', 'revoked'])
  })

  test("does not let the expelled take their guests along, and its lifting revives only the person's new invites", () => {
    const { founder, come, ban, decree, state } = found()
    const eve = come(founder.gives.usualTicket)
    const given = eve.gives.usualTicket
    const guest = come(given)
    for (const one of [eve, guest]) knock(founder, one)
    ban(founder, eve)
    const spite = {
      kind: 'revocation',
      by: eve.self,
      grants: [idOfGrant(given.grant)],
      ban: undefined,
      staying: []
    } as const
    founder.take([signStatement(eve.parts.person, world, spite)])
    expect(knock(founder, guest)).toBe('in')
    decree(() => state.banned.clear())
    expect([knock(founder, eve), knock(founder, come(given))]).toEqual(['in', 'revoked'])
    const later = come(eve.gives.usualTicket)
    expect(knock(founder, later)).toBe('in')
    ban(founder, eve)
    expect([knock(founder, later), knock(founder, guest)]).toEqual(['in', 'in'])
  })

  test('of someone unknown is followed up when their certificate arrives', () => {
    const { founder, come, ban } = found()
    const link = founder.gives.usualTicket
    const [eve, ann] = [come(link), come(link)]
    knock(ann, eve)
    ban(founder, eve)
    knock(founder, ann)
    founder.gives.followUp([eve.self])
    expect([knock(founder, come(link)), knock(founder, ann)]).toEqual(['revoked', 'in'])
  })

  test('ends the invites of 0.1, and keeps the members of that time, met since or not', () => {
    const oldTimer = personFrom(new Uint8Array(32).fill(9))
    const { founder, come, ban } = found(1)
    founder.gives.certifyOldMembers([personOf(oldTimer.key)])
    const [ann, eve] = [come(bareTicket(secret)), come(founder.gives.usualTicket)]
    expect([knock(founder, ann), knock(founder, eve)]).toEqual(['in', 'in'])
    ban(founder, eve)
    const comers = [ann, come(bareTicket(secret), false, oldTimer), come(bareTicket(secret))]
    expect(comers.map(one => knock(founder, one))).toEqual(['in', 'in', 'revoked'])
  })
})

test('an invite expires for all but those whom a member saw in time', () => {
  const { founder, come, state } = found()
  const [door, elsewhere] = [come(founder.gives.usualTicket), come(founder.gives.usualTicket)]
  const link = newTicket(founder.parts, 60)
  const [timely, one, two] = [come(link), come(link), come(link)]
  expect([knock(door, timely), knock(one, two)]).toEqual(['in', 'in'])
  state.now += 60
  expect([timely, one, two, come(link)].map(guest => knock(elsewhere, guest))).toEqual([
    'in',
    'expired',
    'expired',
    'expired'
  ])
})

test("an invite is revoked by its giver or an official, and a moderator's word lapses with its office", () => {
  const { founder, come, decree, state } = found()
  const link = founder.gives.usualTicket
  const [ann, bo] = [come(link), come(link)]
  for (const one of [ann, bo]) knock(founder, one)
  expect(() => bo.gives.revoke(link.grant)).toThrow(/Only its giver/)
  const own = ann.gives.usualTicket
  ann.gives.revoke(own.grant)
  expect([knock(ann, come(own)), knock(ann, come(ann.gives.usualTicket))]).toEqual(['revoked', 'in'])

  decree(() => state.moderators.add(bo.self))
  bo.gives.revoke(link.grant, [])
  expect([knock(founder, bo), knock(founder, ann)]).toEqual(['in', 'revoked'])
  decree(() => state.moderators.clear())
  expect(knock(founder, ann)).toBe('in')
})

test('expelling those of one invite spares those whom they had endorsed', () => {
  const { founder, come, state } = found()
  const leaked = newTicket(founder.parts)
  const [door, guest] = [come(leaked), come(newTicket(founder.parts, 60))]
  knock(door, guest)
  knock(founder, door)
  state.now += 60
  founder.gives.revoke(leaked.grant, [])
  expect([knock(founder, door), knock(founder, guest)]).toEqual(['revoked', 'in'])
})

test('a chain of invites has a limit', () => {
  const { founder, come } = found()
  let last = founder
  const outcomes = Array.from({ length: MAX_CHAIN + 1 }, () => knock(founder, (last = come(last.gives.usualTicket))))
  expect(outcomes).toEqual([...Array(MAX_CHAIN).fill('in'), 'too-deep'])
})

test('a full roster forgets its earliest transient member, then refuses, until an invite is revoked with its members', () => {
  const { founder, come, state } = found()
  const link = newTicket(founder.parts)
  const first = come(link, true)
  knock(founder, first)
  const { bytes } = signStatement(signerOf(link.seed), world, {
    kind: 'certificate',
    grant: link.grant,
    person: first.self,
    transientAt: 0
  })
  const personAt = bytes.length - 64 - 20
  const copies = Array.from({ length: MAX_CERTIFICATES - 1 }, (_, n) =>
    Buffer.from(bytes)
      .fill(n >> 8, personAt, personAt + 4)
      .fill(n, personAt + 4, personAt + 8)
  )
  founder.take(copies.map(decodeStatement))
  state.now++
  const usual = giveTicket(founder.parts.person, world, new Uint8Array(16))
  const judge = (guest: Roster) => (
    founder.take(guest.credentials),
    founder.membership!.exclusionOf(guest.self, guest.credentials)?.reason
  )
  expect([come(usual), first, come(usual)].map(judge)).toEqual([undefined, 'full', 'full'])
  founder.gives.revoke(link.grant, [])
  expect([judge(come(usual)), founder.all.length]).toEqual([undefined, 3])
})
