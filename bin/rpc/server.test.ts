import { once } from 'node:events'
import { PassThrough, Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { setImmediate } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { serve } from './server.js'

async function answerTo(line: string): Promise<string> {
  const output = new PassThrough()
  const methods = new Map([['echo', (params: unknown) => params]])
  await serve(methods, { input: Readable.from([Buffer.from(line)]), output, warn: () => {} })
  return (await text(output.end())).trim()
}

test.each(['7', '9007199254740993', '-18446744073709551615', '0.10000000000000000001', '1e999', '"9"', 'null'])(
  'the id %s comes back as it was sent',
  async id => {
    const request = `{"jsonrpc":"2.0","method":"echo","params":{"id":1.50},"id":${id}}`
    const answer = `{"jsonrpc":"2.0","id":${id},"result":{"id":1.5}}`
    expect(await answerTo(request)).toBe(answer)
    expect(await answerTo(`[${request},${request}]`)).toBe(`[${answer},${answer}]`)
    expect(await answerTo(`{"id":${id}}`)).toContain(`"id":${id},"error"`)
  }
)

test.each(['"hi"', '5', 'true'])('params of %s make an invalid request', async params => {
  const answer = await answerTo(`{"jsonrpc":"2.0","id":1,"method":"echo","params":${params}}`)
  expect(JSON.parse(answer)).toMatchObject({ id: 1, error: { code: -32600 } })
})

test('input waits while 1,024 calls are open or nobody reads, and every call is then answered', async () => {
  const opening = new EventTarget()
  const gate = once(opening, 'open')
  const output = new PassThrough()
  let started = 0
  const methods = new Map([['wait', () => (++started > 2000 ? 'x'.repeat(100) : gate)]])
  const ids = Array.from({ length: 9000 }, (_, id) => id)
  const input = Readable.from(ids.map(id => Buffer.from(`{"jsonrpc":"2.0","id":${id},"method":"wait"}\n`)))
  const served = serve(methods, { input, output, warn: () => {} }).then(() => output.end())
  await setImmediate()
  expect(started).toBe(1024)
  opening.dispatchEvent(new Event('open'))
  await setImmediate()
  expect(started).toBeLessThan(4000)
  const [answers] = await Promise.all([text(output), served])
  const answered = answers
    .trim()
    .split('\n')
    .map(line => (JSON.parse(line) as { id: number }).id)
  expect(answered.sort((a, b) => a - b)).toEqual(ids)
})
