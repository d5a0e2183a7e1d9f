// Packet captures: pcap both ways, and Wireshark's pcapng for reading.
import type { Endpoint } from '../udp.js'
import { BadRecording, type Captured } from './datagram.js'
import { createUnwrapper, RAW_IP, wrapped } from './packets.js'

const [IN_MICROSECONDS, IN_NANOSECONDS] = [0xa1b2c3d4, 0xa1b23c4d]
const [FILE_HEAD_BYTES, PACKET_HEAD_BYTES] = [24, 16]
const [SECTION, INTERFACE, PACKET] = [0x0a0d0d0a, 1, 6]
const BYTE_ORDER = 0x1a2b3c4d
const RESOLUTION_OPTION = 9

interface Packet extends Captured {
  bytes: Buffer
  linkType: number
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
export function* readCapture(file: Buffer): Generator<Captured> {
  const unwrap = createUnwrapper()
  for (const { ms, linkType, bytes: packet } of file.readUInt32BE() === SECTION ? blocksOf(file) : packetsOf(file)) {
    const bytes = unwrap(linkType, packet)
    if (bytes) yield { ms, bytes }
  }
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
  let interfaces: Array<{ linkType: number; stepsPerMs: number }> = []
  let isLittle = true
  const [half, word] = [
    (at: number): number => view.getUint16(at, isLittle),
    (at: number): number => view.getUint32(at, isLittle)
  ]
  for (let at = 0; at < file.length;) {
    if (at + 12 > file.length) throw cutOff(at)
    if (word(at) === SECTION) [interfaces, isLittle] = [[], view.getUint32(at + 8, true) === BYTE_ORDER]
    const [type, end] = [word(at), at + word(at + 4)]
    if (end < at + (type === PACKET ? 32 : type === INTERFACE ? 20 : 12) || end > file.length) throw cutOff(at)
    if (type === INTERFACE) {
      let resolution = 6
      for (let option = at + 16; option + 8 < end; option += 4 + 4 * Math.ceil(half(option + 2) / 4))
        if (half(option) === RESOLUTION_OPTION) resolution = file[option + 4]
      const stepsPerSecond = resolution & 128 ? 2 ** (resolution & 127) : 10 ** resolution
      interfaces.push({ linkType: half(at + 8), stepsPerMs: stepsPerSecond / 1000 })
    } else if (type === PACKET) {
      const source = interfaces.at(word(at + 8))
      if (!source) throw new BadRecording(`the packet at byte ${at} is of an unknown interface`)
      const ms = (word(at + 12) * 2 ** 32 + word(at + 16)) / source.stepsPerMs
      yield { ms, linkType: source.linkType, bytes: file.subarray(at + 28, Math.min(end, at + 28 + word(at + 20))) }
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
