import { once } from 'node:events'
import { request } from 'node:http'
import { createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { lookUpFor } from '../reach.js'
import { startProxy } from './proxy.js'

test.each([
  ['localhost', true, true],
  ['localhost', false, false],
  ['127.0.0.1', true, true],
  ['127.0.0.1', false, false]
])('a relay at %s that is trusted: %s, is reached: %s', async (host, isTrusted, isReached) => {
  const relay = createServer(socket => socket.end())
  await once(relay.listen(0, '127.0.0.1'), 'listening')
  const path = `${host}:${relay.address().port}`
  const servers = [{ url: new URL(`ws://${path}`), isTrusted }]
  const proxy = await startProxy(async (...target) => lookUpFor(servers, true, ...target))
  onTestFinished(() => (relay.close(), proxy.close()))

  const asked = request({ host: '127.0.0.1', port: proxy.port, method: 'CONNECT', path }).end()
  const [response, socket] = await once(asked, 'connect').catch(() => [])
  socket?.destroy()
  expect(response?.statusCode === 200).toBe(isReached)
})
