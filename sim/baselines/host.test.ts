import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '../../test/processes.js'
import {
  formatSummary,
  InputError,
  loadProtocol,
  runMovement,
  runOnThreads,
  wander,
  type RunOptions
} from '../index.js'
import type { Agent, Host, Message, Protocol } from './protocol.js'

const walk = (peers: number, durationSeconds: number) =>
  wander({ peers, durationSeconds, speed: 3, size: 100, seed: 1 })

/** Two peers. The second begins with `script`, and the first is 0. */
function run(script: (host: Host) => void, agent: Partial<Agent> = {}, options: RunOptions = {}, more = {}) {
  const protocol: Protocol = {
    ...more,
    createPeer: host => ({
      join(contact) {
        host.placed(0)
        if (contact !== undefined) script(host)
      },
      receive() {},
      look: () => [],
      ...agent
    })
  }
  return runMovement(walk(2, 20), { protocol, ...options })
}

function delivered(script: (host: Host) => void): Message[] {
  const messages: Message[] = []
  run(script, { receive: (_, message) => messages.push(message) })
  return messages
}

const STATE = { id: 0, at: 0, x: 1, z: 2, vx: 0, vz: 0 }

test('all that fits a message arrives as it was sent', () => {
  const odd = [{ at: -100_000 }, { at: 500_000 }, { x: 400 }, { z: -1_000_000.25 }, { vx: 10.01, vz: -900 }, {}]
  const message = {
    type: 31,
    states: odd.map(fields => ({ ...STATE, ...fields })),
    peers: [1, 0],
    numbers: [0, -1, 63, 64, -(2 ** 31), 2 ** 31, 2 ** 32 - 1],
    payloadBytes: 5
  }
  expect(delivered(host => [1, 2].map(() => host.send(0, message)))).toEqual([message, message])
})

test('a message is sent as it is at the call', () => {
  const messages = delivered(host => {
    const [numbers, state] = [[0], { ...STATE }]
    for (; numbers[0] < 2; numbers[0]++, state.x++) host.send(0, { type: 0, numbers, states: [state] })
  })
  expect(messages.map(({ numbers, states }) => [numbers![0], states![0].x])).toEqual([
    [0, 1],
    [1, 2]
  ])
})

test.each<[unknown, string]>([
  [{ type: 0, numbers: [1.5, 2 ** 33] }, 'numbers[0] must be a whole number of 32 bits, not 1.5'],
  [{ type: 0, numbers: [1, 2 ** 32] }, 'numbers[1] must be a whole number of 32 bits, not 4294967296'],
  [{ type: 0, numbers: ['1'] }, "not '1'"],
  [{ type: 0, numbers: 1 }, 'numbers must be an array, not 1'],
  [{ type: 32 }, 'type must be a whole number from 0 to 31, not 32'],
  [{ type: 0, peers: [2] }, "peers[0] must be someone's address, not 2"],
  [{ type: 0, states: new Map().values() }, 'states must be an array'],
  [{ type: 0, states: [undefined] }, 'states[0] must be a state, not undefined'],
  [{ type: 0, states: [{ ...STATE, id: -1 }] }, 'states[0].id'],
  [{ type: 0, states: [{ ...STATE, at: undefined }] }, 'states[0].at'],
  [{ type: 0, states: [{ ...STATE, vz: NaN }] }, 'states[0].vz must be a number within ±20000000, not NaN'],
  [{ type: 0, payloadBytes: 2 ** 20 + 1 }, 'payloadBytes must be a whole number from 0 to 1048576'],
  [{ type: 0, text: 'hello' }, "no field 'text'"],
  ['hello', "a message is an object, not 'hello'"]
])('what does not fit a message is refused: %#', (message, cause) => {
  expect(() => run(host => host.send(0, message as Message))).toThrow(cause)
  expect(() => run(host => host.multicast(0, message as Message))).toThrow(InputError)
})

test('a payload takes its bytes, and a frame has a limit', () => {
  const bytesFor = (payloadBytes: number, count = 1): number => {
    const summary = run(host => Array.from({ length: count }, () => host.send(0, { type: 0, payloadBytes })))
    return summary.bytesByKind.type0 * summary.peerSeconds
  }
  expect(bytesFor(9000) - bytesFor(1000)).toBeCloseTo(8000, 0)
  expect(() => bytesFor(2 ** 20, 16)).toThrow('the most is 16777216')
})

