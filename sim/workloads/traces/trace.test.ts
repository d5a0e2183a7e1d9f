import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { afterAll, expect, test } from 'vitest'
import { InputError } from '../../kernel/errors.js'
import type { TraceOptions } from './options.js'
import { readTrace } from './trace.js'

const folder = mkdtempSync(join(tmpdir(), 'vorld-trace-'))
afterAll(() => rmSync(folder, { recursive: true }))

function played(content: string | Uint8Array, options: TraceOptions = {}, name = 'trace.csv'): string[] {
  const path = join(folder, name)
  writeFileSync(path, content)
  const trace = readTrace(path, options)
  const steps: string[] = []
  while (trace.nextMs !== Infinity) {
    const t = trace.startSeconds + trace.nextMs / 1000
    trace.play({
      step: (agent, x, z, vx, vz) => steps.push(`${t} ${trace.ids[agent]} at ${x},${z} going ${vx},${vz}`),
      exit: agent => steps.push(`${t} ${trace.ids[agent]} exits`)
    })
  }
  return steps
}

const PLAIN = 't,id,x,z\n0,Zoë,0,0\n0,b,-1.5,2\n0.5,Zoë,1,-2\n'
const STEPS = [
  '0 Zoë at 0,0 going 2,-4',
  '0 b at -1.5,2 going 0,0',
  '0 b exits',
  '0.5 Zoë at 1,-2 going 0,0',
  '0.5 Zoë exits'
]

test.each(
  Object.entries({
    plain: PLAIN,
    'no last line end': PLAIN.trim(),
    'a byte order mark and CRLF': `\uFEFF${PLAIN.replaceAll('\n', '\r\n')}`,
    'bare carriage returns': PLAIN.replaceAll('\n', '\r'),
    'UTF-16 with tabs': Buffer.from(`\uFEFF${PLAIN.replaceAll(',', '\t')}`, 'utf16le'),
    'Windows-1252': Buffer.from(PLAIN, 'latin1'),
    'semicolons and decimal commas': PLAIN.replaceAll(',', ';').replaceAll('.', ','),
    'a title and blank rows': `Walk, day 1\n\n${PLAIN.replaceAll('\n', '\n,,,\n \n')}`,
    'quotes and spaces': PLAIN.replace(/[^,\n]+/g, ' "$&" '),
    'blanks, under a header in a comment': `# t id x z\n${PLAIN.slice(9).replaceAll(',', '   ')}`,
    'blanks and decimal commas': PLAIN.replaceAll(',', '  ').replaceAll('.', ','),
    'other names, and y for z': PLAIN.replace('t,id,x,z', 'Time,Agent ID,pos_x,pos_y'),
    'units in the header': 'time (ms),id,x [cm],z_cm\n0,Zoë,0,0\n0,b,-150,200\n500,Zoë,100,-200\n',
    'a height that stays the same': 't,id,x,y,z\n0,Zoë,0,0,1\n0,b,-1.5,2,1\n0.5,Zoë,1,-2,1\n',
    'a row of units': 't,id,x,z\n[ms],,[cm],[cm]\n0,Zoë,0,0\n0,b,-150,200\n500,Zoë,100,-200\n',
    'a row of units among blanks': 't id x z\n# ms cm cm\n0 Zoë 0 0\n0 b -150 200\n500 Zoë 100 -200\n',
    'places that are missing': `${PLAIN}0.2,Zoë,?,?\n0.3,,,\n9,b,NA,NA\n`,
    'times of a clock': PLAIN.replaceAll('\n0', '\n0:00:00'),
    "SUMO's table":
      'timestep_time;vehicle_angle;vehicle_id;vehicle_speed;vehicle_x;vehicle_y;vehicle_z\n0.00;90;Zoë;2;0;0;1\n0.00;90;b;3;-1.5;2;2\n0.25;;;;;;\n0.50;90;Zoë;2;1;-2;3\n',
    "SUMO's XML": `<?xml version="1.0"?>\n<!-- <vehicle id="c" x="1" y="1"/> -->\n<fcd-export>
      <timestep time="0.00"><vehicle id="Zo&#235;" x="0" y="0" z="4"/><vehicle y='2'\n x='-1.5' id='b'/></timestep>
      <timestep time="0.25"/><timestep time="00:00:00.50"><vehicle id="Zoë" x="1" y="-2"/></timestep></fcd-export>`,
    'a note that begins with a quoted word': 't,id,x,z,note\n0,Zoë,0,0,"big" one\n0,b,-1.5,2,\n0.5,Zoë,1,-2,"c"\n',
    'quotes within quotes': PLAIN.replaceAll('\n', ',say "hi" twice\n').replace(/[^,\n]+/g, '"$&"'),
    'an accent as a character of its own': PLAIN.replace('ë', 'e\u0308'),
    'rows out of order': 't,id,x,z\n0.5,Zoë,1,-2\n0,Zoë,0,0\n0,b,-1.5,2\n',
    'other columns, order and case': 'Z,Note,ID,T,X\n0,"a, ""b""\nc",Zoë,0,0\n2,,b,0,-1.5\n-2e0,,Zoë,.5,+1\n'
  })
)('reads %s', (_, content) => expect(played(content)).toEqual(STEPS))

