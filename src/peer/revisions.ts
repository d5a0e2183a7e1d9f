// The part of a `Peer` that changes its world while it runs: the founder's revisions, and new code for behaviours.
import { checkKeys } from '../api/checks.js'
import { VorldError } from '../api/errors.js'
import type { Peer } from '../api/types.js'
import type { Runtime } from '../async/runtime.js'
import { ignore } from '../async/signals.js'
import { editionOf, EMPTY } from '../identity/definition.js'
import type { Person } from '../identity/keys.js'
import type { Reach } from '../net/node/reach.js'
import type { Changes, LatestDefinition } from '../net/settings/definitions.js'
import { checkedNetwork, type LatestSettings } from '../net/settings/settings.js'
import type { Platform } from '../platform/platform.js'
import type { Store } from '../storage/store.js'
import { BUILT_IN } from '../world/behaviours/built-in/index.js'
import type { Behaviours } from '../world/index.js'
import { checkPresent, type Calls } from './driver/calls.js'
import { allBehaviours } from './entry/behaviours.js'
import { changedRule, checkWorld, isAnotherWorld, WORLD_KEYS } from './entry/world-options.js'
import type { Events } from './events/listeners.js'
import { limiter } from './messages/messages.js'

/** Each revision goes to every peer, and to its disk. */
const REVISE_RATE = { burst: 5, perSecond: 1 }

export interface RevisionParts {
  runtime: Runtime
  person: Person
  settings: LatestSettings
  definitions: LatestDefinition
  /** All who compile or run this peer's objects share it, and `define` adds to it. */
  behaviours: Behaviours
  platform: Pick<Platform, 'loadScene'>
  reach: Pick<Reach, 'takeRelays'>
  store: Pick<Store, 'keep'>
}

interface Surroundings {
  calls: Calls
  events: Events
  addAsset: Peer['addAsset']
  left: AbortSignal
}

export interface Revisions {
  methods: Pick<Peer, 'revise' | 'define'>
  /** Throws if `begin` would, and changes nothing. */
  check(changes: Changes): void
  /** Shares a scene's models; and for the founder, signs whatever differs from the world as it is. */
  begin(changes: Changes): void
  /** Once the store may remember the world. */
  open(): void
}

export function createRevisions(parts: RevisionParts, { calls, events, addAsset, left }: Surroundings): Revisions {
  const { runtime, person, settings, definitions, behaviours, platform, reach, store } = parts
  const charge = limiter('revisions', REVISE_RATE, runtime)
  const keep = (): Promise<void> => store.keep({ world: definitions.definition, network: settings.current?.bytes })
  const prepare = (changes: Changes): (() => void) | undefined =>
    calls.call(() => definitions.prepare(person, { behaviours, ...changes }))
  const addModels = ({ scene }: Changes): void => scene?.assets?.forEach(levels => addAsset(levels))
  const watch = (undo: () => void): void => left.addEventListener('abort', undo)
  /** A slow file must not overwrite a later one. */
  let queue = Promise.resolve()

  watch(
    definitions.onChange(() => {
      const { definition } = definitions
      calls.call((world, now) => world.revise(now, editionOf(definition)))
      events.emit('revise', definition.world)
    })
  )

  async function revise({ rendezvous, iceServers, ...wanted }: Parameters<Peer['revise']>[0]): Promise<void> {
    checkPresent(left)
    checkWorld(wanted)
    const network = checkedNetwork('The revision', { rendezvous, iceServers })
    if (!definitions.isFounder(person)) throw new VorldError('forbidden', 'Only the founder revises a world.')
    const rule = changedRule(definitions.definition.world, wanted)
    if (rule) throw new VorldError('bad-option', `A world's ${rule} can never change; found another world.`)
    if (isAnotherWorld(definitions.definition, wanted))
      throw new VorldError(
        'foreign-world',
        'Another built-in scene is another world; copy its file to revise this one.'
      )
    const { scene: source, maxSpeed, teleports } = wanted
    const scene =
      source === undefined
        ? undefined
        : source === EMPTY.name
          ? EMPTY
          : await runtime.outside(platform.loadScene(source, behaviours))
    const sign = prepare({ scene, maxSpeed, teleports })
    if (sign || rendezvous || iceServers) charge()
    for (const warning of scene?.warnings ?? []) console.warn(warning)
    addModels({ scene })
    settings.revise(person, network)
    reach.takeRelays(network.rendezvous ?? [], 'user')
    sign?.()
    await Promise.all([keep(), calls.askKeeping<undefined>((keeping, now, done) => keeping.sync(now, done))])
  }

  return {
    methods: {
      async revise(changes) {
        checkKeys('The revision', changes, [...WORLD_KEYS, 'rendezvous', 'iceServers'])
        const done = queue.then(() => revise(changes))
        queue = done.catch(ignore)
        return done
      },

      define(own) {
        const next = { ...behaviours, ...allBehaviours(BUILT_IN, own) }
        const sign = definitions.isFounder(person) ? prepare({ behaviours: next }) : undefined
        calls.call((world, now) => {
          world.setBehaviours(now, Object.assign(behaviours, next))
        })
        sign?.()
      }
    },

    check(changes) {
      if (definitions.isFounder(person)) prepare(changes)
    },

    begin(changes) {
      const sign = definitions.isFounder(person) ? prepare(changes) : undefined
      addModels(changes)
      sign?.()
    },

    open() {
      for (const latest of [settings, definitions]) watch(latest.onChange(() => void keep().catch(ignore)))
    }
  }
}
