import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { InputError } from '../../kernel/errors.js'
import { CITIES } from './cities.js'
import type { LatencyUnit } from './options.js'
import { readPlaces } from './places.js'

const folder = mkdtempSync(join(tmpdir(), 'vorld-places-'))
afterAll(() => rmSync(folder, { recursive: true }))

/** A slash stands for a line's end. */
function read(text: string, unit?: LatencyUnit) {
  const [path, warnings] = [join(folder, 'rtt.csv'), new Array<string>()]
  writeFileSync(path, text.replaceAll(' / ', '\n'))
  const { weights, oneWayMs } = readPlaces(path, unit, warning => warnings.push(warning))
  return { weights, roundTrips: Array.from(oneWayMs, ms => Math.round(20 * ms) / 10), warnings: warnings.join('\n') }
}

const THREE = [10, 40, 100.5, 40, 10, 80, 100.5, 80, 10]

test.each([
  ['bare', '0,40,100.5 / 40,0,80 / 100.5,80,0'],
  ['named', ',a,b,c / a,0,40,100.5 / b,40,0,80 / c,100.5,80,0'],
  ['named above', 'a,b,c / 0,40,100.5 / 40,0,80 / 100.5,80,0'],
  ['named to the left', 'a,0,40,100.5 / b,40,0,80 / c,100.5,80,0'],
  ['with no corner', 'a b c / a 0 40 100.5 / b 40 0 80 / c 100.5 80 0'],
  ['with its columns in another order', 'from,C,a,b / a,100.5,0,40 / b,80,40,0 / c,0,100.5,80'],
  ['numbered', ',0,1,2 / 0,0,40,100.5 / 1,40,0,80 / 2,100.5,80,0'],
  ['numbered above', '0,1,2 / 0,40,100.5 / 40,0,80 / 100.5,80,0'],
  ['named by numbers', 'id,7,30,9 / 7,0,40,100.5 / 30,40,0,80 / 9,100.5,80,0'],
  ['with a blank diagonal', ',40,100.5 / 40,,80 / 100.5,80,'],
  ['with a diagonal of NaN', 'NaN,40,100.5 / 40,NaN,80 / 100.5,80,NaN'],
  ['with dashes and units', 'ms,a,b,c / a,-,40 ms,100.5ms / b,40ms,-,80ms / c,100.5ms,80ms,-'],
  [
    'from a spreadsheet',
    '\uFEFFRound trips, 2024;;;\r\n;;;\r\n;a;b;c;\r\na;0;40;100,5;\r\nb;40;0;80;\r\nc;100,5;80;0;\r\nSource: us'
  ],
  ['under a title, with tabs', 'Round trips of 3 hosts / 0\t40\t100.5 / 40\t0\t80 / 100.5\t80\t0'],
  ['under a title with commas', 'Round trips, in ms, measured in May / 0,40,100.5 / 40,0,80 / 100.5,80,0'],
  ['under its size', '# a note / 3 / 0 40 100.5 / 40 0 80 / 100.5 80 0'],
  ['some columns in', ',,,a,b,c / ,,a,0,40,100.5 / ,,b,40,0,80 / ,,c,100.5,80,0'],
  ['a lower triangle', '0 / 40,0 / 100.5,80,0'],
  ['a named lower triangle', ',a,b,c / a / b,40 / c,100.5,80'],
  ['an upper triangle', '0,40,100.5 / 0,80 / 0'],
  ['an upper triangle with blanks', '0,40,100.5 / ,0,80 / ,,0'],
  ['a triangle with zeros', '0,40,100.5 / 0,0,80 / 0,0,0'],
  ['pairs', 'a,b,40 / a,c,100.5 / B,c,80 / b,a,40 / a,b,45'],
  ['numbered pairs', '1 2 40 / 1 3 100.5 / 2 3 80'],
  ['pairs among other columns', 'day,src,dst,rtt_us / x,a,b,40000 / x,a,c,100500 / x,b,c,80000'],
  ['pairs after their jitter', 'src,dst,jitter_ms,rtt_ms / a,b,3,40 / a,c,4,100.5 / b,c,5,80'],
  ['pairs after their loss', 'src,dst,avg_loss,avg / a,b,3,40 / a,c,4,100.5 / b,c,5,80'],
  ['pairs after an id', 'ping_id,src,dst,ping / 1,a,b,40 / 2,a,c,100.5 / 3,b,c,80'],
  ['pairs after a weaker word', 'src,dst,queue_delay,rttNs / a,b,3,40e6 / a,c,4,100.5e6 / b,c,5,80e6'],
  ['pairs with coordinates', 'src,dst,rtt,lat,lon / a,b,40,1,2 / a,c,100.5,1,2 / b,c,80,3,4'],
  ['pairs one way', 'from,to,one_way_delay_ms / a,b,20 / a,c,50.25 / b,c,40'],
  ['pairs whose head outranks the title', 'One way, in seconds / from,to,rtt_ms / a,b,40 / a,c,100.5 / b,c,80'],
  ['under words that are no units', "King's RTT in US, every 10 seconds / us,b,c / 0,40,100.5 / 40,0,80 / 100.5,80,0"]
])('reads three places, with no warning: %s', (_, text) => {
  expect(read(text)).toEqual({ weights: [1, 1, 1], roundTrips: THREE, warnings: '' })
})

