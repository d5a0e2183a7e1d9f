// Things of the world as entities. A PDU goes out when receivers' dead reckoning would be off, and as a heartbeat.
import { spun } from '../../../overlay/index.js'
import type { Pose } from '../../world/index.js'
import { add, angleBetween, distance, inverse, length, rotate } from '../../model/maths.js'
import { BoundedMap } from '../../model/bounded-map.js'
import { mappingAbout, type Mapping, type Origin } from './earth.js'
import type { OtherGateways } from './other-gateways.js'
import { hashOf, writeStamp, type Stamp } from './stamp.js'
import { DEACTIVATED, ENTITY_STATE, type EntityState, type Header, type Id } from './pdu/types.js'
import { orientationOf, STEADY, STEADY_TURNING } from './dead-reckoning.js'
import type { Thing } from './things.js'

export const HEARTBEAT_MS = 5000
/** A tick may be this late, and the heartbeat must not. */
const SLACK_MS = 150
/** So that a large scene's heartbeats spread out. */
const MAX_PER_TICK = 200
const MAX_NUMBER = 65_533
/** Any peer can claim any origin. */
const MAX_MAPPINGS = 64

interface OutboundOptions {
  site: number
  application: number
  thresholdMetres: number
  thresholdRadians: number
  stamp: Omit<Stamp, 'thing'>
  send(state: Omit<EntityState, keyof Header>): void
}

interface Sent {
  entity: Id
  hash: number
  thing: Thing
  at: number
}

export class Outbound {
  private readonly sent = new Map<string, Sent>()
  private readonly numbers = new Set<number>()
  private number = 0
  /** By origin, which all that one gateway brings have in common. */
  private readonly mappings = new BoundedMap<string, Mapping>(MAX_MAPPINGS)

  constructor(
    private readonly mapping: Mapping,
    private readonly gateways: OtherGateways,
    private readonly options: OutboundOptions
  ) {}

  get count(): number {
    return this.sent.size
  }

  entityOf(key: string): Id | undefined {
    return this.sent.get(key)?.entity
  }

  /** What another gateway has brought goes back to where on Earth it was. */
  mappingFor(origin: Origin | undefined): Mapping {
    if (!Array.isArray(origin) || this.mapping.origin === 'flat') return this.mapping
    return this.mappings.ensure(origin.join(), () => mappingAbout(origin))
  }

  /** `isHeard` tells whether the network has an entity from its true source. */
  tick(now: number, things: readonly Thing[], isHeard: (entity: Id) => boolean): void {
    const isServed = ({ from }: Thing, hash: number): boolean =>
      this.gateways.sends(hash) || (!!from && isHeard(from.entity))
    const present = new Map(things.map(thing => [thing.key, thing]))
    for (const [key, one] of this.sent) {
      const isYielded = isServed(one.thing, one.hash)
      if (present.has(key) && !isYielded) continue
      // An entity that keeps its id is not over just because another sends it.
      if (!(isYielded && one.thing.from)) this.send(now, one, DEACTIVATED)
      this.sent.delete(key)
      if (!one.thing.from) this.numbers.delete(one.entity[2])
    }
    const due: Array<{ thing: Thing; at: number }> = []
    for (const thing of present.values()) {
      const one = this.sent.get(thing.key)
      if (one ? this.isDue(now, one, thing) : !isServed(thing, hashOf(thing.key))) due.push({ thing, at: one?.at ?? 0 })
    }
    for (const { thing } of due.sort((a, b) => a.at - b.at).slice(0, MAX_PER_TICK)) {
      const { entity = thing.from?.entity ?? this.nextEntity(), hash = hashOf(thing.key) } =
        this.sent.get(thing.key) ?? {}
      const one = { entity, hash, thing, at: now }
      this.sent.set(thing.key, one)
      this.send(now, one)
    }
  }

  private isDue(now: number, { thing: before, at }: Sent, { pose, description }: Thing): boolean {
    const { thresholdMetres, thresholdRadians } = this.options
    const believed = glided(before.pose, now - at)
    return (
      now - at >= HEARTBEAT_MS - SLACK_MS ||
      distance(believed.position, pose.position) > thresholdMetres ||
      angleBetween(believed.rotation, pose.rotation) > thresholdRadians ||
      // A stop is sent at once, or receivers would show it creeping on up to the threshold.
      (length(pose.velocity) === 0 && length(believed.velocity) > 0) ||
      description.marking !== before.description.marking ||
      (!!before.from && description !== before.description)
    )
  }

  private nextEntity(): Id {
    do this.number = (this.number % MAX_NUMBER) + 1
    while (this.numbers.has(this.number))
    this.numbers.add(this.number)
    return [this.options.site, this.options.application, this.number]
  }

  private send(now: number, { entity, hash, thing: { pose, description, from }, at }: Sent, appearance = 0): void {
    const onEarth = this.mappingFor(from?.origin).toEarth(glided(pose, now - at))
    if (!onEarth) return
    const { position, rotation, velocity, spin } = onEarth
    this.options.send({
      type: ENTITY_STATE,
      ...description,
      entity,
      alternativeType: description.entityType,
      appearance: description.appearance | appearance,
      location: [...position],
      orientation: orientationOf(rotation),
      velocity: [...velocity],
      algorithm: length(spin) > 0 ? STEADY_TURNING : STEADY,
      parameters: writeStamp({ ...this.options.stamp, thing: hash }),
      acceleration: [0, 0, 0],
      angularVelocity: rotate(inverse(rotation), spin),
      capabilities: 0
    })
  }
}

function glided(pose: Pose, ms: number): Pose {
  return {
    ...pose,
    position: add(pose.position, pose.velocity, ms / 1000),
    rotation: spun(pose.rotation, pose.spin, ms / 1000)
  }
}
