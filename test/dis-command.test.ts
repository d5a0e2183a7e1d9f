// `vorld dis` on real sockets and files.
import { execFileSync } from 'node:child_process'
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { findOnPath } from '../scripts/programs.js'
import { PCAP_HEAD, pcapRecordOf } from '../src/gateways/dis/captures/pcap.js'
import { recordingOf } from '../src/gateways/dis/captures/recording.js'
import { COLLISION, COMMENT, DEACTIVATED, DETONATION, ENTITY_STATE, type Pdu } from '../src/gateways/dis/pdu/types.js'
import { readPdus } from '../src/gateways/dis/pdu/decode.js'
import { writePdu } from '../src/gateways/dis/pdu/encode.js'
import { fireAt, HEADER, ORIGIN, stateAt } from '../src/testing/pdus.js'
import { lacksSamples, SAMPLES } from '../src/testing/samples.js'
import { distance } from '../src/model/maths.js'
import { Running, scratchFolder, vorld, VORLD } from './processes.js'

const HERE = { host: '127.0.0.1', port: 3000 }
const TANK = stateAt([10, 0, 5], [1, 0, 0], {
  records: [{ record: 0, change: 0, attachedTo: 0, type: 4107, value: 0.5 }]
})
const { mission: _, range: __, ...shot } = fireAt([10, 2, 0])
const ALL = [
  TANK,
  fireAt([10, 2, 0]),
  { ...shot, type: DETONATION, offset: [1, 2, 3], result: 3, records: TANK.records },
  {
    type: COLLISION,
    ...HEADER,
    entity: shot.entity,
    target: shot.target,
    event: shot.event,
    collision: 1,
    velocity: [1, 2, 3],
    mass: 900,
    offset: [4, 5, 6]
  },
  { type: COMMENT, ...HEADER, entity: shot.entity, text: 'On my way' }
] satisfies Pdu[]

function fileOf(name: string, bytes: Uint8Array | string): string {
  const file = join(scratchFolder(), name)
  writeFileSync(file, bytes)
  return file
}

const pcapOf = (datagrams: Uint8Array[]): Buffer =>
  Buffer.concat([PCAP_HEAD, ...datagrams.map((bytes, index) => pcapRecordOf({ ms: 100 * index, bytes }, HERE, HERE))])
const linesOf = (text: string) =>
  text
    .split('\n')
    .filter(Boolean)
    .map(line => JSON.parse(line))
const decoded = async (file: string) => linesOf((await vorld('dis', 'decode', file, '--json')).stdout)

/** A simulation's end of a network. */
async function station() {
  const socket = createSocket('udp4').bind(0, HERE.host)
  onTestFinished(() => void socket.close())
  await once(socket, 'listening')
  const [datagrams, heard]: [Buffer[], Pdu[]] = [[], []]
  socket.on('message', datagram => {
    datagrams.push(datagram)
    for (const reading of readPdus(datagram)) if (reading.kind === 'known') heard.push(reading.pdu)
  })
  return {
    port: String(socket.address().port),
    datagrams,
    heard,
    send: (port: string, bytes: Uint8Array) => socket.send(bytes, Number(port), HERE.host)
  }
}

async function start(pattern: RegExp, ...args: string[]): Promise<{ running: Running; port: string }> {
  const running = new Running([VORLD, 'dis', ...args, '--listen', '0'])
  return { running, port: (await running.printed(pattern)).split(':').at(-1)! }
}

function dissected(datagrams: Uint8Array[], ...fields: string[]): string[][] {
  const flags = ['-r', fileOf('sent.pcap', pcapOf(datagrams)), '-n', '-o', 'ip.check_checksum:TRUE', '-T', 'fields']
  const text = execFileSync('tshark', [...flags, ...fields.flatMap(field => ['-e', field])], {
    encoding: 'utf8',
    stdio: 'pipe'
  })
  return text
    .split('\n')
    .slice(0, -1)
    .map(line => line.split('\t'))
}