test('a timer rings on time, unless it is cancelled or its peer has gone, and waits for a thaw', () => {
  const rung: number[] = []
  const script = (host: Host): void => {
    const start = host.now
    for (const delayMs of [0, 7, 6000, 15_000])
      host.after(delayMs, () => rung.push(host.now > 7000 ? host.now : host.now - start))
    host.after(5, () => rung.push(-1))()
  }
  run(script, {}, { freeze: { from: 5, to: 12, share: 1 }, crash: { at: 14, share: 1 } })
  expect(rung).toEqual([1, 7, 12_000])
  expect(() => run(host => host.after(NaN, () => {}))).toThrow('after takes milliseconds')
})

test('what a timer sends goes out at once', () => {
  let [sender, sentAt, tookMs] = [undefined as Host | undefined, 0, 0]
  const script = (host: Host): void => {
    ;(sender = host).send(0, { type: 0 })
    host.after(3033, () => host.send(0, { type: 1, numbers: [(sentAt = host.now)] }))
  }
  run(script, { receive: () => (tookMs = sender!.now - sentAt) }, { settings: { latencyMs: [50, 50] } })
  expect(tookMs).toBe(50)
})

test('a protocol hears why a link was lost', () => {
  const lossesOf = (options: RunOptions, hangUpMs = Infinity): string[] => {
    const losses: string[] = []
    const script = (host: Host): void => {
      host.send(0, { type: 0 })
      host.after(hangUpMs, () => host.hangUp(0))
    }
    run(script, { linkLost: (to, cause) => losses.push(`${to} ${cause}`) }, options)
    return losses.sort()
  }
  expect(lossesOf({})).toEqual([])
  expect(lossesOf({}, 2000)).toEqual(['1 closed'])
  expect(lossesOf({ freeze: { from: 8, to: 15, share: 1 } })).toEqual(['0 silent', '1 silent'])
  expect(lossesOf({ settings: { dialRtts: 100 } })).toEqual(['0 unreachable'])
})

test("a protocol's metrics cover the measured time, and reach the summary", () => {
  const metrics = { beats: 'rate', total: 'sum', usual: 'mean', most: 'max', never: 'mean' }
  const script = (host: Host): void => {
    for (const [at, value] of [
      [9000, 100],
      [11_000, -1],
      [12_000, -4]
    ])
      for (const name of ['beats', 'total', 'usual', 'most']) host.after(at - host.now, () => host.record(name, value))
  }
  const summary = run(script, {}, { measureFrom: 10 }, { metrics })
  expect(summary.protocolMetrics).toEqual({ beats: -0.25, total: -5, usual: -2.5, most: -1, never: null })
  expect(formatSummary(summary)).toContain('beats -0.25, total -5, usual -2.5, most -1')
  expect(() => run(host => host.record('other'), {}, {}, { metrics })).toThrow("'other' is not among")
  expect(() => run(host => host.record('most', NaN), {}, {}, { metrics })).toThrow('finite')
  for (const bad of [['a'], { 'a,b': 'sum' }, { a: 'median' }])
    expect(() => run(() => {}, {}, {}, { metrics: bad })).toThrow(InputError)
})

async function moduleOf(source: string): Promise<Protocol | undefined> {
  const file = join(scratchFolder(), 'own.mjs')
  writeFileSync(file, source)
  return loadProtocol(file)
}

test('timers and metrics give the same on any number of threads, even where sums round', async () => {
  const protocol = await moduleOf(`export default { metrics: { wild: 'sum' }, createPeer: host => ({
    join() {
      host.placed(0)
      host.after(1000 * host.random(), () => host.record('wild', [1e17, 1, -1e17, 3][host.address % 4]))
    }, receive() {}, look: () => [] }) }`)
  const [one, two] = await Promise.all([1, 2].map(threads => runOnThreads(walk(12, 9), { protocol }, threads)))
  expect(one.protocolMetrics).toEqual({ wild: 3 })
  expect(two).toEqual(one)
})

test("a refusal names the protocol's line", async () => {
  const protocol = await moduleOf(`export default { createPeer: host => ({ receive() {}, look: () => [],
    join: () => host.multicast(0, { type: 0, numbers: [1.5] }) }) }`)
  expect(() => runMovement(walk(2, 2), { protocol })).toThrow(/^own\.mjs:2: a message's numbers\[0\]/)
})
