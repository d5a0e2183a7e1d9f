// The ways in which a modified peer misbehaves.
import type { PeerRecord } from '../../../overlay/index.js'
import type { ActiveLink } from '../../../overlay/links/link.js'
import { Place, VERSIONS } from '../../../overlay/motion/place.js'
import { Pose } from '../../../overlay/motion/pose.js'
import type { Report } from '../../../overlay/reports/report.js'
import * as code from '../../../overlay/wire/codes.js'
import { writeMessage, writeReferral, type Referral, type RoutedMessage } from '../../../overlay/wire/messages.js'
import { writePose } from '../../../overlay/wire/pose.js'
import { between, oneOf } from '../../../sim/index.js'
import { MAX_PEERS } from '../../../sim/kernel/settings.js'
import type { Liar, Mischief } from './liar.js'

/** Above the references that the liar's own overlay hands out. */
const FIRST_FALSE_REFERENCE = 8000
const HEARTBEAT_STEPS = 20
/** No simulated peer answers to the keys of made-up peer records. */
const NOBODY = MAX_PEERS
const PAYLOAD = new Uint8Array(400)

/** A validly signed stranger, who stands within `metres` of the liar. */
function phantom({ simulation, core, random }: Liar, metres: number): Referral {
  const [pose, place] = [new Pose(), new Place()]
  pose.x = core.self.pose.x + Math.round(100 * between(random, -metres, metres))
  pose.z = core.self.pose.z + Math.round(100 * between(random, -metres, metres))
  pose.time = core.now
  place.gridX = Math.floor(pose.x / 100 / core.tuning.gridMetres)
  place.gridZ = Math.floor(pose.z / 100 / core.tuning.gridMetres)
  place.isPlaced = true
  return { peerRecord: simulation.peerRecords.first(NOBODY, 'Phantom'), pose, place }
}

/** Tells every link of the same made-up peers, with their peer records, and keeps them alive. */
function haunt(count: number): Mischief {
  return liar => {
    const { core } = liar
    const phantoms = Array.from({ length: count }, () => phantom(liar, core.tuning.aoi / 2))
    const incarnations = new Set(phantoms.map(({ peerRecord }) => peerRecord.incarnation))
    // Its own overlay must not report them too: binding a peer twice is an offence.
    liar.filterReports(known => !incarnations.has(known.incarnation))
    const haunted = new WeakSet<ActiveLink>()
    return step => {
      const isBeat = step % HEARTBEAT_STEPS === 0
      for (const { pose } of phantoms) [pose.time, pose.sequence] = [core.now, step & 255]
      for (const link of core.links.active) {
        const isNew = !haunted.has(link)
        haunted.add(link)
        liar.inject(link, isNew || isBeat ? count : 0, (writer, index) => {
          const { peerRecord, pose, place } = phantoms[index]
          const reference = FIRST_FALSE_REFERENCE + index
          if (isNew) writer.u8(code.BIND)
          writer.varint(isNew ? reference : code.FIRST_POSE + reference)
          if (isNew) writer.u48(peerRecord.incarnation)
          writePose(writer, core.tuning, core.now, pose, place, link.toldSquare)
          if (!isNew) return
          writer.u8(code.PEER_RECORD)
          writer.varint(reference)
          writer.sized(peerRecord.bytes)
        })
      }
    }
  }
}

/** Lies about one peer in five to every link, twice a second, whatever the cells. */
function slander(alter: (pose: Pose, place: Place, first: Pose) => void): Mischief {
  return liar => {
    const firsts = new WeakMap<Report, Pose>()
    liar.bearFalseWitness()
    liar.falsify((pose, place, report) => {
      if (!liar.isVictim(report.subject, 5)) return undefined
      const first = firsts.get(report) ?? Object.assign(new Pose(), pose)
      firsts.set(report, first)
      pose.time = liar.core.now
      pose.sequence = (pose.sequence + 100) & 255
      place.version = (place.version + 50) % VERSIONS
      alter(pose, place, first)
      return { withPlace: true }
    })
    return step => {
      for (const known of liar.core.peerTable.all) {
        if (!known.isCurrent || !liar.isVictim(known, 5)) continue
        liar.reportToAll(known)
        if (step % 5 === 0) for (const report of known.reports) if (report.sentPlace >= 0) report.sentPlace = 256
        if (step % 5 === 0) for (const report of known.reports) report.touch()
      }
    }
  }
}

/** Says that it is 10 radii a second further east, and back, with every step. */
function bolt(announces: boolean): Mischief {
  return liar => {
    const { core } = liar
    let jumps = 0
    liar.falsify((pose, place, { subject }) => {
      if (subject !== core.self) return undefined
      const squares = 16 * (jumps % 2)
      pose.x += Math.round(100 * squares * core.tuning.gridMetres)
      place.gridX += squares
      if (announces) [place.teleports, place.peerRecordRevision] = [jumps & 7, jumps]
      return { withPlace: true }
    })
    return () => {
      jumps++
      core.presence.setPlaced(true)
      core.hurry()
    }
  }
}

