// An object as a CRDT: its signed records merge in any order to the same result.
import { mix } from '../../overlay/index.js'
import { typeMistake, type Blueprint } from '../model/blueprint.js'
import { frozen } from '../model/json.js'
import { isLayer } from '../model/land.js'
import { MAX_DEPTH } from '../model/limits.js'
import { UPRIGHT, ZERO } from '../model/maths.js'
import type { Json, ObjectChanges, Vector3 } from '../model/objects.js'
import type { Refusal } from '../model/refusal.js'
import type { Drives, ObjectView } from '../model/world.js'
import { hashOfId } from '../wire/ids.js'
import { names } from '../wire/range-tombstone.js'
import {
  proofsOf,
  type Definition,
  type Edit,
  type Memory,
  type Pose,
  type Proof,
  type Purge,
  type Removal,
  type State,
  type Update
} from '../wire/records.js'
import { digestOf, excessOf, fieldsOf, hashOfText, purgeFor, takeEdit, type Changing, type Edits } from './edits.js'
import { Ownership } from './ownership.js'
import { objectionTo, type LOOKS } from './rights.js'
import { supersedes } from './succession.js'

const METRE_CUBE: Readonly<Vector3> = [1, 1, 1]

export class ObjectState {
  private edits: Edits | undefined = undefined
  /** The highest Lamport clock of its edits. */
  clock = 0
  state: State | undefined = undefined
  removal: Removal | undefined = undefined
  readonly ownership: Ownership
  /** Of all its records. 0 for a scene's object that has none, which therefore nobody needs to be told of. */
  hash = 0

  depth = 0
  /** Scenery that nothing can move, so that each of its parts can lie on a tile of its own. */
  isFixture = false
  /** It carries changes to the land, which is in no container. */
  readonly isLayer: boolean

  private mergedProps: Readonly<Record<string, Json>> | undefined = undefined
  private restingPose: Pose | undefined = undefined

  constructor(
    public definition: Definition,
    public parent: ObjectState | undefined,
    readonly isOfScene: boolean,
    private readonly world: { readonly handed?: Drives } = {}
  ) {
    this.isLayer = !isOfScene && isLayer(definition.blueprint)
    this.ownership = new Ownership(definition.person)
    this.redefine(definition, parent)
  }

  /** Only a revision of the scene does this. */
  redefine(definition: Definition, parent: ObjectState | undefined): void {
    const { shared, moves, body } = definition.blueprint
    this.definition = definition
    this.parent = parent
    this.depth = parent ? parent.depth + 1 : 0
    this.isFixture = this.isOfScene && !shared && !moves && body !== 'dynamic' && (parent?.isFixture ?? true)
    this.forgetDerived()
  }

  get id(): string {
    return this.definition.id
  }

  /** Only its owner can have added a part to an object that is not shared, so the part changes hands with it. */
  get isOwnedWithParent(): boolean {
    return !this.leads && !this.parent!.blueprint.shared
  }

  get owner(): string {
    return this.isOwnedWithParent ? this.parent!.owner : this.ownership.owner
  }

  /** The person who put it where it is. */
  get placer(): string {
    const { person } = this.editOf('position') ?? this.definition
    // A drop's author has not signed it here, and a made-up certificate could name anyone.
    const isDropped = this.editOf('position') !== this.edits?.get('position')
    return !isDropped || this.ownership.transfers.some(({ giver }) => giver === person) ? person : this.owner
  }

  get blueprint(): Blueprint {
    return this.definition.blueprint
  }

  get isDynamic(): boolean {
    return this.blueprint.body === 'dynamic'
  }

  /** It shares the fate of the peer that made it. */
  get isTied(): boolean {
    return this.blueprint.lasting === false
  }

  get isLasting(): boolean {
    return !this.isTied && (this.parent?.isLasting ?? true)
  }

  /** Out of the world, for good or for now. */
  get isDead(): boolean {
    const isStowed = this.ownership.latest?.isStowed === true
    return isStowed || this.removal !== undefined || this.state?.isExpired === true || this.isOrphaned
  }

  /** Its parent is out of the world, or a revision has taken it out of the scene. What someone has been given stays. */
  get isOrphaned(): boolean {
    if (this.definition.revised?.isRetired && !this.isPossessed) return true
    if (!this.parent?.isDead) return false
    return !(this.leads && this.isPossessed && this.parent.definition.revised?.isRetired)
  }

  /** Whether behaviours may set the property: by its owner's word, or by the founder's for their type. */
  isDriven(name: string): boolean {
    const { drives, behaviours = [] } = this.blueprint
    const { handed = {} } = this.world
    return (
      !!drives?.includes(name) ||
      behaviours.some(({ type }) => Object.hasOwn(handed, type) && handed[type].includes(name))
    )
  }

