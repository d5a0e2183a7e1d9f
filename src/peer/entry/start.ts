// Where a peer begins: beside someone whom it has reached, or else alone.
import type { Contact } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import type { Vector3 } from '../../api/types.js'
import { sharedController, within } from '../../async/signals.js'
import type { Introductions } from '../../net/entry/introductions.js'
import { askWelcome, welcomeFrom, type Welcome, type WelcomeRequest } from '../../net/entry/welcome.js'
import { beside, INVITED_MS } from './arrival.js'
import { CODE_LIFETIME_MS, type Answered } from './code.js'
import type { Intent } from './intent.js'

const REMEMBERED_MS = 4000
/** For a newcomer that cannot begin alone: time for a relay to come back, and for a second dial. */
const SEEK_MS = 15_000

/** A founder takes its place without waiting for any of the contacts. */
export interface Start extends Welcome {
  role: 'founder' | 'joiner'
  /** One without addresses is on an open connection. */
  contacts: readonly Contact[]
  /** None of the contacts has answered. */
  isDeserted?: boolean
}

export interface Approach extends Pick<WelcomeRequest, 'transports' | 'signal'> {
  /** Someone is watching, so a world that can be reopened waits less for its contacts. */
  isPage: boolean
  /** Only for a newcomer with a code. */
  answered?: Answered
}

type Joining = Extract<Intent, { kind: 'join' }>
type Request = Omit<WelcomeRequest, 'contacts' | 'timeoutMs'>
interface Met extends Welcome {
  contacts: Contact[]
}

export async function findStart(ways: Introductions, intent: Intent, how: Approach): Promise<Start> {
  if (intent.kind === 'join') return join(ways, intent, how)
  const { definition, remembered, secret } = intent
  const alone: Start = { role: 'founder', definition, position: [0, 0, 0], contacts: remembered }
  if (intent.kind === 'found' || ways.rendezvous.urls.length === 0) return alone
  const met = await seek(ways, { ...how, world: definition.hash, secret }, true).catch(() =>
    how.signal.throwIfAborted()
  )
  return met ? { ...alone, role: 'joiner', contacts: [...met.contacts, ...remembered] } : alone
}

async function join(ways: Introductions, intent: Joining, how: Approach): Promise<Start> {
  const { invite, remembered, fallback } = intent
  const invited = new Set(invite.contacts.map(({ key }) => key.join()))
  const others = remembered.filter(({ key }) => !invited.has(key.join()))
  const contacts = [...invite.contacts, ...others]
  const searching = sharedController()
  const request = { ...how, world: invite.world, secret: invite.secret, signal: searching.signal }
  const giveUp = (): void => searching.abort(how.signal.reason)
  const ask = async (some: readonly Contact[], timeoutMs: number): Promise<Met> => ({
    ...(await askWelcome(ways.node, { ...request, contacts: some, timeoutMs })),
    contacts: []
  })
  const dial = (): Promise<Met> =>
    fallback && how.isPage
      ? ask(contacts, REMEMBERED_MS)
      : ask(invite.contacts, INVITED_MS).catch((error: unknown) =>
          ask(others, REMEMBERED_MS).catch(() => Promise.reject(error))
        )
  const seeks = ways.rendezvous.urls.length > 0
  const attempts = how.answered
    ? [byCode(ways, how.answered, request)]
    : [...(contacts.length > 0 || !seeks ? [dial()] : []), ...(seeks ? [seek(ways, request, !!fallback)] : [])]

  how.signal.addEventListener('abort', giveUp)
  try {
    const { definition, position, contacts: met } = await Promise.any(attempts)
    return {
      role: 'joiner',
      definition,
      position: beside(invite.near ?? position, definition),
      contacts: [...met, ...contacts]
    }
  } catch (all) {
    how.signal.throwIfAborted()
    const errors = (all as AggregateError).errors as Error[]
    const refusal = errors.find(error => !(error instanceof VorldError && error.code === 'unreachable'))
    if (refusal) throw refusal
    if (!fallback || how.answered)
      throw errors.length === 1
        ? errors[0]
        : new VorldError('unreachable', errors.map(({ message }) => message).join(' '))
    const position: Vector3 = invite.near ? beside(invite.near, fallback) : [0, 0, 0]
    return { role: 'founder', definition: fallback, position, contacts, isDeserted: true }
  } finally {
    how.signal.removeEventListener('abort', giveUp)
    searching.abort()
  }
}

async function byCode({ node }: Introductions, { connected }: Answered, request: Request): Promise<Met> {
  const contact = await within(2 * CODE_LIFETIME_MS, request.signal, () => connected)
  const welcome = await within(INVITED_MS, request.signal, signal => welcomeFrom(node, contact, { ...request, signal }))
  return { ...welcome, contacts: [contact] }
}

/** Asks each peer that the rendezvous connects to, until one gives a welcome. */
async function seek({ node, rendezvous }: Introductions, request: Request, mayBeginAlone: boolean): Promise<Met> {
  let refusal: VorldError | undefined
  const first = (signal: AbortSignal): Promise<Met> =>
    new Promise((resolve, reject) => {
      const connected = (key: Uint8Array): void => {
        const contact = { key, addresses: [] }
        welcomeFrom(node, contact, { ...request, signal }).then(
          welcome => resolve({ ...welcome, contacts: [contact] }),
          (error: unknown) => error instanceof VorldError && (refusal = error)
        )
      }
      rendezvous.serve({ standing: () => undefined, connected, deserted: () => mayBeginAlone && reject(new Error()) })
    })
  try {
    return await within(SEEK_MS, request.signal, first)
  } catch (cause) {
    // A page of another version that someone has left open must not lock the rest out.
    if (refusal && !mayBeginAlone) throw refusal
    if (refusal) console.warn(refusal.message)
    throw new VorldError('unreachable', rendezvous.whyAlone, { cause })
  } finally {
    rendezvous.serve(undefined)
  }
}