function routed({ core, random }: Liar, content: RoutedMessage['content']): RoutedMessage {
  const { siteX, siteZ } = oneOf(random, core.peerTable.all)
  const [from, serial] = [core.self.incarnation, Math.floor(random() * 2 ** 24)]
  const route = { originX: 0, originZ: 0, to: undefined, targetX: siteX || 0, targetZ: siteZ || 0 }
  return { kind: 'routed', from, serial, hops: 0, isShort: false, ...route, content }
}

function toEachLink(send: (liar: Liar, link: ActiveLink, step: number) => void): Mischief {
  return liar => step => {
    for (const link of liar.core.links.active) send(liar, link, step)
  }
}

export const KINDS = {
  /** Reports nobody. */
  omit: liar => liar.filterReports(() => false),

  /** Leaves out a third, and frames others in its samples. */
  'omit-some'(liar) {
    liar.filterReports(known => !liar.isVictim(known, 3))
    liar.bearFalseWitness()
  },

  /** Begins each report truly, and then leads it astray at 1 m/s, which is within the speed limit. */
  drift(liar) {
    const began = new WeakMap<Report, number>()
    liar.bearFalseWitness()
    liar.falsify((pose, _, report) => {
      if (!began.has(report)) began.set(report, pose.time)
      const centimetres = Math.min(1000, Math.max(0, Math.round((pose.time - began.get(report)!) / 10)))
      if (report.subject !== liar.core.self) pose.z += centimetres
      return undefined
    })
  },

  /** High sequence numbers for poses that stand still. */
  freeze: slander((pose, _, first) => Object.assign(pose, { x: first.x, z: first.z, vx: 0, vz: 0 })),

  /** High versions for a teleport to far away, under a peer record that does not exist. */
  banish: slander((pose, place) => {
    place.gridX += 256
    place.teleports = (place.teleports + 1) & 7
    place.peerRecordRevision++
    pose.x += 20_000
  }),

  /** Says every second that one peer in five has left. */
  goodbye: liar => step => {
    for (const known of liar.core.peerTable.all) {
      if (!known.isCurrent || !liar.isVictim(known, 5)) continue
      if (step % 10 === 0) liar.reportToAll(known)
      if (step % 10 === 3) liar.core.reportTable.withdraw(known, true)
    }
  },

  phantoms: haunt(300),
  /** Few enough to pass. */
  'phantoms-few': haunt(10),
  speed: bolt(false),
  teleport: bolt(true),

  /** Alters a byte of its own name on its peer record. */
  forge: toEachLink((liar, link) =>
    liar.inject(link, 1, writer => {
      const { bytes }: PeerRecord = liar.core.peerRecord
      writer.u8(code.PEER_RECORD)
      writer.varint(code.OWN_REFERENCE)
      writer.sized(bytes.with(72, bytes[72] ^ 1))
    })
  ),

  /** 1.3 MB/s of nothing to each link. */
  frames: toEachLink((liar, link) =>
    liar.inject(link, 320, writer => {
      writer.u8(code.EXTENSION)
      writer.sized(PAYLOAD)
    })
  ),

  /** Ten broadcasts a second, every other one under another's name. It is not enough to be dropped for. */
  broadcasts: liar => step => {
    const { core, random } = liar
    const from = step % 2 === 0 ? core.self.incarnation : (oneOf(random, core.peerTable.all)?.incarnation ?? 0)
    const broadcast = { kind: 'broadcast', from, serial: step, hops: 0, payload: PAYLOAD } as const
    for (const link of core.links.active) {
      liar.inject(link, 1, writer => writeMessage(writer, core.tuning, core.now, broadcast))
    }
  },

  /** 30 a second to each link, for points all over the crowd. */
  routed: toEachLink((liar, link) =>
    liar.inject(link, 3, writer => writeMessage(writer, liar.core.tuning, liar.core.now, routed(liar, PAYLOAD)))
  ),

  /** Routes a made-up joiner through each link twice a second, and hands every other link referrals outright. */
  referrals: toEachLink((liar, link, step) =>
    liar.inject(link, step % 5 === 0 ? 1 : 0, writer => {
      const { tuning, now } = liar.core
      const referral = phantom(liar, tuning.aoi / 2)
      if (link.slot % 2 === 0) return writeMessage(writer, tuning, now, routed(liar, referral))
      writer.u8(code.REFERRAL)
      writeReferral(writer, tuning, now, referral)
    })
  ),

  /** Connects to each of ten peers 20 times a second, and never says hello. */
  dials({ core, simulation, peer }) {
    const targets = core.peerTable.all.flatMap(({ peerRecord }) => peerRecord ?? []).slice(0, 10)
    // Its own overlay knows no link of these numbers.
    let id = 2 ** 30
    return () => {
      for (const { key } of [...targets, ...targets]) simulation.network.dial(peer, id++, key, [])
    }
  }
} satisfies Record<string, Mischief>

export type Kind = keyof typeof KINDS