  /** What its running state remembers of a change of zone, unless the scene has put it elsewhere since. */
  get rehoused(): Memory['rehoused'] {
    return this.isReplaced || this.isLayer ? undefined : this.state?.memory.rehoused
  }

  /** It has never changed hands, so its definition alone shows who may remove it. */
  get isCreatorsAlone(): boolean {
    return (
      !this.isOfScene && this.isLasting && this.holder.ownership.tenure === 0 && this.owner === this.definition.person
    )
  }

  /** Whether its own position decides its tile; other objects lie with their parents. */
  get leads(): boolean {
    return this.parent?.isFixture ?? true
  }

  get isFree(): boolean {
    return (this.state?.mode ?? 'free') === 'free'
  }

  /** Its signed state says that someone holds it or has pinned it. */
  get isInHand(): boolean {
    return this.state?.mode === 'held' || this.state?.mode === 'pinned'
  }

  get isAsleep(): boolean {
    return this.state?.isAsleep === true && this.statePlace !== undefined
  }

  /** Whether someone must run it while anyone is near. */
  get isLively(): boolean {
    return this.hasBehaviours || (this.isDynamic && !this.isAsleep)
  }

  get hasBehaviours(): boolean {
    return !!this.blueprint.behaviours?.length
  }

  get scale(): number {
    return this.look('scale') ?? 1
  }

  get shape(): ObjectView['shape'] {
    return this.look('shape') ?? 'box'
  }

  get size(): Readonly<Vector3> {
    return this.look('size') ?? METRE_CUBE
  }

  /** Where its definition or its edits put it. */
  get origin(): Pose {
    const position = this.look('position') ?? ZERO
    return { position, rotation: this.look('rotation') ?? UPRIGHT, velocity: ZERO, spin: ZERO }
  }

  /** Where its signed records put it. */
  get anchor(): Pose {
    return (this.restingPose ??= this.statePlace ?? this.origin)
  }

  /** The zone that its own records name. */
  get zone(): number {
    const [basis, zone] = this.rehoused ?? []
    const placed = basis === this.placeBasis ? zone! : (this.editOf('position') ?? this.definition).zone
    return this.statePlace?.zone ?? placed
  }

  /** The running state's pose, unless an edit or a revision has moved the object since. */
  get statePlace(): State['place'] {
    const place = this.state?.place
    return place?.basis === this.placeBasis && !this.isReplaced ? place : undefined
  }

  get placeBasis(): number {
    return (this.stampOf('position') + this.stampOf('rotation')) | 0
  }

  get props(): Readonly<Record<string, Json>> {
    if (this.mergedProps) return this.mergedProps
    const props = { ...this.blueprint.props }
    for (const [field, { changes }] of this.edits ?? []) {
      if (!field.startsWith('.')) continue
      const name = field.slice(1)
      if (changes.props && Object.hasOwn(changes.props, name)) props[name] = changes.props[name]
      else delete props[name]
    }
    for (const [name, [basis, value]] of Object.entries(this.state?.memory.props ?? {})) {
      const isVoid = this.definition.revised && !(this.isDriven(name) && !typeMistake(this.blueprint, [[name, value]]))
      if (basis === this.stampOf(`.${name}`) && !isVoid) props[name] = value
    }
    return (this.mergedProps = frozen(Object.assign(props, this.ownership.latest?.props)))
  }

  /** 0 for a field that was never edited. */
  stampOf(field: string): number {
    const edit = this.editOf(field)
    return edit ? mix(mix(digestOf(edit) + edit.clock) ^ edit.incarnation ^ hashOfText(field)) : 0
  }

  mayEdit(person: string): boolean {
    return person === this.owner || this.blueprint.shared === true
  }

  /** Whether a running state by this person may hold a pose. */
  mayMove(person: string): boolean {
    return !this.isFixture && (this.isDynamic || this.blueprint.moves === true || this.mayEdit(person))
  }

  /** Whether the last change of owner vouches for a record that a former owner signed. */
  keeps({ proof }: Update | Definition): boolean {
    const { ownership } = this.holder
    return proof !== undefined && ownership.transfers.at(-1)?.kept.includes(proof.fingerprint) === true
  }

  mayHave(part: Definition): boolean {
    const isOfScene = part.birth === undefined
    return (isOfScene || this.mayEdit(part.person) || this.keeps(part)) && this.depth < MAX_DEPTH && !this.isLayer
  }

  /** Whether the proof is a range tombstone that counts for it. */
  isEndedBy(proof: Proof): boolean {
    return names(proof, this.definition) && this.isCreatorsAlone
  }

  /** Why its signer may not write this record, if so. Every receiver asks. */
  objection(record: Update): Refusal | undefined {
    return objectionTo(this, record)
  }

