// The part of a `Peer` that keeps people out: decrees, and in a private world its members and their invites.
import type { PeerRecord } from '../../overlay/index.js'
import { checkKeys, checkNumber, checkText, refuse } from '../api/checks.js'
import { VorldError } from '../api/errors.js'
import type { Member, Peer } from '../api/types.js'
import { ignore } from '../async/signals.js'
import { bareTicket, type Grant, type Ticket } from '../members/grant.js'
import { Invitations, newTicket } from '../members/invitations.js'
import type { Roster } from '../members/roster.js'
import { ofKind } from '../members/statements.js'
import { MAX_INVITE_SECONDS } from '../model/limits.js'
import type { Gate } from '../net/members/gate.js'
import type { Notices } from '../net/members/notices.js'
import type { Store } from '../storage/store.js'
import { isId } from '../wire/ids.js'
import { checkPresent, type Calls } from './driver/calls.js'
import type { Driver } from './driver/driver.js'
import { decodeInvite } from './entry/invite.js'
import type { Events } from './events/listeners.js'

const INSPECT_EVERY_MS = 1000

/** What a peer needs of its door, which `vorld/testing` has a model of. */
export interface PeerDoor {
  notices: Pick<Notices, 'use' | 'turnedAway' | 'expelled'>
  gate: Pick<Gate, 'roster' | 'catchUp' | 'impostors'> | undefined
}

interface Parts {
  door: PeerDoor
  driver: Pick<Driver, 'overlay' | 'world' | 'drive' | 'runtime'>
  calls: Calls
  events: Events
  store: Pick<Store, 'keep' | 'keptOf'>
  left: AbortSignal
  invite: (ticket: Ticket) => string
  leave: () => Promise<void>
}

export interface Members {
  methods: Pick<Peer, 'decree' | 'decrees' | 'members' | 'createInvite' | 'revokeInvite'>
  /** For an invite to a private world: the usual one, or a new one that expires. */
  ticket: (lifetimeSeconds?: number) => Ticket | undefined
  /** Before the world runs, and forgets who kept it under 0.1. */
  begin(worldId: string): void
  /** For the store, which from now on gets each change. */
  stored(): Uint8Array[] | undefined
  /** Call it often. `isOpen` once the application can listen. */
  watch(isOpen: boolean): void
}

