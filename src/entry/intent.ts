// Whether to found, reopen or join, from the options and from what the store holds.
import { equalBytes, type Contact } from '../../overlay/index.js'
import type { World, WorldOptions } from '../api.js'
import { VorldError } from '../errors.js'
import { personFrom, personId, type Person } from '../keys.js'
import type { Store } from '../store/store.js'
import { createDefinition, worldId, type Definition } from './definition.js'
import type { Invite } from './invite.js'
import type { Settings } from './options.js'

export type Intent = { worldId: string; remembered: readonly Contact[] } & (
  { kind: 'open'; definition: Definition } | { kind: 'join'; invite: Invite }
)

export function decideIntent({ invite, world: wanted }: Settings, store: Store, person: Person): Intent {
  const { world: kept, contacts: remembered } = store.kept
  const reopen = (definition: Definition): Intent => ({
    kind: 'open',
    worldId: definition.world.id,
    definition,
    remembered
  })
  const makeRoom = (purpose: string): void => {
    if (!kept || store.folder === undefined) return
    const holding = `The data folder ${store.folder} holds another world (${kept.world.id})`
    throw new VorldError('foreign-world', `${holding}; use another folder to ${purpose}.`)
  }

  if (invite) {
    const ownKey = personFrom(store.secrets.peer).key
    const contacts = invite.contacts.filter(({ key }) => !equalBytes(key, ownKey))
    const isKept = kept !== undefined && equalBytes(kept.hash, invite.world)
    if (isKept && contacts.length === 0) return reopen(kept)
    if (!isKept) makeRoom('accept this invite')
    return {
      kind: 'join',
      worldId: worldId(invite.world),
      invite: { ...invite, contacts },
      remembered: isKept ? remembered : []
    }
  }
  if (kept && (!wanted || isAsFounded(kept.world, wanted, person))) return reopen(kept)
  makeRoom('found a new one')
  const definition = createDefinition(person, wanted ?? {})
  return { kind: 'open', worldId: definition.world.id, definition, remembered: [] }
}

/** So that the call that founded a world also reopens it. */
function isAsFounded(world: World, wanted: WorldOptions, person: Person): boolean {
  const { scene = world.scene, aoi = world.aoi, maxSpeed = world.maxSpeed } = wanted
  return (
    world.founder === personId(person.key) && scene === world.scene && aoi === world.aoi && maxSpeed === world.maxSpeed
  )
}
