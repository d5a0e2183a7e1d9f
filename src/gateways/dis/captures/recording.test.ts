import { expect, test } from 'vitest'
import { fireAt, HEADER, stateAt } from '../../../testing/pdus.js'
import { COMMENT, SIGNAL } from '../pdu/types.js'
import { readPdus } from '../pdu/decode.js'
import { writePdu } from '../pdu/encode.js'
import { RAW_IP, wrapped } from './packets.js'
import { recordingOf } from './recording.js'

const BLUETOOTH = 201
const HERE = { host: '127.0.0.1', port: 3000 }
const stateOf = (marking: string): Uint8Array => writePdu(stateAt([0, 0, 0], undefined, { marking }))

function listed(file: Uint8Array, warn?: (text: string) => void): string[] {
  return [...recordingOf(file, warn).datagrams].flatMap(({ ms, bytes }) =>
    [...readPdus(bytes)].map(one => {
      if (one.kind === 'damaged') return one.problem
      return `${ms} ${'marking' in one.pdu ? one.pdu.marking : one.pdu.type}`
    })
  )
}

function block(type: number, words: number[], packet: Uint8Array = new Uint8Array(0)): Buffer {
  const length = 12 + 4 * words.length + 4 * Math.ceil(packet.length / 4)
  const bytes = Buffer.alloc(length)
  for (const [at, word] of [type, length, ...words].entries()) bytes.writeUInt32LE(word, 4 * at)
  bytes.set(packet, 8 + 4 * words.length)
  bytes.writeUInt32LE(length, length - 4)
  return bytes
}

function pcapng(links: number[], ...packets: Buffer[]): Buffer {
  return Buffer.concat([
    block(0x0a0d0d0a, [0x1a2b3c4d, 1, 0, 0]),
    ...links.map(link => block(1, [link, 0])),
    ...packets
  ])
}

function timed(source: number, ms: number, marking: string, type = 6): Buffer {
  const packet = wrapped(stateOf(marking), HERE, HERE)
  return block(type, [source, 0, 1000 * ms, packet.length, packet.length], packet)
}

function simple(marking: string): Buffer {
  const packet = wrapped(stateOf(marking), HERE, HERE)
  return block(3, [packet.length], packet)
}

test('PDUs whose lengths are left at 0 are told apart, whatever their types', () => {
  const turret = { record: 0, change: 0, attachedTo: 0, type: 4107, value: 1 }
  const pdus = [
    writePdu(stateAt([0, 0, 0], undefined, { marking: 'A', records: [turret] })),
    Uint8Array.of(7, 1, 11, 5, ...Array<number>(24).fill(0)),
    writePdu(fireAt([0, 0, 0])),
    writePdu({ ...HEADER, type: COMMENT, entity: [1, 2, 3], text: 'hello' }),
    stateOf('B')
  ]
  const file = Buffer.concat(pdus.map(bytes => bytes.fill(0, 8, 10)))
  expect(listed(file)).toEqual(['0 A', '0 11', '0 2', '0 22', '0 B'])
  expect(listed(file.subarray(0, -4)).at(-1)).toBe('it is cut off after 140 of 144 bytes')
})

test.each([
  ['version', { version: 6 }, 0],
  ['exercise', { exercise: 9 }, 0],
  ['sender, which gives its length', {}, 144]
])('a PDU with neither a length nor a fixed layout ends before one of another %s', (_, header, length) => {
  const next = Buffer.from(writePdu(stateAt([0, 0, 0], undefined, { marking: 'NEXT', ...header })))
  next.writeUInt16BE(length, 8)
  // Its 12 bytes of sound look like a header.
  const signal = Buffer.concat([Buffer.of(7, 1, SIGNAL, 4), Buffer.alloc(28), Buffer.of(6, 2, 1, 1), Buffer.alloc(8)])
  signal.writeUInt16BE(8 * 12, 28)
  const comment = writePdu({ type: COMMENT, ...HEADER, entity: [1, 2, 3], text: 'Hello' }).fill(0, 8, 10)
  expect(listed(Buffer.concat([signal, next, comment, next]))).toEqual(['0 26', '0 NEXT', '0 22', '0 NEXT'])
})

test('a log of numbers is read with or without brackets, and a number that is no byte is refused', () => {
  const numbers = (marking: string): string => Int8Array.from(stateOf(marking)).join()
  const log = `# Start\r\n[0, 0, 0, 0, 0, 0, 0, 0],[${numbers('ONE')}]\r\n0,0,0,0,89,104,47,0,${numbers('TWO')} # note\r\n`
  expect(listed(Buffer.from(log))).toEqual(['0 ONE', '1500 TWO'])
  expect(listed(Buffer.from(`\ufeff${log}`, 'utf16le'))).toEqual(['0 ONE', '1500 TWO'])
  expect(() => listed(Buffer.from(log.replace(',89,', ',890,')))).toThrow('line 3')
})

test("pcapng's other link types are skipped with a warning, and refused if there is nothing else", () => {
  const warnings: string[] = []
  const file = pcapng([RAW_IP, BLUETOOTH], timed(0, 5, 'A'), timed(1, 6, 'X'), timed(0, 7, 'B'))
  expect(listed(file, text => warnings.push(text))).toEqual(['5 A', '7 B'])
  expect(warnings).toEqual([expect.stringContaining('link type 201')])
  expect(() => listed(pcapng([BLUETOOTH], timed(0, 6, 'X')))).toThrow('link type 201')
})

test("all of pcapng's kinds of packet are read, and one without a time leaves no gap", () => {
  const file = pcapng([RAW_IP], simple('A'), timed(0, 9000, 'B'), timed(0, 9005, 'C', 2), simple('D'))
  expect(listed(file)).toEqual(['0 A', '0 B', '5 C', '5 D'])
})