test.each([
  ['0 40000 100500 / 40000 0 -1 / 100500 80000 0', 'in microseconds'],
  ['1\t1\t0 / 1\t2\t40000 / 1\t3\t100500 / 2\t1\t40000 / 2\t3\t80000', 'in microseconds'],
  ['topology E2EGraph 3 / failure_model None /  / node 1 / node 2 / node 3 / 1,2 20 / 1,3 50.25 / 2,3 40', 'one way'],
  ['src_country,src_city,dst_country,dst_city,rtt / x,a,x,b,40 / x,a,y,c,100.5 / x,b,y,c,80', '"src_city" is read as'],
  [
    'src,dst,rtt_min,rtt_avg / a,b,1,40 / a,c,1,100.5 / b,c,1,80',
    '"rtt_avg" is read as the latency, and not "rtt_min"'
  ],
  [
    'One-way delay (ms) / ,a,b,c / a,0,20,50.25 / b,20,0,40 / c,50.25,40,0',
    'line 1: its figures are read as "one way"'
  ],
  ['RTT in seconds / 0,0.04,0.1005 / 0.04,0,0.08 / 0.1005,0.08,0', 'read as "s"'],
  ['# Unit: seconds / a,b,0.04 / a,c,0.1005 / b,c,0.08', 'read as "s"'],
  ['rtt_us,a,b,c / a,0,40000,100500 / b,40000,0,80000 / c,100500,80000,0', 'read as "us"'],
  ['10 / 40,10 / 100.5,80,10', 'a triangle of 3 places with its diagonal'],
  ['0,30,100.5 / 50,0,80 / 100.5,80,0', '1 of 3 pairs differ by direction'],
  ['0,40,-1,100.5 / 40,0,-1,80 / -1,-1,0,-1 / 100.5,80,-1,0', '1 of 4 places have no round trip']
])('reads %j, and says how', (text, warning) => {
  expect(read(text)).toMatchObject({ roundTrips: THREE, warnings: expect.stringContaining(warning) })
})

test.each([
  '100 / 120,160 / 140,180,200',
  '100,, / 120,160, / 140,180,200',
  'b,100 / c,120,160 / d,140,180,200',
  '100 120 140 / 160 180 / 200',
  '100,120,140 / 0,160,180 / 0,0,200'
])('a triangle with no diagonal has one more place than rows: %j', text => {
  expect(read(text)).toMatchObject({
    roundTrips: [10, 100, 120, 140, 100, 10, 160, 180, 120, 160, 10, 200, 140, 180, 200, 10],
    warnings: expect.stringContaining('4 places with no diagonal')
  })
})

test.each([
  ['count', [3, 1], /^$/],
  ['Population2020', [3, 1], /^$/],
  ['pop_id', [1, 1], /^$/],
  ['visitors', [1, 1], /if "visitors" is their weight/]
])('a column %s gives the weights %j', (head, weights, warning) => {
  const warnings = expect.stringMatching(warning)
  expect(read(`name,lat,lon,${head} / a,0,0,3 / b,0,90,1`)).toMatchObject({ weights, warnings })
})

test('a weight whose point may part thousands is told', () => {
  expect(read('name;lat;lon;weight / a;0;0;1.200 / b;0;90;800').warnings).toContain(
    'line 2: the weight 1.200 is read as 1.2'
  )
})

test('a missing pair goes through a third place, a diagonal holds, and a unit is obeyed', () => {
  expect(read('4,40,,90 / 40,0,80,70 / ,80,0,20 / 90,70,20,0')).toMatchObject({
    roundTrips: [4, 40, 110, 90, 40, 10, 80, 70, 110, 80, 10, 20, 90, 70, 20, 10],
    warnings: expect.stringContaining('1 of 6 pairs are missing')
  })
  expect(read('0,0.04 / 0.04,0', 's')).toMatchObject({ roundTrips: [10, 40, 40, 10], warnings: '' })
  expect(read('0,0.04 / 0.04,0').warnings).toContain('if it has seconds')
  expect(read('60').roundTrips).toEqual([60])
})

test('9999 ms is a missing pair, and 9999 microseconds a round trip', () => {
  const table = '0,40,9999 / 40,0,80 / 9999,80,0'
  expect(read(table)).toMatchObject({
    roundTrips: [10, 40, 120, 40, 10, 80, 120, 80, 10],
    warnings: expect.stringContaining('1 of 3 pairs are missing')
  })
  expect(read(table, 'us').warnings).toBe('')
})

