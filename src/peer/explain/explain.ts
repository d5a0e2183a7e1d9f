// `explain`: why something is seen or not, who runs it, and what waits. It reads this peer's state, and sends nothing.
import type { PeerRecord } from '../../../overlay/index.js'
import { checkText, shown } from '../../api/checks.js'
import type { Explanation, Peer, SightReason, Waiting } from '../../api/types.js'
import { personOf } from '../../identity/keys.js'
import type { ObjectSight, OpenCalls } from '../../model/diagnosis.js'
import { groupBy } from '../../model/lists.js'
import { checkPresent } from '../driver/calls.js'
import type { Driver } from '../driver/driver.js'
import type { Faults } from './faults.js'
import { ownSight, peersKnown, type PeerSight, type Whereabouts } from './peers.js'
import { lackOf, metresShown, objectNamed, unrunBecause, UNSEEN, WAITS_FOR } from './sentences.js'

const MAX_WAITING = 100
/** The rest are only counted. */
const MAX_WAITING_TOLD = 3

interface Parts {
  driver: Pick<Driver, 'overlay' | 'world' | 'runtime'>
  own: () => PeerRecord
  aoi: number
  remembered: () => Iterable<Whereabouts>
  faults: Pick<Faults, 'lastThrown'>
  left: AbortSignal
}

type Findings = Pick<Explanation, 'kind' | 'id' | 'why'> & Partial<Explanation>

const plural = (count: number, word: string): string => `${count} ${word}${count === 1 ? '' : 's'}`