export function createMembers({ door, driver, calls, events, store, left, invite, leave }: Parts): Members {
  const { keeping } = driver.world
  const { decrees: book } = keeping
  const { gate } = door
  const invitations = gate && new Invitations(gate.roster)
  let obeyed: unknown
  let followedUp: unknown
  let inspectedAt = -Infinity
  let saving: Promise<void> | undefined

  function obey(): void {
    if (obeyed !== book.inForce) gate?.roster.obey((obeyed = book.inForce))
  }

  function privately(): { roster: Roster; invitations: Invitations } {
    checkPresent(left)
    if (!gate || !invitations) throw new VorldError('forbidden', 'Only a private world has members and their invites.')
    obey()
    gate.roster.review()
    return { roster: gate.roster, invitations }
  }

  const statements = (): Uint8Array[] | undefined => gate?.roster.all.map(({ bytes }) => bytes)
  const save = (): Promise<void> => store.keep({ roster: statements() })

  /** Changes that come during a write share the next. */
  function saveSoon(): void {
    if (left.aborted) return
    const saved = gate!.roster.membership
    saving ??= save()
      .catch(ignore)
      .then(() => {
        saving = undefined
        if (saved !== gate!.roster.membership) saveSoon()
      })
  }

  function grantOf(text: string, { all, parts }: Roster): Grant {
    checkText('The invite', text)
    if (isId(text)) {
      const known = ofKind('certificate', all).find(({ grantId }) => grantId === text)
      return known?.grant ?? refuse('The invite', 'one that a member came by', text)
    }
    const { world, ticket = bareTicket(parts.secret) } = decodeInvite(text)
    if (String(world) !== String(parts.world)) throw new VorldError('foreign-world', 'This invite is to another world.')
    return ticket.grant
  }

  function dropImpostors(): void {
    const { peers } = driver.overlay.neighbourhood()
    const linked = peers.flatMap(({ peerRecord, link }): PeerRecord[] =>
      peerRecord && link !== undefined ? [peerRecord] : []
    )
    for (const one of gate!.impostors(linked)) driver.drive((overlay, now) => overlay.quarantine(now, one, 'forgery'))
  }

  function followUp({ roster }: Pick<Gate, 'roster'>): void {
    if (followedUp === roster.membership) return
    followedUp = roster.membership
    const own = book.inForce.list.flatMap(one => ('ban' in one && one.by === roster.self ? one.ban : []))
    try {
      invitations!.followUp(own)
    } catch (error) {
      console.error((error as Error).message)
    }
  }

  const methods: Members['methods'] = {
    async decree(decree) {
      // Those whom this peer has not heard of would go out with the invite.
      if (gate && Object.hasOwn(Object(decree) as object, 'ban')) await gate.catchUp()
      const before = book.inForce.banned
      const stored = calls.askKeeping<undefined>((keeping, now, done) => keeping.decree(now, decree, done))
      const bans = [...book.inForce.banned].filter(([person, sequence]) => before.get(person) !== sequence)
      const expel = async ([person, sequence]: [string, number]): Promise<void> => {
        privately().invitations.expel(person, sequence)
        await save()
      }
      await Promise.all([stored, ...(gate ? bans.map(expel) : [])])
    },

    decrees: () => book.inForce.list.map(one => ({ ...one })),

    members() {
      const { chains, rules } = privately().roster.membership!
      const members = [...chains].map(([id, chain]): Member => {
        const [own] = ofKind('certificate', chain.slice(-1))
        return { id, invite: own?.grantId ?? null, invitedBy: own?.grant.given?.giver ?? null }
      })
      return members.filter(({ id }) => !rules.banned.has(id))
    },

    createInvite(options = {}) {
      checkKeys('The options object', options, ['expiresIn'])
      if (options.expiresIn !== undefined) checkNumber('expiresIn', options.expiresIn, 1, MAX_INVITE_SECONDS)
      return invite(newTicket(privately().roster.parts, options.expiresIn))
    },

    async revokeInvite(text, options = {}) {
      checkKeys('The options object', options, ['expel'])
      const { expel = false } = options
      if (typeof expel !== 'boolean') refuse('expel', 'true or false', expel)
      await gate?.catchUp()
      const { roster, invitations } = privately()
      const { moderators, keepers } = book.inForce
      invitations.revoke(grantOf(text, roster), expel ? [...moderators, ...keepers] : undefined)
      await save()
    }
  }

  obey()
  door.notices.use(book)

  return {
    methods,
    ticket: lifetimeSeconds =>
      gate && lifetimeSeconds ? newTicket(gate.roster.parts, lifetimeSeconds) : invitations?.usualTicket,

    begin(worldId) {
      if (gate?.roster.membership?.rules.bare && !store.keptOf(worldId).roster)
        invitations!.certifyOldMembers(keeping.persons())
    },

    stored() {
      if (gate) left.addEventListener('abort', gate.roster.onChange(saveSoon))
      return statements()
    },

    watch(isOpen) {
      obey()
      const { expelled } = door.notices
      if (expelled.aborted && isOpen) {
        const { code, message } = expelled.reason as VorldError
        if (!events.isHeard('expelled')) console.error(message)
        events.emit('expelled', { reason: code === 'banned' ? 'banned' : 'invite', message })
        // Staying, it would go on dialling, and lead newcomers at the rendezvous astray.
        void leave().catch(ignore)
      }
      if (!gate || driver.runtime.now() - inspectedAt < INSPECT_EVERY_MS) return
      inspectedAt = driver.runtime.now()
      gate.roster.review()
      followUp(gate)
      dropImpostors()
    }
  }
}
