// Whether to found, reopen or join, from the options and from what the store holds.
import { randomBytes } from '@noble/hashes/utils.js'
import { equalBytes, type Contact } from '../../../overlay/index.js'
import type { World, WorldOptions } from '../../api/types.js'
import { VorldError } from '../../api/errors.js'
import { personFrom, personOf, type Person } from '../../identity/keys.js'
import type { Ticket } from '../../members/grant.js'
import type { Store } from '../../storage/store.js'
import { revisedScene, withBehaviours } from '../../formats/scene/revising.js'
import { revisedContent } from '../../net/settings/definitions.js'
import { checkedScene, type Behaviours } from '../../world/index.js'
import {
  createDefinition,
  EMPTY,
  isOpenedBy,
  SECRET_BYTES,
  worldId,
  type Definition,
  type NamedScene
} from '../../identity/definition.js'
import type { Invite } from './invite.js'
import type { Settings } from './options.js'
import { changedRule, isAnotherWorld } from './world-options.js'

/** What a checkpoint, or a site's `world.json`, brings to a store. */
interface Restored {
  /** The settings, as signed. */
  network?: Uint8Array
  ticket?: Ticket
  statements?: Uint8Array[]
}

export type Intent = { worldId: string; secret?: Uint8Array; remembered: readonly Contact[] } & (
  | ({ kind: 'found' | 'open'; definition: Definition } & Restored)
  /** `fallback` is reopened if nobody answers. */
  | { kind: 'join'; invite: Invite; fallback?: Definition }
)

/** `scene` is the one that the `world` option names, loaded, and `published` is the definition that a site holds. */
export function decideIntent(
  { invite, world: wanted, published, behaviours }: Settings & { published?: Definition; behaviours: Behaviours },
  scene: NamedScene | undefined,
  store: Store,
  person: Person,
  draw: (bytes: number) => Uint8Array = randomBytes
): Intent {
  // A browser may have entered other worlds since this call founded one.
  const own = (scene ? store.worldIds : [])
    .map(id => store.keptOf(id))
    .filter(({ world }) => world && isAsFounded(world.world, wanted!, person))
  const founded =
    own.find(({ world }) => !revisedContent(world!, { ...wanted, scene })) ??
    own.find(({ world }) => isVersionOf(world!, scene!))
  const stored = invite && store.folder === undefined ? store.keptOf(worldId(invite.world)) : (founded ?? store.kept)
  const { world: kept, contacts: remembered } = stored
  const reopen = (definition: Definition): Intent => ({
    kind: 'open',
    worldId: definition.world.id,
    definition,
    secret: stored.secret,
    remembered
  })
  const checkVacant = (purpose: string, detail = ''): void => {
    if (!kept || store.folder === undefined) return
    const holding = `The data folder ${store.folder} holds another world (${kept.world.id})${detail}`
    throw new VorldError('foreign-world', `${holding}; use another folder to ${purpose}.`)
  }

  if (invite) {
    const ownKey = personFrom(store.secrets.peer).key
    const contacts = invite.contacts.filter(({ key }) => !equalBytes(key, ownKey))
    const isKept = kept !== undefined && equalBytes(kept.hash, invite.world)
    if (!isKept) checkVacant('accept this invite')
    const known = isKept ? kept : published
    return {
      kind: 'join',
      worldId: worldId(invite.world),
      secret: invite.secret,
      invite: { ...invite, contacts },
      remembered: isKept ? remembered : [],
      fallback: known && isOpenedBy(known, invite.secret) ? known : undefined
    }
  }
  if (kept && (!wanted || isAsFounded(kept.world, wanted, person))) {
    if (!scene || founded) return reopen(kept)
    if (store.folder !== undefined && !isAnotherWorld(kept, wanted!)) return reopen(kept)
  }
  const isFounder = kept?.world.founder === personOf(person.key)
  const rule = isFounder && wanted && changedRule(kept.world, wanted)
  checkVacant(
    'found a new one',
    rule ? `, whose ${rule} can never change` : isFounder ? `, of the scene ${JSON.stringify(kept.world.scene)}` : ''
  )
  const secret = draw(SECRET_BYTES)
  // A founder with no lasting disk never comes back, and as the only voter would take the ledger with it.
  const keepers = wanted?.keepers ?? (store.isLasting ? 'named' : 'anyone')
  const named = scene ?? EMPTY
  const whole = withBehaviours(named.scene, behaviours)
  const first = whole.drives ? { ...named, scene: checkedScene(whole) } : named
  return founding(createDefinition(person, { ...wanted, keepers }, first, secret, draw), secret)
}

export function founding(definition: Definition, secret: Uint8Array): Intent {
  const { world } = definition
  return { kind: 'found', worldId: world.id, definition, secret: world.private ? secret : undefined, remembered: [] }
}

/** A browser holds many worlds, and all scenes that come as text have one name. So their objects must tell. */
function isVersionOf({ world, scene: current, first }: Definition, wanted: NamedScene): boolean {
  const names = new Set(current.objects.map(({ name }) => name))
  const { objects } = revisedScene(wanted, current, first?.scene ?? current)
  const common = objects.filter(({ name }) => names.has(name))
  return world.scene === wanted.name && 2 * common.length >= Math.min(names.size, objects.length)
}

/** So that the call that founded a world also reopens it. The other options revise it. */
function isAsFounded(world: World, wanted: WorldOptions, person: Person): boolean {
  return world.founder === personOf(person.key) && changedRule(world, wanted) === undefined
}
