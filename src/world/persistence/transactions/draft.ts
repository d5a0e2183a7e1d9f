// The operations of a transaction, as reads and writes of ledger records.
import * as checked from '../../../keepers/ledger/arguments.js'
import { checkedChanges, checkTypes } from '../../../model/blueprint.js'
import { frozen, isMap, isSameJson } from '../../../model/json.js'
import { MAX_PROPS, MAX_TRANSFERS } from '../../../model/limits.js'
import type { Belonging, Home, Json, NameTarget, Transaction, Vector3 } from '../../../model/objects.js'
import { Refusal } from '../../../model/refusal.js'
import { MAX_RECONFIGURATIONS } from '../../../wire/configurations.js'
import { countKey } from '../../../wire/ledger-values.js'
import { MAX_AMOUNT, offerFrom, type Offer } from '../../../wire/offers.js'
import { MAX_COUNT } from '../../../wire/record-codec.js'
import type { LiveObject } from '../../objects/live-object.js'
import type { Needs } from './needs.js'
import { UNREAD, type Possession, type Workspace } from './workspace.js'

export class Draft implements Transaction {
  readonly effects: Array<() => void> = []
  readonly drops = new Map<LiveObject, Vector3>()
  offer?: Offer
  isOver = false
  /** Its result is void by itself if what it read is out of date. */
  isSelfChecking = false

  constructor(
    private readonly parts: Needs<'proofs' | 'plots' | 'containers'>,
    readonly space: Workspace
  ) {}

  get(object: string): Belonging {
    return this.reading(() => {
      const { object: live, thing, owner, heir } = this.space.possession(object)
      const props = frozen({ ...live.props, ...thing.props })
      const { id, blueprint } = live
      return { id, name: blueprint.name ?? '', owner: heir ?? owner, props, stowed: thing.stowed ?? false }
    })
  }

  set(object: string, given: Record<string, Json>): void {
    const { props = {} } = checkedChanges({ props: given })
    this.writing(() => {
      const possession = this.space.possession(object)
      const { object: live, thing, owner, heir } = possession
      const { person } = this.parts
      if (owner !== person && heir !== person && (!thing.shared || thing.stowed))
        throw new Refusal('forbidden', 'Only its owner may change an object that is not shared, or that is stowed.')
      checkTypes(live.blueprint, props)
      const merged = { ...thing.props, ...props }
      if (Object.keys(merged).length > MAX_PROPS)
        throw new Refusal('too-large', `An object has at most ${MAX_PROPS} properties.`)
      this.space.change(possession, { props: merged })
    })
  }

  compareAndSet(object: string, expected: Record<string, Json>, given: Record<string, Json>): void {
    if (!isMap(expected) || !isMap(given))
      throw new Refusal('bad-option', 'compareAndSet takes an object, the expected properties, and the new ones.')
    const { props: checkedProps = {} } = checkedChanges({ props: expected })
    this.writing(() => {
      const { props } = this.get(object)
      // What was read as undefined must still be missing.
      for (const name of Object.keys(expected)) {
        const [found, wanted] = [Object.hasOwn(props, name) ? props[name] : null, checkedProps[name] ?? null]
        if (isSameJson(found, wanted)) continue
        const [is, isNot] = [found, wanted].map(value => JSON.stringify(value).slice(0, 80))
        throw new Refusal(
          'mismatch',
          `The property ${checked.shown(name)} is ${is}, not ${isNot}; nothing was changed.`
        )
      }
    })
    if (Object.keys(given).length > 0) this.set(object, given)
  }

  give(object: string, to: string): void {
    const heir = checked.checkedPerson(to)
    this.writing(() => this.transfer(this.own(this.space.possession(object, heir), 'give it'), heir))
  }

  take(object: string): void {
    this.writing(() => {
      const possession = this.own(this.space.possession(object), 'take it', true)
      if (possession.thing.home) throw new Refusal('forbidden', "A home's marker stays where it is.")
      this.drops.delete(possession.object)
      this.space.change(possession, { stowed: true })
    })
  }

  drop(object: string, given: Vector3): void {
    const { position } = checkedChanges({ position: given ?? null })
    this.writing(() => {
      const possession = this.own(this.space.possession(object), 'drop it', true)
      if (!possession.thing.stowed) throw new Refusal('forbidden', 'The object is not in the inventory.')
      this.parts.plots.checkChange(possession.object, { position })
      this.drops.set(possession.object, position!)
      const live = possession.object
      const [zone, clock] = [this.parts.containers.zoneAt(position!, live), Math.min(MAX_COUNT, live.clock + 1)]
      const drop = { by: this.parts.person, position: position!, zone, clock }
      this.space.change(possession, { stowed: undefined, drop })
    })
  }

  count(counter: string, person = this.parts.person): number {
    const key = countKey(checked.checkedPerson(person), checked.checkedCounter(counter, this.parts.founder))
    return this.reading(() => this.space.get('count', key) ?? 0)
  }

  pay(name: string, amount: number, to: string): void {
    const counter = checked.checkedCounter(name, this.parts.founder)
    this.move(counter, checked.checkedAmount(amount), this.parts.person, checked.checkedPerson(to))
  }

  issue(name: string, amount: number, to = this.parts.person): void {
    const counter = checked.checkedCounter(name, this.parts.founder)
    if (!counter.startsWith(this.parts.person)) {
      const own = `${this.parts.person}/${counter.split('/')[1]}`
      throw new Refusal('forbidden', `Only its issuer may issue a counter; your own would be named ${own}.`)
    }
    this.move(counter, checked.checkedAmount(amount), undefined, checked.checkedPerson(to))
  }

