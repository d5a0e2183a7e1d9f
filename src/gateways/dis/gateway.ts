// Bridges one DIS network and a world. It is handed time and datagrams, so it runs in the simulator as it does on UDP.
import type { Json, Pose, SharedWorld, Vector3 } from '../../world/index.js'
import { add, rotate, UPRIGHT, ZERO } from '../../model/maths.js'
import { Craters, type CraterLand } from './craters.js'
import { geodeticOf, mappingAbout, type Mapping, type Origin } from './earth.js'
import { OtherGateways } from './other-gateways.js'
import { Flashes } from './flashes.js'
import { hashOf, readStamp } from './stamp.js'
import { Inbound, type Outcome } from './inbound.js'
import { Incidents } from './incidents.js'
import { isAloft } from './looks.js'
import { HEARTBEAT_MS, Outbound } from './outbound.js'
import * as pdu from './pdu/types.js'
import { incidentData, nameOf } from './props.js'
import { readPdus } from './pdu/decode.js'
import { thingsAround, type Person, type Thing } from './things.js'
import { timestampOf, writePdu } from './pdu/encode.js'

export const TICK_MS = 100
const MAX_WARNINGS = 20
export const DEFAULTS = { site: 1, thresholdMetres: 1, thresholdDegrees: 3 }

export interface GatewaySettings extends Partial<typeof DEFAULTS> {
  /** Default: at the first entity heard. */
  origin?: Origin
  /** The only one that is taken in. Default: all are, and what goes out is of the first heard, or 1. */
  exercise?: number
  /** Of what goes out. Default: as the first PDU heard, or 7. */
  version?: number
  /** An entity that is silent for this long is forgotten. Default: as its version of the standard says. */
  timeoutSeconds?: number
  /** Default: one that follows from the peer's id. */
  application?: number
  /** Whether detonations on the ground change the land. */
  craters?: boolean
}

/** What a gateway needs of its peer. */
interface GatewayHost {
  world: SharedWorld
  land: CraterLand
  worldId: string
  peerId: string
  /** Its own first. */
  avatars(): Person[]
  /** False if it is refused. */
  chat(text: string): boolean
  send(datagram: Uint8Array): void
}

/** Totals of PDUs, by what became of them. */
export type Tally = Record<Outcome | 'unknown' | 'damaged' | 'echoed' | 'sent', number>

type Headless<One> = One extends pdu.Pdu ? Omit<One, keyof pdu.Header> & { status?: number } : never

export class Gateway {
  readonly tally: Tally = {
    taken: 0,
    overtaken: 0,
    unintroduced: 0,
    surplus: 0,
    unplaced: 0,
    unknown: 0,
    damaged: 0,
    otherExercise: 0,
    echoed: 0,
    sent: 0
  }
  /** Totals of `unknown`, by type. */
  readonly unknownTypes = new Map<number, number>()
  private readonly settings: GatewaySettings & typeof DEFAULTS & { application: number }
  private readonly stamp: { world: number; gateway: number }
  private readonly gateways: OtherGateways
  private readonly flashes: Flashes
  private readonly craters: Craters
  private readonly incidents = new Incidents()
  /** For the user, who is shown each once. */
  readonly warnings = new Set<string>()
  private startedAt: number | undefined = undefined
  private first: pdu.Header | undefined = undefined
  /** Once the origin is known. */
  private sides: { mapping: Mapping; inbound: Inbound; outbound: Outbound } | undefined = undefined
  private now = 0