test('two gateways carry an entity, a shot and a comment over UDP, and say goodbye', async () => {
  const [west, east] = [await station(), await station()]
  const first = await start(/listening on [\d.]+:\d+/, '--origin', ORIGIN.join(), '--send', west.port)
  const link = await first.running.printed(/http\S+/)
  const second = await start(
    /listening on [\d.]+:\d+/,
    '--join',
    link,
    '--send',
    east.port,
    '--dis-version',
    '6',
    '--exercise',
    '9'
  )
  const carried = () => {
    west.send(first.port, writePdu({ ...TANK, algorithm: 1 }))
    return east.heard.filter(one => one.type === ENTITY_STATE).find(({ marking }) => marking === 'Tank')
  }
  await expect
    .poll(carried)
    .toMatchObject({ version: 6, exercise: 9, entity: TANK.entity, entityType: TANK.entityType, records: TANK.records })
  expect(distance(carried()!.location, TANK.location)).toBeLessThan(0.01)
  west.send(first.port, Buffer.concat(ALL.slice(1).map(writePdu)))
  await expect.poll(() => new Set(east.heard.map(({ type }) => type))).toEqual(new Set(ALL.map(({ type }) => type)))
  expect(await second.running.stop('SIGINT')).toBe(0)
  await expect
    .poll(() => east.heard.findLast(({ entity }) => entity.join() === TANK.entity.join()))
    .toMatchObject({ appearance: DEACTIVATED })
  expect(west.heard.filter(({ entity }) => entity.join() === TANK.entity.join())).toEqual([])
  if (findOnPath(['tshark']))
    expect(dissected(east.datagrams, 'dis.proto_ver', '_ws.expert')).toEqual(east.datagrams.map(() => ['6', '']))
})

test.skipIf(!findOnPath(['tshark']))('tshark reads each kind of PDU as it was meant, in both versions', () => {
  const fields = [
    'dis.proto_ver',
    'dis.pdu_type',
    'dis.pdu_length',
    'dis.entity_id_entity',
    '_ws.malformed',
    '_ws.expert'
  ]
  const details = [
    'dis.entity_marking',
    'dis.force_id',
    'dis.country',
    'dis.entity_location.x',
    'dis.entity_orientation.psi',
    'dis.vp.artic_param_type',
    'dis.warhead',
    'dis.range',
    'dis.detonation.result',
    'dis.collision.mass',
    'dis.hf_dis_variable_datum_value_as_text'
  ]
  const sent = [6, 7].flatMap(version => ALL.map(one => ({ ...one, version })))
  const rows = dissected(sent.map(writePdu), ...fields, ...details)
  expect(rows.map(row => row.slice(0, 3).map(Number))).toEqual(
    sent.map(one => [one.version, one.type, writePdu(one).length])
  )
  expect(rows.map(row => [row[3].split(',')[0], row[4], row[5]])).toEqual(sent.map(() => ['9', '', '']))
  const given = rows.map(row =>
    row
      .slice(fields.length)
      .filter(Boolean)
      .map(cell => Number(cell) || cell)
  )
  const expected = [
    ['Tank', 1, '225,225', expect.closeTo(TANK.location[0]), expect.closeTo(TANK.orientation[0]), 4107],
    [225, 1000, 250],
    [225, 1, 4107, 1000, 3],
    [900],
    ['On my way']
  ]
  expect(given).toEqual([...expected, ...expected])
})

test.each(['pcap', 'dislog'])('a recording in a .%s replays as it was heard', async ending => {
  const [file, far] = [join(scratchFolder(), `heard.${ending}`), await station()]
  const { running, port } = await start(/Recording [\d.]+:\d+/, 'record', file)
  const datagrams = [Buffer.concat(ALL.map(writePdu)), Buffer.from(writePdu(TANK))]
  for (const datagram of datagrams) far.send(port, datagram)
  await expect.poll(() => [...recordingOf(readFileSync(file)).datagrams]).toHaveLength(2)
  expect(await running.stop('SIGINT')).toBe(0)
  expect(await vorld('dis', 'replay', file, '--send', far.port)).toMatchObject({ code: 0, stderr: '' })
  await expect.poll(() => far.datagrams).toEqual(datagrams)
  expect(await vorld('dis', 'record', file, '--listen', '0')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/exists already/)
  })
})

test.skipIf(!findOnPath(['editcap']))("Wireshark's own formats are read, without other programs' datagrams", () => {
  const file = fileOf(
    'a.pcap',
    pcapOf([writePdu(TANK), Buffer.from('06a181800001000100000000076578616d706c6500', 'hex'), writePdu(TANK)])
  )
  for (const format of ['pcapng', 'nsecpcap', 'pcap']) {
    execFileSync('editcap', ['-F', format, file, `${file}.${format}`])
    const datagrams = [...recordingOf(readFileSync(`${file}.${format}`)).datagrams]
    expect(datagrams).toEqual([0, 200].map(ms => ({ ms, bytes: Buffer.from(writePdu(TANK)) })))
  }
})

