// The latest revision of a world's scene and rules that this peer has met.
import { topSpeedOf } from '../../../overlay/index.js'
import { VorldError } from '../../api/errors.js'
import { revisedScene, withBehaviours } from '../../formats/scene/revising.js'
import { revisedDefinition, type Definition, type NamedScene } from '../../identity/definition.js'
import type { Person } from '../../identity/keys.js'
import { MAX_REVISION_BYTES, signRevision, type Terms } from '../../identity/revision.js'
import { checkedScene, type Behaviours } from '../../world/index.js'
import { Latest, type Signed } from './latest.js'

/** What is left out stays. */
export interface Changes {
  scene?: NamedScene
  maxSpeed?: number
  teleports?: boolean
  /** The founder's, which may drive further properties. */
  behaviours?: Behaviours
}

type Content = Omit<Terms, 'revision'>

/** Undefined if nothing would change. Throws a `Refusal` for a scene that is too large. */
export function revisedContent({ world, scene, first }: Definition, changes: Changes): Content | undefined {
  const { scene: given, maxSpeed = world.maxSpeed, teleports = world.teleports, behaviours = {} } = changes
  const next = withBehaviours(given ? revisedScene(given, scene, first?.scene ?? scene) : scene, behaviours)
  const checked = JSON.stringify(next) === JSON.stringify(scene) ? scene : checkedScene(next)
  const isSame = maxSpeed === world.maxSpeed && teleports === world.teleports
  if (isSame && JSON.stringify(checked) === JSON.stringify(scene)) return undefined
  return { name: given?.name ?? world.scene, scene: checked, maxSpeed, teleports }
}

export class LatestDefinition extends Latest<Signed & { definition: Definition }> {
  readonly maxBytes = MAX_REVISION_BYTES
  private first: Definition | undefined

  /** Once `adopt` has been called. */
  get definition(): Definition {
    return this.current?.definition ?? this.first!
  }

  /** For any definition of this world. */
  adopt(definition: Definition): void {
    this.first ??= definition.first ?? definition
    this.trust(definition.founder)
    if (definition.revision) this.take(definition.revision.bytes)
  }

  /** Checks the changes, and returns what signs them; or undefined if they change nothing. */
  prepare(person: Person, changes: Changes): (() => void) | undefined {
    this.checkFounder(person, 'revises a world')
    const { world, hash } = this.first!
    const top = topSpeedOf(world)
    if ((changes.maxSpeed ?? 0) > top) {
      const why = 'which follows from the radius and the speed limit that it was founded with'
      throw new VorldError('bad-option', `This world's speed limit can be at most ${top} m/s, ${why}.`)
    }
    const content = revisedContent(this.definition, changes)
    return content && (() => this.take(signRevision(person, hash, { ...content, revision: this.nextRevision })))
  }

  protected read(bytes: Uint8Array): Signed & { definition: Definition } {
    const definition = revisedDefinition(this.first!, bytes)
    return { ...definition.revision!, definition }
  }
}