  constructor(
    private readonly host: GatewayHost,
    settings: GatewaySettings = {}
  ) {
    const given = Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined))
    this.stamp = { world: hashOf(host.worldId), gateway: hashOf(host.peerId) }
    this.settings = { ...DEFAULTS, application: 1 + (this.stamp.gateway % 65_534), ...given }
    this.gateways = new OtherGateways(this.stamp.gateway)
    this.flashes = new Flashes(host.world)
    this.craters = new Craters(host.land, warning => this.warnings.size < MAX_WARNINGS && this.warnings.add(warning))
    if (settings.origin) this.setOrigin(settings.origin)
  }

  get status(): { origin?: Origin; entities: number; shown: number; exported: number; isStandingBy: boolean } {
    const { mapping, inbound, outbound } = this.sides ?? {}
    const counts = { entities: 0, shown: 0, ...inbound?.counts, exported: outbound?.count ?? 0 }
    return { origin: mapping?.origin, ...counts, isStandingBy: !this.gateways.isFirst }
  }

  /** Never throws, whatever the datagram holds. */
  receive(now: number, datagram: Uint8Array): void {
    const { exercise } = this.settings
    this.now = now
    for (const reading of readPdus(datagram)) {
      if (reading.kind === 'damaged') this.tally.damaged++
      else if (exercise !== undefined && reading.pdu.exercise !== exercise) this.tally.otherExercise++
      else if (reading.kind === 'known') this.tally[this.take(reading.pdu)]++
      else {
        this.tally.unknown++
        this.unknownTypes.set(reading.pdu.type, (this.unknownTypes.get(reading.pdu.type) ?? 0) + 1)
      }
    }
  }

  /** Call it every `TICK_MS`. */
  tick(now: number): void {
    const { world } = this.host
    this.now = now
    this.startedAt ??= now
    const views = world.look(now)
    const others = views.filter(({ id }) => !this.sides?.inbound.owns(id))
    const things = thingsAround(world, now, this.host.avatars(), others)
    const origin = this.sides ? undefined : things.find(({ from }) => from)?.from?.origin
    if (origin) this.setOrigin(origin)
    if (!this.sides) return
    const { inbound, outbound } = this.sides
    this.gateways.sweep(now)
    inbound.isShowing = this.gateways.isFirst
    inbound.tick(now)
    this.flashes.tick(now)
    // Until each gateway of this network has been heard, an entity in the world may be this network's own.
    const hasListened = now - this.startedAt! > HEARTBEAT_MS
    const wanted = things.filter(({ from }) => !from || (hasListened && !this.gateways.has(from.gateway)))
    for (const { from } of wanted) if (from) this.checkForeign(from)
    outbound.tick(now, wanted, entity => inbound.stateOf(entity) !== undefined)
  }

  /** A chat line in the world. */
  hearChat(now: number, speaker: string, text: string): void {
    const entity = this.sides?.outbound.entityOf(speaker)
    this.now = now
    if (entity) this.send({ type: pdu.COMMENT, entity, text })
  }

  /** An object's event. Those of another gateway's incidents go out. */
  hearEvent(now: number, position: Readonly<Vector3>, given: Json): void {
    const { data } = incidentData.safeParse(given)
    this.now = now
    if (!data || !this.sides || !this.incidents.mayGoOut(now, data)) return
    const [{ outbound }, firer] = [this.sides, nameOf(data.entity)]
    const isOwnDuty =
      outbound.entityOf(firer) !== undefined || (this.gateways.isFirst && !this.gateways.sends(hashOf(firer)))
    const pose = outbound
      .mappingFor(data.origin)
      .toEarth({ position, velocity: data.velocity, rotation: UPRIGHT, spin: ZERO })
    if (!pose || !isOwnDuty) return
    this.send({
      ...data,
      location: [...pose.position],
      velocity: [...pose.velocity],
      records: []
    } as Headless<pdu.Incident>)
  }

  /** Tells the network that its entities are gone. */
  leave(now: number): void {
    this.now = now
    this.sides?.outbound.tick(now, [], () => false)
  }

  private checkForeign({ entity, origin }: NonNullable<Thing['from']>): void {
    const { mapping, inbound } = this.sides!
    if (this.warnings.size >= MAX_WARNINGS) return
    if (inbound.stateOf(entity))
      this.warnings.add(`${pdu.keyOf(entity)} is the id of an entity on another network too, so neither crosses.`)
    if (String(origin) !== String(mapping.origin))
      this.warnings.add(
        `another gateway's origin is ${String(origin)}; give both the same --origin, or the world mixes two maps.`
      )
  }

  private take(one: pdu.Pdu): keyof Tally {
    const { now, gateways, settings } = this
    const stamp = one.type === pdu.ENTITY_STATE ? readStamp(one.parameters) : undefined
    if (one.type === pdu.ENTITY_STATE && stamp?.world === this.stamp.world) {
      gateways.heard(now, stamp, one.entity, !(one.appearance & pdu.DEACTIVATED))
      return 'echoed'
    }
    this.first ??= one
    if (one.type === pdu.COMMENT) {
      const isOwn = one.entity[0] === settings.site && one.entity[1] === settings.application
      const state = this.sides?.inbound.stateOf(one.entity)
      // What another world's gateway only passes on could go round between two worlds.
      const { gateway, thing = NaN } = readStamp(state?.parameters ?? []) ?? {}
      if (isOwn || gateways.numbers(one.entity) || gateway === thing) return 'echoed'
      const speaker = state?.marking || pdu.keyOf(one.entity)
      return one.text === '' || !gateways.isFirst || this.host.chat(`${speaker}: ${one.text}`) ? 'taken' : 'surplus'
    }
    if (!this.sides && one.type === pdu.ENTITY_STATE) this.setOriginAt(one)
    if (!this.sides) return 'unplaced'
    if (one.type === pdu.ENTITY_STATE || one.type === pdu.ENTITY_UPDATE) return this.sides.inbound.take(now, one)
    return this.incidents.mayComeIn(now, one) ? this.showIncident(one) : 'echoed'
  }

  private showIncident(incident: pdu.Incident): Outcome {
    const { now } = this
    const { mapping, inbound } = this.sides!
    const at = (position: Readonly<Vector3>): Pose | undefined =>
      mapping.toWorld({ position, velocity: incident.velocity, rotation: UPRIGHT, spin: ZERO })
    const struck = inbound.poseOf(now, incident.entity)
    const pose =
      incident.type === pdu.COLLISION
        ? struck && at(add(struck.position, rotate(struck.rotation, incident.offset)))
        : at(incident.location)
    const data = pose && incidentData.safeParse({ ...incident, velocity: pose.velocity, origin: mapping.origin }).data
    if (!data) return 'unplaced'
    if (!this.gateways.isFirst) return 'taken'
    const isShown = this.flashes.show(now, pose.position, data, inbound.stateOf(incident.entity)?.marking)
    const isDug =
      incident.type !== pdu.DETONATION ||
      !this.settings.craters ||
      this.craters.dig(now, pose.position, incident.result)
    return isShown && isDug ? 'taken' : 'surplus'
  }

  /** An aircraft puts the origin at sea level below it, or everything else would be underground. */
  private setOriginAt(state: pdu.EntityState): void {
    const place = geodeticOf(state.location)
    if (place) this.setOrigin([place[0], place[1], isAloft(state) ? 0 : place[2]])
  }

  private setOrigin(origin: Origin): void {
    const { site, application, timeoutSeconds, thresholdMetres, thresholdDegrees } = this.settings
    const [mapping, { stamp }] = [mappingAbout(origin), this]
    const thresholds = { thresholdMetres, thresholdRadians: (thresholdDegrees * Math.PI) / 180 }
    const options = { site, application, ...thresholds, stamp, send: this.send.bind(this) }
    const inbound = new Inbound(this.host.world, mapping, stamp.gateway, timeoutSeconds)
    this.sides = { mapping, inbound, outbound: new Outbound(mapping, this.gateways, options) }
  }

  private send(one: Headless<Exclude<pdu.Pdu, pdu.EntityUpdate>>): void {
    const { version = Math.max(6, this.first?.version ?? 7), exercise = this.first?.exercise ?? 1 } = this.settings
    this.tally.sent++
    this.host.send(writePdu({ status: 0, ...one, version, exercise, timestamp: timestampOf(this.now) }))
  }
}
