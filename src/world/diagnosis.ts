// Reads from the parts why an object is seen or not, who runs it, and what calls wait for.
import type { Diagnosis, OpenCalls, Unrun } from '../model/diagnosis.js'
import type { Fault, SightReason } from '../model/reasons.js'
import { isId } from '../wire/ids.js'
import { isBehind } from './authority/roles.js'
import type { LiveObject } from './objects/live-object.js'
import type { Wiring } from './wiring.js'

/** `reach` moves the clock, and is false once the peer has left. */
export function createDiagnosis(wiring: Wiring, reach: (now: number) => boolean): Diagnosis {
  const { store, views, surroundings, interest, neighbours, keepers } = wiring

  function authorityOf({ state, isFree, isDead }: LiveObject): string | null {
    if (!state || isFree || isDead) return null
    if (state.authority === wiring.incarnation) return wiring.peerId
    if (state.mode !== 'pinned' && !wiring.failureDetector.addressOf(state.authority)) return null
    const signer = state.incarnation === state.authority ? state.person : null
    return neighbours.peer(state.authority)?.peerRecord?.id ?? signer
  }

  function whyDead(object: LiveObject): SightReason {
    const { decrees } = keepers
    if (object.removal) return 'removed'
    if (object.ownership.latest?.isStowed) return 'stowed'
    if (object.state?.isExpired) return 'expired'
    if (object.definition.revised?.isRetired) return 'revised'
    if (object.parent?.isDead) return whyDead(object.parent)
    if (decrees.bars(object)) return decrees.banned.has(object.owner) ? 'banned' : 'decree'
    return wiring.plots.bars(object) ? 'home' : 'removed'
  }

  function whyUnseen(object: LiveObject, metres: number): SightReason {
    if (object.isDead) return whyDead(object)
    if (metres > wiring.rules.aoi) return 'too-far'
    if (object.tile.zone !== neighbours.self.zone) return 'container'
    // After a jump, the peer's site trails its avatar.
    return interest.follows(object.tile) ? 'gone' : 'arriving'
  }

  /** Why this peer cannot run it. */
  function lacks(object: LiveObject): Fault[] {
    const { behaviours } = wiring
    const types = new Set(object.blueprint.behaviours?.map(({ type }) => type))
    return [...types].flatMap((behaviour): Fault[] => {
      if (!Object.hasOwn(behaviours, behaviour)) return [{ problem: 'missing-behaviour', behaviour }]
      return isBehind(behaviours, object, behaviour) ? [{ problem: 'old-behaviour', behaviour }] : []
    })
  }

  function unrun(object: LiveObject): Unrun[] {
    if (!object.hasBehaviours || !object.isFree || object.isDead || !views.sees(object)) return []
    return lacks(object).map(fault => ({ view: views.of(object), ...fault }))
  }

  function openCalls(): OpenCalls[] {
    const { batcher, receipts, requestQueue, transactions, keeperCalls } = wiring
    const pause = keepers.ledger.status.current?.why
    const all = [batcher, receipts, requestQueue, transactions, keeperCalls].flatMap(part => part.openCalls)
    return all.map(calls => (pause && calls.why === 'voters' ? { ...calls, why: pause } : calls))
  }

  return {
    authorityOf(now, id) {
      const object = reach(now) ? store.objects.get(id) : undefined
      return object ? authorityOf(object) : null
    },

    sightOf(now, idOrName) {
      if (!reach(now)) return undefined
      const namesakes = (): LiveObject[] =>
        [...store.objects.values()].filter(({ blueprint }) => blueprint.name === idOrName)
      const object =
        views.resolve(idOrName) ??
        (isId(idOrName)
          ? store.objects.get(idOrName)
          : namesakes()
              .sort((a, b) => +b.isDead - +a.isDead)
              .at(-1))
      if (!object) return undefined
      const view = views.of(object)
      const [x, , z] = wiring.overlay.self(wiring.now).position
      const metres = Math.hypot(view.worldPosition[0] - x, view.worldPosition[2] - z)
      const isSeen = views.look().some(({ id }) => id === object.id)
      const isFollowed = wiring.subscriptions.objects.includes(object)
      return {
        view,
        metres,
        isFollowed,
        lack: lacks(object).at(0),
        why: isSeen ? 'in-view' : whyUnseen(object, metres)
      }
    },

    unrun(now, id) {
      if (!reach(now) || store.objects.size === 0) return []
      return (id === undefined ? surroundings.objects : [store.objects.get(id) ?? []].flat()).flatMap(unrun)
    },

    openCalls: now => (reach(now) ? openCalls() : []),
    isBanned: person => keepers.decrees.banned.has(person),
    get ledger() {
      return { status: keepers.ledger.status.current, voters: keepers.ledger.voters }
    }
  }
}
