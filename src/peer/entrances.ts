// The part of a `Peer` that lets others in: its invite, codes, the rendezvous and the settings that name it.
import type { Contact } from '../../overlay/index.js'
import { checkText } from '../api/checks.js'
import { VorldError } from '../api/errors.js'
import type { Peer, Vector3 } from '../api/types.js'
import { ignore } from '../async/signals.js'
import type { Definition } from '../identity/definition.js'
import type { Ticket } from '../members/grant.js'
import type { Introductions } from '../net/entry/introductions.js'
import type { LatestSettings } from '../net/settings/settings.js'
import { standingOf } from '../rendezvous/posts.js'
import type { Contacts } from './contacts.js'
import { checkPresent } from './driver/calls.js'
import type { Driver } from './driver/driver.js'
import { CODE_LIFETIME_MS, decodeCode, type Codes } from './entry/code.js'
import { encodeInvite, type Invite } from './entry/invite.js'

/** Time for a code to go one way, and its answer the other. */
const CODE_TICKET_SECONDS = (2 * CODE_LIFETIME_MS) / 1000

export interface EntranceParts {
  rendezvous: Pick<Introductions['rendezvous'], 'urls' | 'problem' | 'test' | 'serve' | 'review' | 'stop'>
  definition: Definition
  secret?: Uint8Array
  settings: LatestSettings
  codes: Pick<Codes, 'create' | 'answer' | 'accept'>
}

interface Surroundings {
  driver: Pick<Driver, 'overlay' | 'drive' | 'runtime'>
  known: Contacts
  /** This peer's own. */
  contact: () => Contact
  here: () => Vector3
  ticket: (lifetimeSeconds?: number) => Ticket | undefined
  left: AbortSignal
}

export interface Entrances {
  methods: Pick<Peer, 'createCode' | 'answerCode' | 'acceptAnswer' | 'testInvite'>
  /** By default with the usual ticket. */
  invite(ticket?: Ticket): string
  network(): Peer['network']
  /** Links to a peer that has no address, over the connection that is open. */
  meet(contact: Pick<Contact, 'key'>): void
  /** Once the overlay runs. */
  open(): void
}

export function createEntrances(
  parts: EntranceParts,
  { driver, known, contact, here, ticket, left }: Surroundings
): Entrances {
  const { definition, secret, settings, codes, rendezvous } = parts
  const { overlay, drive } = driver
  const meet: Entrances['meet'] = ({ key }) => drive((_, now) => overlay.meet(now, key))
  const common = (): Omit<Invite, 'contacts'> => ({ world: definition.hash, secret, settings: settings.current })
  left.addEventListener('abort', () => rendezvous.stop())

  const methods: Entrances['methods'] = {
    async createCode() {
      checkPresent(left)
      return codes.create({ ...common(), ticket: ticket(CODE_TICKET_SECONDS), near: here() })
    },

    async answerCode(text) {
      checkPresent(left)
      checkText('The code', text)
      const code = decodeCode(text)
      if (String(code.world) !== String(definition.hash))
        throw new VorldError('foreign-world', 'This code leads to another world; enter with it instead.')
      if (code.settings) settings.take(code.settings.bytes)
      const { answer, connected } = await codes.answer(code)
      connected.then(meet, ignore)
      return answer
    },

    async acceptAnswer(text) {
      checkPresent(left)
      checkText('The answer', text)
      await codes.accept(text)
    },

    async testInvite() {
      checkPresent(left)
      const { peers } = overlay.neighbourhood()
      const linked = peers.flatMap(({ peerRecord, link }) => (peerRecord && link !== undefined ? [peerRecord] : []))
      if ([contact(), ...linked].some(({ addresses }) => addresses.length > 0)) return
      if (rendezvous.urls.length > 0) return rendezvous.test()
      throw new VorldError('unreachable', 'No peer near here can be dialled, and this world names no relay.')
    }
  }

  return {
    methods,
    meet,

    invite(given = ticket()) {
      if (contact().addresses.length > 0) return encodeInvite({ ...common(), ticket: given, contacts: [contact()] })
      known.meet(overlay.neighbourhood())
      return encodeInvite({ ...common(), ticket: given, contacts: known.list(), near: here() })
    },

    network() {
      const { rendezvous = [], iceServers = [] } = settings.current ?? {}
      return { rendezvous: [...rendezvous], iceServers: [...iceServers] }
    },

    open() {
      rendezvous.serve({
        standing: () => standingOf(overlay),
        connected: key => meet({ key }),
        deserted: () => drive((_, now) => overlay.found(now))
      })
    }
  }
}