test('rows that are named unlike all columns are taken in order, with a warning', () => {
  expect(read(',London,Paris / LON,0,40 / PAR,40,0')).toMatchObject({
    roundTrips: [10, 40, 40, 10],
    warnings: expect.stringContaining('no row is named like a column')
  })
})

test.each([
  ['name,latitude,longitude,weight / a,0,0,3 / b,0,-90,1', [3, 1]],
  ['Our users / Lng;City;Country;Lat / 0,0;a;x;0 / 0;b;y;90,0° S', [1, 1]],
  ['a,45,10,3 / b,-45,10,1', [3, 1]]
])('a quarter of the globe takes 160 ms: %j', (text, weights) => {
  expect(read(text)).toMatchObject({ weights, roundTrips: [10, 160.1, 160.1, 10] })
})

test('the built-in cities are as far apart as the model says', () => {
  const { oneWayMs, weights } = readPlaces('cities')
  const [london, newYork] = ['London', 'New York'].map(name => Object.keys(CITIES).indexOf(name))
  expect(2 * oneWayMs[london * weights.length + newYork]).toBeCloseTo(10 + 0.015 * 5570, 0)
})

test.each([
  ['', 'has no round trips'],
  ['0,40,100 / 40,0 / 100,80,0', 'line 2: this row has 2 round trips, but the matrix has 3 places'],
  ['0,40 / 40,0,80 / 100,80,0', 'line 1: this row has 2 round trips'],
  ['0,40,100 / 40,0,80,7 / 100,80,0', 'line 2: this row has 4 round trips'],
  [',a,b,c / a,0,40,100 / b,40,0 / c,100,80,0', 'line 3: this row has 2 round trips, but the header names 3'],
  ['0,40,100 / 40,0,80', 'line 2: the matrix must be square, but has 2 rows and 3 columns'],
  ['0,40,100 / 40,0,80 / 100,80,0 / 50,60,70 / 55,65,75', 'must be square, but has 5 rows and 3 columns'],
  ['0,40,100 / 40,0,fast / 100,80,0', 'line 2: cell 3 is "fast"'],
  ['0,fast,100 / 40,0,80 / 100,80,0', 'line 1: cell 2 is "fast"'],
  ['#DIV/0!,40,100 / 40,0,80 / 100,80,0', 'line 1: cell 1 is "#DIV/0!"'],
  ['0,40 / -40,0', 'line 2: cell 1 is "-40", but a round trip cannot be negative'],
  ['0,40,9e9 / 40,0,80 / 100,80,0', 'line 1: the round trip from "row 1" to "row 3" is over 120 s'],
  [',70,30 / 70,0,40 / 30,40,0', 'line 1: its numbers could be round trips or the names of places'],
  [',a,b,c / b,0,40,100 / a,40,0,80 / d,100,80,0', 'line 4: no column is named "d"'],
  ['a,b,40 / c,d,50', 'line 1: there is no round trip between "a" and "c"'],
  ['src,dst,jitter_ms / a,b,3 / a,c,4 / b,c,5', 'line 1: "jitter_ms" is no latency'],
  ['40 / 100,80', 'line 2: this triangle could have a diagonal or none'],
  ['One-way delay or RTT / 0,40 / 40,0', 'line 1: both "one way" and "round trips" are stated'],
  ['RTT in seconds / rtt_us,a,b / a,0,40 / b,40,0', 'line 2: both "s" and "us" are stated'],
  [',a,b,Average / a,0,40,20 / b,40,0,20 / Average,20,20,20', 'line 4: "Average" is no place; remove this row'],
  [',a,b,Average / a,0,40,20 / b,40,0,20', 'line 1: "Average" is no place; remove this column'],
  ['a,b,40 / a,c,50 / Total,all,90', 'line 3: "Total" is no place'],
  ['0,0 / 0,0', 'has no round trip between two places'],
  ['name,lat,lon / a,0,0 / b,120,30', 'line 3: the latitude is "120"'],
  ['name,lat,lon,weight / a,0,0,1 / b,1,1', 'line 3: the weight is missing'],
  ['name,lat,lon,weight / a,0,0,0', 'no place with a weight above 0']
])('refuses %j', (text, cause) => {
  expect(() => read(text)).toThrow(InputError)
  expect(() => read(text)).toThrow(cause)
})

test('a list of pairs may be longer than the head that tells its format', () => {
  const ids = Array.from({ length: 30 }, (_, id) => id)
  const { roundTrips } = read(ids.flatMap(a => ids.map(b => `${a}\t${b}\t${a + b + 1}`)).join('\n'))
  expect(roundTrips).toEqual(ids.flatMap(a => ids.map(b => a + b + 1)))
})