export function createExplain({ driver, own, aoi, remembered, faults, left }: Parts): Peer['explain'] {
  const { overlay, world, runtime } = driver
  const { diagnosis } = world

  function peerNamed(id: string, known: readonly PeerSight[]): string {
    if (id === own().id) return 'this peer'
    const name = known.find(({ peerRecord }) => peerRecord.id === id)?.peerRecord.name
    return name === undefined ? id : `${shown(name)} (${id})`
  }

  function sightTold(subject: string, why: SightReason, metres: number): string {
    if (why === 'in-view') return `${subject} is in view, ${metresShown(metres)} away.`
    const far = `its last known place is ${metresShown(metres)} away, and the radius is ${aoi} m`
    return `${subject} is not seen, because ${why === 'too-far' ? far : UNSEEN[why]}.`
  }

  function waitingOf(now: number, known: readonly PeerSight[], id?: string): Waiting[] {
    const open = diagnosis.openCalls(now).filter(({ object }) => id === undefined || object === id)
    const merged = [...groupBy(open, ({ call, object, why }) => `${call} ${object} ${why}`).values()].map(alike =>
      alike.reduce((a, b) => ({ ...a, count: a.count + b.count, since: Math.min(a.since, b.since) }))
    )
    const told = ({ call, object, count, since, why }: OpenCalls): Waiting => {
      const seconds = (now - since) / 1000
      const view = object === null ? undefined : world.find(now, object)
      const calls = call === 'edit' ? plural(count, 'edit') : `${plural(count, 'call')} of ${call}`
      const subject =
        object === null ? calls : `${calls} for the object ${objectNamed(view ?? { id: object, name: '' })}`
      const voters = why === 'voters' ? diagnosis.ledger.voters.map(voter => peerNamed(voter, known)).join(', ') : ''
      const verb = count === 1 ? 'has' : 'have'
      const message = `${subject} ${verb} waited ${seconds.toFixed(1)} s ${WAITS_FOR[why]}${voters && `: ${voters}`}.`
      return { call, object, count, seconds, why, message }
    }
    return merged
      .sort((a, b) => a.since - b.since)
      .slice(0, MAX_WAITING)
      .map(told)
  }

  function explanation(findings: Findings, sentences: Array<string | false | undefined>): Explanation {
    const { kind, id, why, distance = null, authority = null, fault = null, waiting = [] } = findings
    const { status } = diagnosis.ledger
    const isPaused = kind === 'self' ? status?.running === false : waiting.some(one => one.why === status?.why)
    const waits = waiting.slice(0, MAX_WAITING_TOLD).map(({ message }) => message)
    const more = waiting.length > MAX_WAITING_TOLD && 'More calls wait.'
    const message = [...sentences, ...waits, more, isPaused && status?.message].filter(Boolean).join(' ')
    return { kind, id, seen: why === 'in-view', why, distance, authority, fault, waiting, message }
  }

  function ofObject(
    now: number,
    { view, why, metres, isFollowed, lack }: ObjectSight,
    known: readonly PeerSight[]
  ): Explanation {
    const { id, behaviours, body, holder, shape } = view
    const authority = diagnosis.authorityOf(now, id)
    const [unrun, thrown] = [diagnosis.unrun(now, id).at(0), faults.lastThrown(id)]
    const cause = unrun ?? (thrown && { ...thrown, problem: 'threw' as const })
    const fault = cause && { problem: cause.problem, behaviour: cause.behaviour }
    const findings = { id, why, distance: metres, authority, fault, waiting: waitingOf(now, known, id) }
    const isIdle = authority === null && !unrun && why === 'in-view'
    return explanation({ kind: 'object', ...findings }, [
      sightTold(`The object ${objectNamed(view)}`, why, metres),
      why !== 'in-view' && isFollowed && 'It is followed, so its changes come as events.',
      why === 'in-view' && shape === 'none' && 'Its shape is "none".',
      authority !== null && `It is ${holder === null ? 'run' : 'held'} by ${peerNamed(authority, known)}.`,
      isIdle && behaviours.length > 0 && 'Nobody runs it just now, and the nearest peer that can will take it.',
      isIdle && behaviours.length === 0 && body === 'dynamic' && 'Nobody runs its physics just now.',
      unrun ? `It ${unrunBecause(unrun)}.` : lack && `This peer cannot run it, since it ${lackOf(lack)}.`,
      thrown?.message
    ])
  }

  function ofSelf(now: number, why: SightReason, known: readonly PeerSight[]): Explanation {
    const waiting = waitingOf(now, known)
    const seen = known.filter(one => one.why === 'in-view').length
    const special: Partial<Record<SightReason, string>> = {
      'too-far': `no other peer is within ${aoi} m`,
      container: 'the wall of a container is between it and the others',
      arriving: 'it is still finding its place'
    }
    const cause = why !== 'in-view' && (special[why] ?? UNSEEN[why as keyof typeof UNSEEN])
    return explanation({ kind: 'self', id: own().id, why, distance: 0, waiting }, [
      `This peer has ${plural(overlay.stats.links, 'link')}, and sees ${plural(seen, 'avatar')}.`,
      cause && `Nobody sees it, because ${cause}.`,
      waiting.length === 0 && 'No call waits.'
    ])
  }

  return idOrName => {
    checkPresent(left)
    if (idOrName !== undefined) checkText('The id or name', idOrName)
    const now = runtime.now()
    const parts = { overlay, diagnosis, aoi, now, remembered: remembered() }
    const known = peersKnown(parts)
    const self = (): Explanation => ofSelf(now, ownSight(own(), known, parts), known)
    if (idOrName === undefined || idOrName === own().id) return self()
    const isNamed = ({ name, person }: PeerRecord): boolean => name === idOrName || personOf(person) === idOrName
    // Anyone can name an object or an avatar after another's id.
    const byId = known.find(({ peerRecord }) => peerRecord.id === idOrName)
    const object = byId ? undefined : diagnosis.sightOf(now, idOrName)
    if (object) return ofObject(now, object, known)
    const peer = byId ?? known.find(({ peerRecord }) => isNamed(peerRecord))
    if (peer) {
      const { peerRecord, why, metres } = peer
      return explanation({ kind: 'avatar', id: peerRecord.id, why, distance: metres }, [
        sightTold(`The peer ${peerNamed(peerRecord.id, known)}`, why, metres),
        why === 'gone' && 'It has left, crashed, teleported or been cut off.'
      ])
    }
    if (isNamed(own())) return self()
    const why = diagnosis.isBanned(idOrName.split('.')[0]) ? 'banned' : 'unknown'
    return explanation({ kind: 'unknown', id: null, why }, [
      sightTold(shown(idOrName), why, 0),
      overlay.stats.links === 0 && 'This peer has no link to any other.'
    ])
  }
}
