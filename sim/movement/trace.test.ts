import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { InputError } from '../errors.js'
import { readTrace } from './trace.js'

const folder = mkdtempSync(join(tmpdir(), 'vorld-trace-'))
afterAll(() => rmSync(folder, { recursive: true }))

function played(content: string | Uint8Array): string[] {
  const path = join(folder, 'trace.csv')
  writeFileSync(path, content)
  const trace = readTrace(path)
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
    'other columns, order and case': 'Z,Note,ID,T,X\n0,"a, ""b""\nc",Zoë,0,0\n2,,b,0,-1.5\n-2e0,,Zoë,.5,+1\n'
  })
)('reads %s', (_, content) => expect(played(content)).toEqual(STEPS))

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
  ['t,id,x,y\n0,a,0,0', 'line 1: no column z'],
  ['t,id,x,z,x\n', 'line 1: two columns are named x'],
  ['t,id,x,z\n\n0,a,NaN,0', 'line 3: x is "NaN"'],
  ['t,id,x,z\n0,a,0x10,0', 'line 2: x is "0x10"'],
  ['t,id,x,z\n0,a,,0', 'line 2: x is missing'],
  ['t,id,x,z\n0,a,1,5,2,5', 'line 2: 6 cells'],
  ['t,id,x,z\n0,a,"1,234",0', 'line 2: x is "1,234"'],
  ['t;id;x;z\n0;a;0,5;1.234', 'line 2: z is "1.234", but earlier numbers have ","'],
  ['t,id,x,z\n0,a,1e9,0', 'line 2: x is "1e9", beyond the limit'],
  ['t,id,x,z\n2,a,0,0\n1,b,0,0', 'line 3: t goes back from 2 to 1'],
  ['t,id,x,z\n0,a,0,0\n100000,a,0,0', 'line 3: a trace spans at most'],
  ['t,id,x,z\n0,"a,0,0\n1,a,0,0', 'line 2: a quote is never closed'],
  ['PK\x03\x04\0\0', 'is not a text file']
])('refuses %j', (content, message) => {
  expect(() => played(content)).toThrow(InputError)
  expect(() => played(content)).toThrow(message)
})