test('takes columns, a frame rate and a unit from its options', () => {
  const options = { columns: ['z', '-', 'id', 'frame', 'x'], frameRate: 10, unit: 0.5 }
  expect(played('0 9 Zoë 0 0\n4 9 b 0 -3\n-4 9 Zoë 5 2\n', options)).toEqual(STEPS)
})

test.each(['t,id,x,z', 'id,t,x,z', 'x,z,id,t', 'id,x,t,z'])('tells the columns %s without a header', header => {
  const rows = Array.from({ length: 200 }, (_, row) => {
    const [t, id] = [Math.floor(row / 5) * 0.4, row % 5]
    const values: Record<string, number> = { t, id, x: 9 * Math.sin(7 * id + t / 9), z: 9 * Math.cos(3 * id + t / 7) }
    return header.replace(/\w+/g, name => values[name].toFixed(name === 'id' ? 1 : 3))
  }).join('\n')
  expect(played(rows)).toEqual(played(`${header}\n${rows}`))
  expect(played(rows).at(-1)).toBe('15.6 4 exits')
})

test('follows the orders of an ns-2 file, and ends when the last is carried out', () => {
  const file = `# nodes: 2
    $node_(0) set X_ 0.0
    $node_(0) set Y_ 0.0
    $node_(0) set Z_ 0.0
    $node_(1) set X_ 5
    $node_(1) set Y_ 5
    $god_ set-dist 0 1 1
    $ns_ at 1.0 "$node_(0) setdest 30 40 5"
    $ns_ at 3.0 "$node_(0) setdest 6 9 1"
    $ns_ at 2.0 "$node_(1) set X_ 7"
    $ns_ at 2.0 "$node_(1) set Y_ 8"
    $ns_ at 6.0 "$node_(1) setdest 7 0 4"`
  expect(played(file)).toEqual([
    '0 0 at 0,0 going 0,0',
    '0 1 at 5,5 going 0,0',
    '1 0 at 0,0 going 3,4',
    '2 1 at 5,5 going 0,0',
    '2 1 at 7,8 going 0,0',
    '3 0 at 6,8 going 0,1',
    '4 0 at 6,9 going 0,0',
    '6 1 at 7,8 going 0,-4',
    '8 0 at 6,9 going 0,0',
    '8 0 exits',
    '8 1 at 7,0 going 0,0',
    '8 1 exits'
  ])
})