  /** After a change of owner or a revision: drops what nobody has a right to any more. */
  purge(): void {
    for (const [field, edit] of this.edits ?? []) if (this.objection(edit)) this.edits!.delete(field)
    this.clock = Math.max(this.ownership.latest?.drop?.clock ?? 0, ...this.winners.map(({ clock }) => clock))
    if (this.state && this.objection(this.state)) this.state = undefined
    if (this.removal && this.objection(this.removal)) this.removal = undefined
    this.forgetDerived()
  }

  /** How many of an edit's new properties find no room. */
  excessOf(edit: Changing): number {
    return excessOf(this.edits ?? new Map(), this.blueprint, edit)
  }

  /** The purge that makes room for an edit, if it needs any and deleted properties can give it. */
  purgeFor(edit: Changing): Purge | undefined {
    return this.edits && purgeFor(this.edits, this.blueprint, edit, name => this.isDriven(name))
  }

  winnerOf(field: string): Edit | undefined {
    return this.edits?.get(field)
  }

  get winners(): Edit[] {
    return [...new Set(this.edits?.values())]
  }

  /** Says whether anything changed. */
  merge(record: Update): boolean {
    if (!this.take(record)) return false
    this.forgetDerived()
    return true
  }

  /** Back to the bare definition. */
  reset(): void {
    this.edits = this.state = this.removal = undefined
    this.clock = 0
    this.retract(1)
  }

  /** Back to before that change of owner. */
  retract(tenure: number): void {
    this.ownership.retract({ tenure })
    this.forgetDerived()
  }

  /** Whether the record still counts for anything. */
  uses(record: Update): boolean {
    if (record.kind === 'title') return this.ownership.all.includes(record)
    if (record.kind !== 'edit') return record === this.state || record === this.removal
    return fieldsOf(record).some(field => this.edits?.get(field) === record)
  }

  /** All that it is, its definition first. */
  get records(): Array<Definition | Update> {
    const { definition, ownership, edits, state, removal } = this
    return [definition, ...ownership.all, ...(edits?.values() ?? []), state, removal].filter(one => !!one)
  }

  get proofs(): Proof[] {
    return proofsOf(this.records)
  }

  /** The proofs that stand only by its owner's right. */
  get ownersProofs(): Proof[] {
    const edits = this.blueprint.shared ? [] : this.winners
    return proofsOf([this.isOwnedWithParent ? this.definition : undefined, ...edits, this.state, this.removal])
  }

  /** The object whose titles say who owns this one. */
  private get holder(): ObjectState {
    return this.isOwnedWithParent ? this.parent!.holder : this
  }

  private get isPossessed(): boolean {
    const { tenure, latest } = this.holder.ownership
    return tenure > 0 || latest?.isStowed === true
  }

  /** A revision overrides where behaviours and physics have taken it, but not where a person has put it. */
  private get isReplaced(): boolean {
    const { state, definition } = this
    if (!state || !definition.revised) return false
    const mayPlace = this.mayMove(state.person) || (!this.isFixture && this.keeps(state))
    if (state.place && !mayPlace) return true
    const isElsewhere = (state.memory.placement ?? 0) !== definition.revised.placement
    return isElsewhere && !this.editOf('position') && !this.isPossessed
  }

  private take(record: Update): boolean {
    if (record.kind === 'title') {
      const isTaken = this.ownership.take(record)
      if (isTaken) this.clock = Math.max(this.clock, record.drop?.clock ?? 0)
      if (isTaken && record.giver !== undefined) this.purge()
      return isTaken
    }
    if (record.kind === 'removal') {
      if (this.removal && this.removal.incarnation <= record.incarnation) return false
      this.removal = record
      this.edits = this.state = undefined
      return true
    }
    if (this.removal) return false
    if (record.kind === 'edit') {
      this.clock = Math.max(this.clock, record.clock)
      return takeEdit((this.edits ??= new Map()), record) && this.uses(record)
    }
    if (this.state && !supersedes(record, this.state)) return false
    this.state = record
    return true
  }

  private editOf(field: string): Edit | undefined {
    const edit = this.edits?.get(field)
    const drop = field === 'position' ? this.ownership.latest?.drop : undefined
    return drop && drop.clock > (edit?.clock ?? 0) ? drop : edit
  }

  private look<Field extends (typeof LOOKS)[number]>(field: Field): ObjectChanges[Field] {
    return (this.editOf(field)?.changes ?? this.blueprint)[field]
  }

  private forgetDerived(): void {
    this.mergedProps = this.restingPose = undefined
    this.hash = this.computeHash()
  }

  private computeHash(): number {
    const { edits, state, removal } = this
    if (this.isOfScene && !edits?.size && !state && !removal && !this.ownership.latest) return 0
    let sum = this.ownership.hash + (removal ? mix(removal.incarnation | 0) + 1 : 0)
    for (const field of edits?.keys() ?? []) sum += this.stampOf(field)
    if (state) sum += mix(mix(mix(state.epoch) + state.sequence) ^ state.incarnation)
    return mix(mix(sum | 0) ^ hashOfId(this.id)) || 1
  }
}