test('a cut-off file gives what is whole, and then the cause; a wrong call exits 2', async () => {
  const twice = Buffer.concat([writePdu(TANK), writePdu(TANK)])
  const [raw, capture, port, group] = await Promise.all([
    vorld('dis', 'decode', '--json', fileOf('cut.raw', twice.subarray(0, -1))),
    vorld('dis', 'decode', '--json', fileOf('cut.pcap', pcapOf([writePdu(TANK), twice]).subarray(0, -1))),
    station().then(({ port }) => vorld('dis', '--listen', port)),
    vorld('dis', '--send', '239.1.2.3:3000')
  ])
  for (const { code, stdout, stderr } of [raw, capture])
    expect([code, linesOf(stdout).length, stderr]).toEqual([1, 1, expect.stringMatching(/byte \d+.* cut off/)])
  expect(port).toMatchObject({ code: 1, stderr: expect.stringMatching(/UDP port .* is in use/) })
  expect(group).toMatchObject({ code: 2, stderr: expect.stringMatching(/use --multicast/) })
})

describe.skipIf(lacksSamples)('sample PDUs', () => {
  const close = (...values: number[]) => values.map(value => expect.closeTo(value, 2))
  const [azimuth, elevation] = [
    { type: 4107, attachedTo: 0, value: expect.closeTo(-1.78262) },
    { type: 4429, attachedTo: 1, value: expect.closeTo(1.28147) }
  ]
  const place = close(3434174.675, 700499.234, 5310970.613)

  test('each decodes to what its makers expect', async () => {
    const names = [
      'v6/EntityStatePdu-26.raw',
      'v6/EntityStatePdu-vbs-articulated-parameters.raw',
      'v6/SignalPdu.raw',
      'v6/OrgStateV2Pdu-Type137-JCATS.bin',
      'v7/EntityStatePdu-articulated_parts.raw',
      'v7/FirePdu_MunitionDescriptor.raw',
      'v7/DetonationPdu_Descriptors_VariableParameters.raw'
    ]
    const all = await decoded(
      fileOf('all.raw', Buffer.concat(names.map(name => readFileSync(join(SAMPLES, 'dis', name)))))
    )
    expect(all).toMatchObject([
      {
        type: 1,
        version: 6,
        exercise: 7,
        entity: [42, 4, 26],
        force: 1,
        entityType: [1, 1, 39, 7, 2, 1, 0],
        marking: '26',
        parts: 0,
        location: close(4374082.805, 1667679.957, 4318284.369),
        orientation: close(1.93505, 0, -2.31924)
      },
      {
        parts: 16,
        records: expect.arrayContaining([
          expect.objectContaining({ type: 4429, attachedTo: 1, value: expect.closeTo(0.078117, 5) })
        ])
      },
      {
        type: 26,
        entity: [1677, 1678, 169],
        signal: { radio: 1, encoding: 4, link: 0, sampleRate: 22050, bits: 8192, samples: 512 }
      },
      { type: 137, version: 6 },
      {
        version: 7,
        status: 11,
        entity: [1, 200, 1],
        marking: 'Leopard2',
        records: [azimuth, elevation],
        location: close(3521841.223, 523619.366, 5274056.14)
      },
      {
        type: 2,
        entity: [1, 2, 1],
        target: [200, 400, 1],
        event: [1, 226, 1],
        mission: 55,
        location: place,
        velocity: [4, 5, 6],
        range: 55.5,
        descriptor: { type: [2, 2, 57, 1, 2, 2, 2], warhead: 4000, fuse: 7000, quantity: 55, rate: 54 }
      },
      {
        type: 3,
        entity: [1, 2, 1],
        target: [1, 2, 21],
        location: place,
        offset: [2, 3, 1],
        result: 1,
        explosion: { material: 602, force: 55 },
        parts: 6,
        records: [
          azimuth,
          elevation,
          { type: 898, partType: [2, 2, 225, 2, 2, 3, 0] },
          { parent: [55, 55, 55], station: [11, 1] },
          { change: 12, entityType: [1, 2, 3, 4, 5, 6, 7] },
          { entity: [56, 56, 56], connection: 12, group: 17 }
        ]
      }
    ])
  })

  test('the recording has 316 PDUs, of which its recorder cut one short', async () => {
    const all = await decoded(join(SAMPLES, 'dis/Entity90DegreesTurnBase64.dislog'))
    expect([1, 20, 25, 27, 41, 72].map(wanted => all.filter(({ type }) => type === wanted).length)).toEqual([
      100, 40, 18, 1, 38, 119
    ])
    expect([all.length, all.filter(({ damaged }) => damaged).length, all.at(-1).seconds]).toEqual([
      316,
      1,
      expect.closeTo(89.1, 1)
    ])
  })
})