  resolve(path: string): (NameTarget & { owner: string }) | undefined {
    const key = `name${checked.checkedPath(path)}`
    const name = this.reading(() => this.space.get('name', key))
    return name && { ...name.target, owner: name.owner }
  }

  name(given: string, to: NameTarget | null): void {
    const { person } = this.parts
    const [path, target] = [checked.checkedPath(given), to === null ? undefined : checked.checkedTarget(to)]
    const above = path.slice(0, path.lastIndexOf('/'))
    this.writing(() => {
      if (above) this.space.need(`name${above}`)
      const former = this.space.get('name', `name${path}`)
      if (former && former.owner !== person) throw new Refusal('taken', `The name ${path} is another person's.`)
      if (!former && !target) return
      if (!former && above && this.space.get('name', `name${above}`)?.owner !== person)
        throw new Refusal('forbidden', `Only the owner of ${above} may add names below it; claim that first.`)
      this.space.put('name', `name${path}`, target && { owner: person, target })
    })
  }

  home(given = this.parts.person): Home | undefined {
    const owner = checked.checkedPerson(given)
    const home = this.reading(() => this.space.get('home', `home/${owner}`))
    return home && this.parts.plots.describe(owner, home)
  }

  accept(text: string): void {
    const { proofs, person } = this.parts
    const offer = offerFrom(text, proofs.verify)
    const { from, to = person, give, want, key } = offer
    if (this.offer) throw new Refusal('bad-option', 'A transaction accepts one offer at most.')
    if (from === person || to !== person)
      throw new Refusal('forbidden', 'The offer is your own, or is meant for another.')
    this.offer = offer
    this.writing(() => {
      const { version, config } = this.space.readOf(key)
      if (version !== offer.version) throw new Refusal('taken', 'The offer was taken or withdrawn.')
      if (config.era !== offer.era)
        throw new Refusal('taken', 'The offer has lapsed, since the ledger has been upgraded or recovered.')
      if (config.number - offer.number > MAX_RECONFIGURATIONS / 2)
        throw new Refusal('taken', "The offer has lapsed, since its maker's keepers have changed too often.")
      this.space.put('offer', key, true)
    })
    for (const { id, region } of give.objects) {
      this.writing(() => {
        const possession = this.space.possession(id, person, region)
        if (possession.owner !== from)
          throw new Refusal('taken', 'The maker of the offer no longer has all that it gives.')
        this.transfer(possession, person)
      })
    }
    for (const { id } of want.objects) this.give(id, from)
    for (const { counter, amount } of give.counters) this.move(counter, amount, from, person)
    for (const { counter, amount } of want.counters) this.move(counter, amount, person, from)
  }

  withdraw(text: string): void {
    const { from, key, version } = offerFrom(text, this.parts.proofs.verify)
    if (from !== this.parts.person) throw new Refusal('forbidden', 'Only its maker may withdraw an offer.')
    this.writing(() => {
      if (this.space.readOf(key).version !== version)
        throw new Refusal('taken', 'The offer was taken or withdrawn already.')
      this.space.put('offer', key, true)
    })
  }

  afterCommit(effect: () => void): void {
    if (typeof effect !== 'function') throw new Refusal('bad-option', 'afterCommit takes a function.')
    this.writing(() => this.effects.push(effect))
  }

  /** A write that lacks a record lets the function go on, so that all of them are read in one round. */
  writing(write: () => unknown): void {
    this.checkRunning()
    this.space.knowledge.isWriting = true
    try {
      write()
    } catch (error) {
      if (error !== UNREAD && !this.space.isIncomplete) throw error
    }
  }

  own(possession: Possession, purpose: string, mayBeNew = false): Possession {
    const { owner, heir = owner } = possession
    if (heir === this.parts.person && (mayBeNew || owner === heir)) return possession
    throw new Refusal('forbidden', `Only its owner may ${purpose}.`)
  }

  private reading<T>(read: () => T): T {
    this.checkRunning()
    const result = read()
    // A write before it may be missing.
    if (this.space.isIncomplete) throw UNREAD
    return result
  }

  private checkRunning(): void {
    if (this.isOver) throw new Refusal('bad-option', 'The transaction is over; its function must be synchronous.')
  }

  private transfer(possession: Possession, heir: string): void {
    if (heir === possession.owner) return
    if (possession.thing.home) throw new Refusal('forbidden', "A home's marker cannot be given.")
    if (possession.object.ownership.tenure >= MAX_TRANSFERS)
      throw new Refusal('too-large', `An object changes hands at most ${MAX_TRANSFERS} times.`)
    possession.heir = heir
  }

  private move(counter: string, amount: number, from: string | undefined, to: string): void {
    const [debit, credit] = [from && countKey(from, counter), countKey(to, counter)]
    if (amount === 0) return
    this.writing(() => {
      this.space.need(credit)
      if (debit) {
        const held = this.space.get('count', debit) ?? 0
        const whose = from === this.parts.person ? 'You have' : 'The maker of the offer has'
        if (held < amount)
          throw new Refusal('insufficient', `${whose} ${held} ${counter.split('/')[1]}, and not ${amount}.`)
        this.space.put('count', debit, held - amount)
      }
      const sum = (this.space.get('count', credit) ?? 0) + amount
      if (sum > MAX_AMOUNT) throw new Refusal('too-large', `A count is at most ${MAX_AMOUNT}.`)
      this.space.put('count', credit, sum)
    })
  }
}
