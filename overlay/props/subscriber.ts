// Asks an avatar's sources for its properties, and checks what they send. Only the receiver knows what it holds.
import type { Core } from '../core.js'
import { OffenceError } from '../guards/offence-error.js'
import { PROPS_CHECKS } from '../guards/rates.js'
import { Bucket } from '../guards/token-bucket.js'
import type { ActiveLink, Link } from '../links/link.js'
import { including, minus, plus } from '../lists.js'
import { askForPeerRecord, isNearlyInView } from '../peers/fetch-peer-record.js'
import type { KnownPeer } from '../peers/known.js'
import { NEVER } from '../tuning.js'
import { Reader } from '../wire/bytes.js'
import { ASK_PROPS, MAX_REFERENCE, PROPS } from '../wire/codes.js'
import { readDelta, type Delta } from '../wire/props.js'
import { SignedProps } from './signed-props.js'

/** An avatar that arrives with properties is shown without them only after this long. */
const PATIENCE_MS = 2000
/** In checks. An honest link sends a delta that fails only if the avatar has signed two things as one version. */
const FAILURE_COST = 20

export class PropsSubscriber {
  constructor(private readonly core: Core) {}

  /** Subscribes at every source, if the avatar may soon be seen or another peer has subscribed here. */
  consider(known: KnownPeer): void {
    const { core } = this
    if (!known.place.hasProps || known === core.self || known.propsSources.length === known.sources.length) return
    if (!isNearlyInView(core, known) && !known.reports.some(report => report.sentProps >= 0)) return
    if (!known.peerRecord) return askForPeerRecord(core, known)
    if (known.propsAskedAt === NEVER) known.propsAskedAt = core.now
    for (const link of known.sources) {
      if (!known.propsSources.includes(link) && !link.isBackedUp) this.ask(known, link, known.props?.version ?? 0)
    }
  }

  /** Whether to keep an avatar out of view a moment longer, so that it appears with its properties. */
  awaits({ props, arrivedWithProps, propsAskedAt }: KnownPeer): boolean {
    return arrivedWithProps && !props && (propsAskedAt === NEVER || this.core.now - propsAskedAt < PATIENCE_MS)
  }

  /** An extension of another kind is skipped. */
  read(link: ActiveLink, extension: Uint8Array): void {
    const [kind] = extension
    if (kind !== ASK_PROPS && kind !== PROPS) return
    const reader = new Reader(extension.subarray(1))
    const reference = reader.varint(MAX_REFERENCE)
    if (kind === PROPS) return this.receive(link, link.bindings[reference], readDelta(reader))
    const report = link.reportUnder(reference)
    if (!report) return
    this.core.propsPublisher.subscribe(report, reader.varint())
    this.consider(report.subject)
  }

  isGenuine({ peerRecord, incarnation }: KnownPeer, props: SignedProps): boolean {
    return (props.isGenuine ??= this.core.host.verifyProps(
      peerRecord!.person,
      props.body(incarnation),
      props.signature
    ))
  }

  /** An avatar's own link vouches for it, so what comes there is checked only if it is passed on. */
  private receive(link: ActiveLink, known: KnownPeer | undefined, delta: Delta): void {
    const held = known?.props ?? SignedProps.none
    if (!known?.propsSources.includes(link) || delta.version <= held.version) return
    const { now, propsPublisher } = this.core
    const checks = (link.limits.props ??= new Bucket(PROPS_CHECKS))
    if (delta.base > held.version || !checks.take(now)) {
      // The next sweep subscribes anew.
      known.propsSources = minus(known.propsSources, link)
      return
    }
    const props = held.with(delta)
    if (props && (known === link.peer || this.isGenuine(known, props))) return propsPublisher.hold(known, props)
    if (delta.base === 0) throw new OffenceError('forgery', 'properties that do not verify')
    checks.charge(now, FAILURE_COST)
    this.ask(known, link, 0)
  }

  private ask(known: KnownPeer, link: Link, version: number): void {
    if (!known.propsSources.includes(link)) known.propsSources = plus(known.propsSources, link)
    const reference = link.bindings.indexOf(known)
    const others = link.propsAsks.filter(([asked]) => asked !== reference)
    link.propsAsks = including(others, [reference, version])
    link.owesProps = true
    this.core.outbox.flushWithin(link, 0)
  }
}
