// Runs the built command.
import { spawnSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { afterAll, expect, test } from 'vitest'

const CLI = fileURLToPath(new URL('../../dist/node/vorld.js', import.meta.url))
const folder = mkdtempSync(join(tmpdir(), 'vorld-sim-'))
afterAll(() => rmSync(folder, { recursive: true }))
writeFileSync(join(folder, 'walk.csv'), 't,id,x,z\n-2,ada,0,0\n-2,bo,10,0\n-2,cy,0,9\n4,cy,0,9\n8,ada,0,0\n8,bo,20,0\n')
writeFileSync(join(folder, 'rtt.csv'), '200,200\n200,200\n')

function vorld(line: string) {
  return spawnSync(process.execPath, [CLI, ...line.split(' ')], { cwd: folder, encoding: 'utf8' })
}

test.each([
  ['leave', ['bo']],
  ['crash', ['bo', 'cy']]
])('a trace is played on its own time axis, and its agents %s', (exit, seenAfterwards) => {
  const { stdout, stderr } = vorld(`sim --trace walk.csv --exit ${exit} --measure-from -1 --views v --watch ada --json`)
  expect(stderr).toBe('')
  expect(JSON.parse(stdout)).toMatchObject({ peers: 3, from: -1, to: 8, peerSeconds: 23, joins: { count: 2 } })
  const lines = readFileSync(join(folder, 'v'), 'utf8').trim().split('\n')
  const views: Array<{ t: number; sees: Array<[string, number, number]> }> = lines.map(line => JSON.parse(line))
  expect(views.map(({ t }) => t)).toEqual([-2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 8])
  expect(views[7].sees.map(([id]) => id).sort()).toEqual(seenAfterwards)
  expect(views[10].sees).toContainEqual(['bo', expect.closeTo(20, 0), expect.closeTo(0, 0)])
})

test('one seed prints the same bytes in two processes', () => {
  const print = (seed: number): string => vorld(`sim --peers 15 --duration 6 --loss 0.1 --seed ${seed} --json`).stdout
  const first = print(3)
  expect(print(3)).toBe(first)
  expect(JSON.parse(print(4)).drift).not.toEqual(JSON.parse(first).drift)
})

test('a matrix of round trips and the last miles make the delay', () => {
  const joinSeconds = (flags: string): number =>
    JSON.parse(vorld(`sim --trace walk.csv --json ${flags}`).stdout).joins.seconds.mean
  expect(joinSeconds('--latency rtt.csv --access delay=25')).toBe(joinSeconds('--latency 150'))
})

test.each([
  ['sim --trace missing.csv', 'no such file'],
  ['sim --trace walk.csv --peers 5', '--peers'],
  ['sim --trace walk.csv --views ./walk.csv', 'it is the trace'],
  ['sim --latency 80:20', 'lower number comes first'],
  ['sim --latency walk.csv', 'walk.csv, line'],
  ['sim --latency rtt.csv --views rtt.csv', 'it is the file of latencies'],
  ['sim --access up=5', 'Its up must be a number from 100'],
  ['sim --watch 1', '--watch needs --views'],
  ['storm --peers 0:5', '--peers']
])('%s is a usage error', (line, cause) => {
  const { status, stdout, stderr } = vorld(line)
  expect([status, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringContaining(cause)]])
})

test('storms that get no time to settle fail in the order of their seeds, and each replays', () => {
  const { status, stdout } = vorld('storm --runs 4 --seed 11 --peers 12 --duration 1 --settle 0 --json')
  const failures: Array<{ seed: number; replay: string; violations: string[] }> = JSON.parse(stdout).failures
  expect(status).toBe(1)
  expect(failures.length).toBeGreaterThan(1)
  expect(failures).toEqual(failures.toSorted((a, b) => a.seed - b.seed))
  const replayed = vorld(`${failures[1].replay.replace('vorld ', '')} --json`)
  expect(JSON.parse(replayed.stdout).failures[0].violations).toEqual(failures[1].violations)
})