test('reads every command on a line of an ns-2 file, up to a comment', () => {
  const [start, orders] = [
    ['$node_(0) set X_ 1', '$node_(0) set Y_ 2'],
    ['$ns_ at 1 "$node_(0) setdest 5 2 1"', '$ns_ at 9 "$node_(0) set X_ 7"', '$ns_ at 9 "$node_(0) set Y_ 8"']
  ]
  const steps = played([...start, ...orders].join('\n'))
  expect(steps.at(-2)).toBe('9 0 at 7,8 going 0,0')
  expect(played(`${start.join('; ')} ;# or; $node_(0) set X_ 3\n${orders.join('; ')}`)).toEqual(steps)
  expect(played([...start, orders[0], '$ns_ at 9 {$node_(0) set X_ 7; $node_(0) set Y_ 8}'].join('\n'))).toEqual(steps)
})

test.each([
  ['2023-12-31 23:59:59.5', '2024-01-01 00:00:00'],
  ['2023-12-31T23:59:59.500000Z', '2024-01-01T05:30:00+05:30'],
  ['2023-12-31 22:59:59.5-01', '2024-01-01 00:00:00 UTC']
])('reads the times %s and %s', (first, second) => {
  expect(played(`datetime,id,x,z\n${first},a,0,0\n${second},a,1,0`).slice(0, 2)).toEqual([
    '1704067199.5 a at 0,0 going 2,0',
    '1704067200 a at 1,0 going 0,0'
  ])
})

test('a cell may run over several lines anywhere in a long table', () => {
  const rows = Array.from({ length: 700 }, (_, t) => `${t},a,${t},0,"one\n9,b,9,9,two\nthree"\n`).join('')
  const steps = played(`t,id,x,z,note\n${rows}`)
  expect([steps.length, steps.at(-1)]).toEqual([701, '699 a exits'])
  expect(() => played(`t,id,x,z,note\n${rows}700,a,0`)).toThrow('line 2102: z is missing')
})

test("SUMO's persons are agents beside its vehicles, even with the same ids", () => {
  const xml = '<fcd-export><timestep time="1"><vehicle id="0" x="1" y="2"/><person id="0" x="3" y="4"/></timestep>'
  const steps = ['1 0 at 1,2 going 0,0', '1 0 exits', '1 person 0 at 3,4 going 0,0', '1 person 0 exits']
  expect(played(`${xml}</fcd-export>`)).toEqual(steps)
  expect(() => played(xml)).toThrow('cut short')
  const header = 'timestep_time;vehicle_id;vehicle_x;vehicle_y;person_id;person_x;person_y'
  expect(played(`${header}\n1;0;1;2;;;\n1;;;;0;3;4\n`)).toEqual(steps)
})

test("SUMO's longitudes and latitudes become metres", () => {
  const steps = played(`<!-- <fcd-output.geo value="true"/> --><fcd-export><timestep time="0">
    <vehicle id="a" x="10" y="45"/><vehicle id="b" x="10.01" y="45"/><vehicle id="c" x="10" y="45.01"/>
    </timestep></fcd-export>`)
  expect(steps[2]).toMatch(/ b at 788\.4\d*,0 /)
  expect(steps[4]).toMatch(/ c at 0,1111\.3/)
})

test('a table without a header is read even if most of its places are missing', () => {
  const rows = Array.from({ length: 100 }, (_, row) => {
    const [frame, id] = [10 * Math.floor(row / 5), row % 5]
    return `${frame} ${id} ${frame < 80 ? `${7.5 * id + frame / 100} ${3.25 * id - frame / 200}` : '? ?'}\n`
  })
  const options = { frameRate: 25 }
  expect(played(rows.join(''), options)).toEqual(played(`frame id x z\n${rows.slice(0, 40).join('')}`, options))
})

test('a row of units holds under names that mean nothing here', () => {
  const file = 'when,who,east,north\nms,,cm,cm\n0,Zoë,0,0\n0,b,-150,200\n500,Zoë,100,-200\n'
  expect(played(file, { columns: ['t', 'id', 'x', 'z'] })).toEqual(STEPS)
})

