// Whether to found, reopen or join, from the options and from what the store holds.
import { randomBytes } from '@noble/hashes/utils.js'
import { equalBytes, type Contact } from '../../../overlay/index.js'
import type { World, WorldOptions } from '../../api/types.js'
import { VorldError } from '../../api/errors.js'
import { personFrom, personOf, type Person } from '../../identity/keys.js'
import type { Kept, Store } from '../../storage/store.js'
import { checkedScene } from '../../world/index.js'
import {
  createDefinition,
  isOpenedBy,
  SECRET_BYTES,
  worldId,
  type Definition,
  type NamedScene
} from '../../identity/definition.js'
import type { Invite } from './invite.js'
import type { Settings } from './options.js'

export type Intent = { worldId: string; secret?: Uint8Array; remembered: readonly Contact[] } & (
  | { kind: 'found' | 'open'; definition: Definition }
  /** `fallback` is reopened if nobody answers. */
  | { kind: 'join'; invite: Invite; fallback?: Definition }
)

/** `scene` is the one that the `world` option names, loaded, and `published` is the definition that a site holds. */
export function decideIntent(
  { invite, world: wanted, published }: Settings & { published?: Definition },
  scene: NamedScene | undefined,
  store: Store,
  person: Person,
  draw: (bytes: number) => Uint8Array = randomBytes
): Intent {
  // A browser may have entered other worlds since this call founded one.
  const isWanted = ({ world }: Kept): boolean =>
    Boolean(world && wanted && scene && isAsFounded(world.world, wanted, person) && hasScene(world, scene))
  const founded = scene && store.worldIds.map(id => store.keptOf(id)).find(isWanted)
  const stored = invite && store.folder === undefined ? store.keptOf(worldId(invite.world)) : (founded ?? store.kept)
  const { world: kept, contacts: remembered } = stored
  const reopen = (definition: Definition): Intent => ({
    kind: 'open',
    worldId: definition.world.id,
    definition,
    secret: stored.secret,
    remembered
  })
  const checkVacant = (purpose: string): void => {
    if (!kept || store.folder === undefined) return
    const holding = `The data folder ${store.folder} holds another world (${kept.world.id})`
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
    if (!scene || hasScene(kept, scene)) return reopen(kept)
    if (store.folder !== undefined) throw changedScene(store.folder, kept.world.scene, scene.name)
  }
  checkVacant('found a new one')
  const secret = draw(SECRET_BYTES)
  // A founder with no lasting disk never comes back, and as the only voter would take the ledger with it.
  const keepers = wanted?.keepers ?? (store.isLasting ? 'named' : 'anyone')
  return founding(createDefinition(person, { ...wanted, keepers }, scene, secret, draw), secret)
}

export function founding(definition: Definition, secret: Uint8Array): Intent {
  const { world } = definition
  return { kind: 'found', worldId: world.id, definition, secret: world.private ? secret : undefined, remembered: [] }
}

function changedScene(folder: string, kept: string, wanted: string): VorldError {
  const founded = kept === wanted ? 'an earlier version of the scene' : 'the scene'
  return new VorldError(
    'foreign-world',
    `The data folder ${folder} holds another world, founded with ${founded} ${JSON.stringify(kept)}, and a world's ` +
      'scene never changes; use another folder to found a new one, or name no scene to reopen it as it was.'
  )
}

/** So that the call that founded a world also reopens it. */
function isAsFounded(world: World, wanted: WorldOptions, person: Person): boolean {
  const rules = ['aoi', 'maxSpeed', 'teleports', 'private', 'keepers'] as const
  return world.founder === personOf(person.key) && rules.every(rule => (wanted[rule] ?? world[rule]) === world[rule])
}

function hasScene(definition: Definition, { scene }: NamedScene): boolean {
  return JSON.stringify(checkedScene(scene)) === JSON.stringify(definition.scene)
}
