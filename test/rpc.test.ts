import { expect, test } from 'vitest'
import { startPeer } from './rpc-peer.js'

const near = (value: number): unknown => expect.closeTo(value, 1)

test('two peers see, follow, hear and lose each other', async () => {
  const ann = await startPeer(['--world', 'empty', '--aoi', '50', '--name', 'Ann', '--at', '-3,0,-4'])
  expect(ann.messages[0]).toMatchObject({ jsonrpc: '2.0', method: 'ready' })
  expect(ann.ready.url).toBe(`http://127.0.0.1:${new URL(ann.ready.url).port}/#${ann.ready.invite}`)
  await ann.call('subscribe', { events: ['enter', 'leave', 'chat', 'message'] })

  const { result } = await ann.call<{ invite: string }>('invite')
  const bo = await startPeer(['--join', result.invite, '--name', '-Bo-', '--at', '5,0,5'])
  await expect
    .poll(async () => (await bo.call('look')).result)
    .toMatchObject({ peers: [{ id: ann.ready.id, name: 'Ann', position: [near(-3), near(0), near(-4)] }], objects: [] })
  await expect.poll(() => ann.notifications('enter')).toMatchObject([{ id: bo.ready.id, name: '-Bo-' }])

  expect(await bo.call('move', { position: [5, 0, 5], velocity: [1, 0, 0] })).toMatchObject({ result: null })
  await expect.poll(async () => (await ann.look())[0].position[0]).toBeGreaterThan(6)

  const from = { id: bo.ready.id, name: '-Bo-' }
  await bo.call('chat', { text: 'Zoë 雪' })
  await bo.call('send', { text: 'one\u2028line', to: ann.ready.id })
  await expect.poll(() => ann.notifications('message')).toEqual([{ from, text: 'one\u2028line' }])
  expect(ann.stdout).not.toContain('\u2028')
  await bo.call('send', { base64: 'AP8=' })
  await expect.poll(() => ann.notifications('message')[1]).toEqual({ from, base64: 'AP8=' })
  await expect.poll(() => ann.notifications('chat')).toEqual([{ from, text: 'Zoë 雪' }])
  expect((await bo.call('stats')).result).toMatchObject({ seen: 1, links: 1 })
  expect((await bo.call('send', { text: 'x'.repeat(100_000) })).error).toMatchObject({
    code: 1000,
    data: { reason: 'too-large' }
  })

  await bo.call('rename', { name: 'Bob' })
  await expect.poll(() => ann.namesInView()).toEqual(['Bob'])

  expect(await bo.call('teleport', { position: [-1e6, 0, 1e6] })).toMatchObject({ result: null })
  await expect.poll(() => ann.notifications('leave')).toMatchObject([{ id: bo.ready.id }])
  expect(bo.messages.filter(({ method }) => method !== undefined)).toHaveLength(1)

  bo.child.stdin.end()
  expect(await bo.ended).toBe(0)
  expect(ann.stderr + bo.stderr).toBe('')
})

test('each bad line gets one error, and the peer carries on', async () => {
  const peer = await startPeer([])
  const request = (id: number, method: string, params = '{}'): string =>
    `{"jsonrpc":"2.0","id":${id},"method":"${method}","params":${params}}`
  const error = (id: number | null, code: number, cause: RegExp): object => ({
    jsonrpc: '2.0',
    id,
    error: expect.objectContaining({ code, message: expect.stringMatching(cause) })
  })
  const emptyView = (id: number): object => ({ jsonrpc: '2.0', id, result: { peers: [], objects: [] } })
  const notification = '{"jsonrpc":"2.0","method":"look"}'

  const exchanges: Array<[sent: string | Buffer, answer: unknown]> = [
    [`\ufeff${request(0, 'look')}\r`, emptyView(0)],
    [`\n \r\n${notification}\n[${notification}]\n${request(1, 'look', '[]')}`, emptyView(1)],
    ['{"jsonrpc":', error(null, -32700, /not JSON/)],
    [Buffer.from([0x22, 0xff, 0x22]), error(null, -32700, /UTF-8/)],
    ['null', error(null, -32600, /a request is/)],
    ['{"id":2,"method":"look"}', error(2, -32600, /jsonrpc/)],
    ['{"jsonrpc":"2.0","id":{},"method":"look"}', error(null, -32600, /id/)],
    [request(3, 'constructor'), error(3, -32601, /constructor.*move, look/)],
    [request(4, 'move'), error(4, -32602, /position/)],
    [request(5, 'move', '{"position":[NaN,0,0]}'), error(null, -32700, /not JSON/)],
    [request(6, 'move', '{"position":[null,0,0]}'), error(6, -32602, /position\[0\]/)],
    [request(7, 'move', '{"position":[1e999,0,0]}'), error(7, -32602, /position/)],
    [request(8, 'move', '{"position":[1e300,0,0]}'), error(8, -32602, /position/i)],
    [request(9, 'move', '{"position":[0,0,0],"velocty":[1,0,0]}'), error(9, -32602, /velocty/)],
    [request(10, 'send'), error(10, -32602, /text or base64/)],
    ['[]', error(null, -32600, /batch/)],
    [`[${request(11, 'look')},${notification},7]`, [emptyView(11), error(null, -32600, /a request is/)]],
    [request(12, 'chat', `{"text":"${'x'.repeat(3 << 20)}"}`), error(null, -32600, /1048576 bytes/)]
  ]
  for (const [index, [sent, answer]] of exchanges.entries()) {
    peer.child.stdin.write(sent)
    peer.child.stdin.write('\n')
    await expect.poll(() => peer.messages.slice(index + 1), { interval: 10 }).toEqual([answer])
  }

  // The last line needs no line feed, and is answered before the peer leaves.
  peer.child.stdin.end(`{"jsonrpc":"2.0","method":"fly"}\n${request(13, 'look')}`)
  expect(await peer.ended).toBe(0)
  expect(peer.messages.slice(exchanges.length + 1)).toEqual([emptyView(13)])
  expect(peer.stderr).toMatch(/^vorld: a notification failed: no method "fly".*\n$/)
})

test('a peer whose reader has gone leaves quietly', async () => {
  const peer = await startPeer([])
  peer.child.stdout.destroy()
  peer.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"look"}\n')
  expect(await peer.ended).toBe(0)
  expect(peer.stderr).toBe('')
})
