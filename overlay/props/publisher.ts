// Sends properties along the reports whose receivers have asked for them: this avatar's own, and those that it relays.
import type { Core } from '../core.js'
import { PROPS_CHANGES, WORK } from '../guards/rates.js'
import { Bucket } from '../guards/token-bucket.js'
import type { ActiveLink } from '../links/link.js'
import { NONE } from '../lists.js'
import type { KnownPeer } from '../peers/known.js'
import type { Report } from '../reports/report.js'
import { NEVER } from '../tuning.js'
import type { AvatarProps } from '../types.js'
import type { Writer } from '../wire/bytes.js'
import { encodeDelta, MAX_ASK_BYTES, writeAsk, writeExtension } from '../wire/props.js'
import { differences, NO_PROPS, SignedProps } from './signed-props.js'

/** A relayed change costs its receiver a signature check, which takes a browser a millisecond. */
const RELAYED_PER_SECOND = 200
/** Half a tick, so that in a small company no change waits. */
const MIN_GAP_MS = 50
/** For so long after a change, an avatar counts as one that keeps changing. */
const BUSY_MS = 1000

export class PropsPublisher {
  /** What the application has last set, which may wait for the rate limit. */
  own = NO_PROPS
  private signed = NO_PROPS
  private changes: Bucket | undefined = undefined
  /** Between two relayed changes of one avatar. */
  private gapMs = MIN_GAP_MS

  constructor(private readonly core: Core) {}

  set(values: AvatarProps): void {
    this.own = values
    if (Object.keys(values).length > 0) this.core.presence.announceProps()
    this.core.hurry()
  }

  /** Signs all that was set since the last version as one change. */
  tick(): void {
    if (this.own === this.signed) return
    const { self, host, now } = this.core
    const entries = differences(this.signed, this.own)
    const isNews = entries.length > 0 || (self.place.hasProps && !self.props)
    if (isNews && !(this.changes ??= new Bucket(PROPS_CHANGES)).take(now)) return
    this.signed = this.own
    if (!isNews) return
    const { version: base, signature } = self.props ?? SignedProps.none
    const props = (self.props ?? SignedProps.none).with({ base, version: base + 1, entries, signature })!
    props.signature = host.signProps(props.body(self.incarnation))
    props.isGenuine = true
    this.hold(self, props)
  }

  sweep(): void {
    const { peerTable, now } = this.core
    let busy = 0
    for (const known of peerTable.all) if (now - known.propsAt < BUSY_MS + 2 * this.gapMs) busy++
    this.gapMs = Math.max(MIN_GAP_MS, Math.round((1000 * busy) / RELAYED_PER_SECOND))
  }

  hold(known: KnownPeer, props: SignedProps): void {
    const isFirst = !known.props
    known.props = props
    known.propsAt = this.core.now
    for (const report of known.reports) if (isBehind(report)) this.owe(report.link, isFirst)
  }

  /** The other end holds `version`, and wants every later one for as long as the report lasts. */
  subscribe(report: Report, version: number): void {
    report.sentProps = version
    report.sentPropsAt = NEVER
    if (isBehind(report)) this.owe(report.link, true)
  }

  /** For a link that `owesProps`. */
  isDue(link: ActiveLink): boolean {
    link.owesProps = link.propsAsks.length > 0 || link.reports.some(isBehind)
    return link.propsAsks.length > 0 || (this.affords(link) && link.reports.some(report => this.mayGo(report)))
  }

  /** `makeRoom` is false when the link takes no more. What is left stays owed. */
  write(link: ActiveLink, writer: Writer, makeRoom: (bytes: number) => boolean): void {
    const { now, budget, propsSubscriber } = this.core
    const asks = link.propsAsks
    link.propsAsks = NONE
    for (const [index, ask] of asks.entries()) {
      if (!makeRoom(MAX_ASK_BYTES)) return void (link.propsAsks = asks.slice(index))
      writeAsk(writer, ...ask)
    }
    // Longest wait first, so that a short budget starves nobody.
    for (const report of link.reports.filter(one => this.mayGo(one)).sort((a, b) => a.sentPropsAt - b.sentPropsAt)) {
      const { subject, reference } = report
      const props = subject.props!
      if (!this.affords(link)) return
      if (propsSubscriber.isGenuine(subject, props)) {
        const delta = encodeDelta(reference, props.deltaFrom(report.sentProps))
        if (!makeRoom(delta.length + 4)) return
        writeExtension(writer, delta)
        budget.defer(delta.length)
        report.sentProps = props.version
      }
      report.sentPropsAt = now
    }
  }

  private owe(link: ActiveLink, isUrgent: boolean): void {
    link.owesProps = true
    if (isUrgent) this.core.outbox.flushWithin(link, 0)
    else this.core.tickSoon()
  }

  /** Properties share the allowance of messages, so they cannot starve poses. */
  private affords(link: ActiveLink): boolean {
    return this.core.budget.affordsMessages && link.workOut.left(this.core.now) >= WORK.burst / 2
  }

  /** All reports of one avatar use the same slots of time, so that they carry the same version. */
  private mayGo(report: Report): boolean {
    const { subject, sentPropsAt } = report
    const slotOf = (time: number): number => Math.floor((time + subject.shortId) / this.gapMs)
    return isBehind(report) && (subject === this.core.self || slotOf(this.core.now) !== slotOf(sentPropsAt))
  }
}

function isBehind({ sentProps, subject: { props } }: Report): boolean {
  return sentProps >= 0 && props !== undefined && props.version > sentProps && props.isGenuine !== false
}