test("reads BonnMotion's waypoints, flat or with heights, zipped or not", () => {
  const flat = played(gzipSync('0.0 1 2 2.0 5 2\n0.0 7 7\n'), {}, 'town.movements.gz')
  expect(flat.slice(0, 2)).toEqual(['0 0 at 1,2 going 2,0', '0 1 at 7,7 going 0,0'])
  expect(flat.at(-1)).toBe('2 1 exits')
  expect(played('#3D\n0.0 1 2 9 2.0 5 2 9\n0.0 7 7 9\n', { format: 'bonnmotion' })).toEqual(flat)
  expect(() => played('0 1 2 9 2 5 2 9', { format: 'bonnmotion' })).toThrow('line 1: 8 numbers')
  expect(() => played('0 1 2', {}, 'town.movements.gz')).toThrow(InputError)
})

test('keeps the times of a file that starts far from zero, and takes two rows at one time for a jump', () => {
  expect(played('t,id,x,z\n1700000000.25,a,0,0\n1700000000.25,a,9,9\n1700000001.25,a,10,9').slice(0, 2)).toEqual([
    '1700000000.25 a at 0,0 going 0,0',
    '1700000000.25 a at 9,9 going 1,0'
  ])
})

test('counts lines and keeps characters whole across the chunks of a long file', () => {
  const rows = Array.from({ length: 70_000 }, (_, i) => `${String(i).padStart(5, '0')},é€,0,0\r\n`).join('')
  expect(played(`t,id,x,z\r\n${rows}`).filter(step => step.endsWith('exits'))).toEqual(['69999 é€ exits'])
  expect(() => played(`t,id,x,z\r\n${rows}70000,a,0`)).toThrow('line 70002: z is missing')
})

test.each([
  ['', 'has no header'],
  ['t,id,x,z\n', 'has no rows'],
  ['t,id,x,w\n0,a,0,0', 'line 1: no column z'],
  ['t,id,x,z,x\n', 'line 1: two columns could be x'],
  ['when,who,east,north\n0,1,0,0', 'line 1: no column t: name the columns from the left, as in --columns'],
  ['when,angle,id,x,y\n0,9,1,0,0', '--columns -,-,id,x,y, with t in place'],
  ['t,id,x,z\ns,,px,px\n0,a,0,0', '"x" is in an unknown unit'],
  ['t,id,x,z\n0,a,?,0', 'line 2: x is "?"'],
  ['<?xml version="1.0"?>\n<routes/>', 'line 2: "routes" is not floating-car data'],
  ['frame,id,x,z\n0,a,0,0', 'add --frame-rate'],
  ['t,id,x (px),z (px)\n0,a,0,0', '"x (px)" is in an unknown unit: give it with --unit'],
  ['t,id,x,y,z\n0,a,0,0,0\n1,a,1,1,1', '--columns t,id,x,-,z if y is up, or --columns t,id,x,z,- if z is'],
  ['t id x z\n0 a 0 0\n1 a 0', 'line 3: 3 cells'],
  [',a,0.5,0\n0.5,a,1,0.5\n1,a,3,2\n1.5,a,3.2,7\n2,a,9,7.1', 'line 1: t is missing'],
  ['0,1,0,0\n1,1,1,1\n2,1,2,2', 'there is no header'],
  ['$node_(0) set X_ 1\n$ns_ at 1 "$node_(0) setdest 1 2 3"', 'line 1: node 0 has no place to start from'],
  ['$node_(0) set X_ 1\n$ns_ at 1 "$node_(0) setdest 1 2"', 'line 2: "$ns_ at 1'],
  ['t,id,x,z\n\n0,a,NaN,0', 'line 3: x is "NaN"'],
  ['t,id,x,z\n0,a,0x10,0', 'line 2: x is "0x10"'],
  ['t,id,x,z\n0,a,,0', 'line 2: x is missing'],
  ['t,id,x,z\n0,a,1,5,2,5', 'line 2: 6 cells'],
  ['t,id,x,z\n0,a,"1,234",0', 'line 2: x is "1,234"'],
  ['t;id;x;z\n0;a;0,5;1.234', 'line 2: z is "1.234", but earlier numbers have ","'],
  ['t,id,x,z\n0,a,1e9,0', 'line 2: the place 1000000000, 0 is beyond the limit'],
  ['t,id,x,z\n0,a,0,0\n100000,a,0,0', 'line 3: a trace spans at most'],
  ['t,id,x,z\n0,"a,0,0\n1,a,0,0', 'line 2: a quote is never closed'],
  ['t,id,x,z,note\n0,a,0,0,"open\n1,a,0,0,\n2,a,0,0,"c"', 'line 2: 13 cells'],
  ['t,id,x,z\n2024-13-01 10:00:00,a,0,0', 'line 2: t is "2024-13-01 10:00:00"'],
  ['PK\x03\x04\0\0', 'is not a text file']
])('refuses %j', (content, message) => {
  expect(() => played(content)).toThrow(InputError)
  expect(() => played(content)).toThrow(message)
})

