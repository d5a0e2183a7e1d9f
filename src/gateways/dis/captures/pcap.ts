// Packet captures: pcap both ways, and Wireshark's pcapng for reading.
import type { Endpoint } from '../../udp.js'
import { BadRecording, type Captured } from './datagram.js'
import { createUnwrapper, isKnownLink, RAW_IP, wrapped } from './packets.js'

const [IN_MICROSECONDS, IN_NANOSECONDS] = [0xa1b2c3d4, 0xa1b23c4d]
const [FILE_HEAD_BYTES, PACKET_HEAD_BYTES] = [24, 16]
const [SECTION, INTERFACE, OLD_PACKET, SIMPLE_PACKET, PACKET] = [0x0a0d0d0a, 1, 2, 3, 6]
const LEAST_BLOCK_BYTES = new Map([
  [INTERFACE, 20],
  [OLD_PACKET, 32],
  [SIMPLE_PACKET, 16],
  [PACKET, 32]
])
const BYTE_ORDER = 0x1a2b3c4d
const [RESOLUTION_OPTION, OFFSET_OPTION] = [9, 14]

interface Packet extends Captured {
  bytes: Buffer
  linkType: number
}

interface Interface {
  linkType: number
  /** Packets are cut to this length. */
  snapBytes: number
  stepsPerMs: number
  offsetMs: number
}

const cutOff = (at: number): BadRecording => new BadRecording(`the packet at byte ${at} is cut off`)
const isMagic = (word: number): boolean => word === IN_MICROSECONDS || word === IN_NANOSECONDS

export function isCapture(file: Buffer): boolean {
  if (file.length < 12) return false
  return (
    isMagic(file.readUInt32BE()) ||
    isMagic(file.readUInt32LE()) ||
    (file.readUInt32BE() === SECTION && [file.readUInt32BE(8), file.readUInt32LE(8)].includes(BYTE_ORDER))
  )
}

/** Every UDP datagram, whatever its port. */
export function* readCapture(file: Buffer, warn?: (text: string) => void): Generator<Captured> {
  const unwrap = createUnwrapper()
  const skipped = new Set<number>()
  let hasKnownLink = false
  for (const { ms, linkType, bytes: packet } of file.readUInt32BE() === SECTION ? blocksOf(file) : packetsOf(file)) {
    if (!isKnownLink(linkType)) {
      skipped.add(linkType)
      continue
    }
    hasKnownLink = true
    const bytes = unwrap(linkType, packet)
    if (bytes) yield { ms, bytes }
  }
  if (skipped.size === 0) return
  const problem = `link type ${[...skipped].slice(0, 10).join(' or ')} is neither Ethernet, loopback nor plain IP`
  if (!hasKnownLink) throw new BadRecording(`its ${problem}`)
  warn?.(`some packets were skipped, since ${problem}`)
}

function* packetsOf(file: Buffer): Generator<Packet> {
  const word = isMagic(file.readUInt32BE())
    ? (at: number) => file.readUInt32BE(at)
    : (at: number) => file.readUInt32LE(at)
  if (file.length < FILE_HEAD_BYTES) throw cutOff(0)
  const [stepsPerMs, linkType] = [word(0) === IN_NANOSECONDS ? 1e6 : 1e3, word(20) & 0xffff]
  for (let at = FILE_HEAD_BYTES; at < file.length;) {
    const start = at + PACKET_HEAD_BYTES
    const end = start > file.length ? Infinity : start + word(at + 8)
    if (end > file.length) throw cutOff(at)
    yield { ms: 1000 * word(at) + word(at + 4) / stepsPerMs, linkType, bytes: file.subarray(start, end) }
    at = end
  }
}

function* blocksOf(file: Buffer): Generator<Packet> {
  const view = new DataView(file.buffer, file.byteOffset, file.length)
  let interfaces: Interface[] = []
  // A simple packet has no time, and takes that of the one before. If the file begins with one, times count from 0.
  let ms: number | undefined
  let originMs: number | undefined
  let isLittle = true
  const half = (at: number): number => view.getUint16(at, isLittle)
  const word = (at: number): number => view.getUint32(at, isLittle)
  for (let at = 0; at < file.length;) {
    if (at + 12 > file.length) throw cutOff(at)
    if (word(at) === SECTION) [interfaces, isLittle] = [[], view.getUint32(at + 8, true) === BYTE_ORDER]
    const [type, end] = [word(at), at + word(at + 4)]
    if (end < at + (LEAST_BLOCK_BYTES.get(type) ?? 12) || end > file.length) throw cutOff(at)
    const sourceOf = (index: number): Interface => {
      if (index >= interfaces.length) throw new BadRecording(`the packet at byte ${at} is of an unknown interface`)
      return interfaces[index]
    }
    const bytesAt = (start: number, length: number): Buffer => file.subarray(start, Math.min(end - 4, start + length))
    if (type === INTERFACE) {
      let [resolution, offsetMs] = [6, 0]
      for (let option = at + 16; option + 8 < end; option += 4 + 4 * Math.ceil(half(option + 2) / 4)) {
        if (half(option) === RESOLUTION_OPTION) resolution = file[option + 4]
        if (half(option) === OFFSET_OPTION && option + 12 < end)
          offsetMs = 1000 * Number(view.getBigInt64(option + 4, isLittle))
      }
      const stepsPerMs = (resolution & 128 ? 2 ** (resolution & 127) : 10 ** resolution) / 1000
      interfaces.push({ linkType: half(at + 8), snapBytes: word(at + 12) || Infinity, stepsPerMs, offsetMs })
    } else if (type === SIMPLE_PACKET) {
      const { linkType, snapBytes } = sourceOf(0)
      yield { ms: (ms ??= 0), linkType, bytes: bytesAt(at + 12, Math.min(snapBytes, word(at + 8))) }
    } else if (type === PACKET || type === OLD_PACKET) {
      const { linkType, stepsPerMs, offsetMs } = sourceOf(type === PACKET ? word(at + 8) : half(at + 8))
      const stampMs = offsetMs + (word(at + 12) * 2 ** 32 + word(at + 16)) / stepsPerMs
      originMs ??= ms === undefined ? 0 : stampMs
      ms = stampMs - originMs
      yield { ms, linkType, bytes: bytesAt(at + 28, word(at + 20)) }
    }
    at = end
  }
}

function words(...values: number[]): Buffer {
  const bytes = Buffer.alloc(4 * values.length)
  values.forEach((value, index) => bytes.writeUInt32BE(value, 4 * index))
  return bytes
}

/** Version 2.4. */
export const PCAP_HEAD = words(IN_MICROSECONDS, 0x0002_0004, 0, 0, 0xffff, RAW_IP)

/** `ms` counts from 1970. */
export function pcapRecordOf({ ms, bytes }: Captured, from: Endpoint, to: Endpoint): Buffer {
  const packet = wrapped(bytes, from, to)
  return Buffer.concat([
    words(Math.floor(ms / 1000), Math.floor(1000 * (ms % 1000)), packet.length, packet.length),
    packet
  ])
}
