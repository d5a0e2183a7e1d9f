// A modified peer: the real overlay, with access to its private state and its links.
import type { Core } from '../../../overlay/core.js'
import { MAX_FRAME_BYTES, mix, Writer } from '../../../overlay/index.js'
import type { ActiveLink } from '../../../overlay/links/link.js'
import { Place } from '../../../overlay/motion/place.js'
import { Pose } from '../../../overlay/motion/pose.js'
import type { KnownPeer } from '../../../overlay/peers/known.js'
import type { Report } from '../../../overlay/reports/report.js'
import type { Random, Simulation, SimulatedPeer } from '../../../sim/index.js'

/** Runs every tenth of a second, with the number of steps so far. */
type Step = (step: number) => void
export type Mischief = (liar: Liar) => Step | void

/** The overlay's core, with the private methods that liars replace or call. */
type Insides = Omit<Core, 'outbox' | 'reportTable'> & {
  outbox: { writeReport(report: Report): void; writeSamples(link: ActiveLink): void }
  reportTable: Pick<Core['reportTable'], 'withdraw'> & {
    confirm(link: ActiveLink, known: KnownPeer, delayMs: number): void
  }
}

export const coreOf = (peer: SimulatedPeer): Insides => Reflect.get(peer.overlay, 'core')

const writer = new Writer(MAX_FRAME_BYTES)
/** Room for one message with a peer record. */
const MESSAGE_BYTES = 512

export class Liar {
  readonly core: Insides

  constructor(
    readonly simulation: Simulation,
    readonly peer: SimulatedPeer,
    readonly random: Random
  ) {
    this.core = coreOf(peer)
    // Its own overlay would take offence at acknowledgements of routed messages that went past it.
    this.core.router.acknowledged = () => {}
  }

  /** One in `every` of the other peers. All liars pick the same ones. */
  isVictim(known: KnownPeer, every: number): boolean {
    return known !== this.core.self && (mix(known.shortId) >>> 0) % every === 0
  }

  /** Reports only those whom `keeps` keeps. */
  filterReports(keeps: (known: KnownPeer) => boolean): void {
    const { reportTable } = this.core
    const confirm = reportTable.confirm.bind(reportTable)
    reportTable.confirm = (link, known, delayMs) => (keeps(known) ? confirm(link, known, delayMs) : undefined)
    for (const known of this.core.peerTable.all) if (!keeps(known)) this.core.reportTable.withdraw(known, false)
  }

  /** Reports a peer to every link, whatever their cells. */
  reportToAll(known: KnownPeer): void {
    for (const link of this.core.links.active) if (link.peer !== known) this.core.reportTable.confirm(link, known, 0)
  }

  /** `alter` changes what one report is about to send. With `withPlace`, every pose brings a place. */
  falsify(alter: (pose: Pose, place: Place, report: Report) => { withPlace?: boolean } | undefined): void {
    const { outbox } = this.core
    const writeReport = outbox.writeReport.bind(outbox)
    const [truePose, truePlace] = [new Pose(), new Place()]
    outbox.writeReport = report => {
      const { pose, place } = report.subject
      truePose.copy(pose)
      truePlace.copy(place)
      if (alter(pose, place, report)?.withPlace && report.sentPlace >= 0) report.sentPlace = 256
      writeReport(report)
      pose.copy(truePose)
      place.copy(truePlace)
      report.sent.copy(pose)
      report.sentPlace = place.version
    }
  }

  /** Its samples put everyone 8 m from where they are, which frames the links that report them truly. */
  bearFalseWitness(): void {
    const { outbox } = this.core
    const writeSamples = outbox.writeSamples.bind(outbox)
    outbox.writeSamples = link => {
      const { samples } = link
      for (const known of samples) known.pose.x += 800
      writeSamples(link)
      for (const known of samples) known.pose.x -= 800
    }
  }

  /** Writes `count` messages of its own making, past the overlay and past any limit on its uplink. */
  inject(link: ActiveLink, count: number, write: (writer: Writer, index: number) => void): void {
    for (let index = 0; index < count;) {
      writer.length = 0
      writer.u16(this.core.now)
      while (index < count && writer.length < MAX_FRAME_BYTES - MESSAGE_BYTES) write(writer, index++)
      this.peer.uplinkFreeMs = 0
      this.peer.send(link.id, writer.view(), true)
      this.peer.uplinkFreeMs = 0
    }
  }
}