/** Each row is a clock time and an id. Returns the same in the order of play, with hours past 24 on the next day. */
function clockOrder(rows: string): string {
  const lines = rows.split(', ').map(row => `${row.replace(' ', ':00,')},0,0`)
  return played(['t,id,x,z', ...lines].join('\n'))
    .filter(step => !step.endsWith('exits'))
    .map(step => step.split(' '))
    .map(([t, id]) => `${Math.floor(+t / 3600)}:${String((+t / 60) % 60).padStart(2, '0')} ${id}`)
    .join(', ')
}

test.each([
  ['in order of time', '23:58 a, 23:59 b, 0:00 a, 0:01 b', '23:58 a, 23:59 b, 24:00 a, 24:01 b'],
  ['agent by agent', '0:01 b, 0:02 b, 23:58 a, 0:00 a', '23:58 a, 24:00 a, 24:01 b, 24:02 b'],
  ['sorted as text', '0:00 a, 0:01 a, 23:58 a, 23:59 a', '23:58 a, 23:59 a, 24:00 a, 24:01 a'],
  ['shuffled', '0:01 a, 23:59 a, 0:02 a', '23:59 a, 24:01 a, 24:02 a'],
  ['with no agent on both sides', '23:58 a, 0:01 b', '23:58 a, 24:01 b'],
  ['with a long pause before it', '10:00 a, 23:30 a, 0:10 a', '10:00 a, 23:30 a, 24:10 a'],
  ['through a long night', '18:00 a, 23:00 a, 3:00 a, 8:00 a', '18:00 a, 23:00 a, 27:00 a, 32:00 a']
])('clock times pass midnight: %s', (_, rows, order) => {
  expect(clockOrder(rows)).toBe(order)
})

test.each([
  ['agent by agent', '8:00 a, 22:00 a, 8:30 b, 21:00 b', '8:00 a, 8:30 b, 21:00 b, 22:00 a'],
  ['shuffled', '22:00 a, 9:00 a, 8:00 a', '8:00 a, 9:00 a, 22:00 a'],
  ['with few rows', '0:00 a, 13:00 a', '0:00 a, 13:00 a'],
  ['from midnight to midnight', '0:00 a, 8:00 a, 16:00 a, 23:59 a', '0:00 a, 8:00 a, 16:00 a, 23:59 a']
])('clock times keep to one day: %s', (_, rows, order) => {
  expect(clockOrder(rows)).toBe(order)
})

test('clock times that pass midnight and fill a day are refused, and times in seconds never pass it', () => {
  expect(() => clockOrder('12:00 a, 23:59 a, 0:00 a, 11:59 a')).toThrow('they need dates')
  expect(() => clockOrder('12:00 a, 23:59 a, 0:00 a, 12:30 a')).toThrow('they need dates')
  expect(played('t,id,x,z\n86399,a,0,0\n1,a,0,0')[0]).toMatch(/^1 a/)
})
