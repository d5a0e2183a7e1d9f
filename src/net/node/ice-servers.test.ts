import { expect, test } from 'vitest'
import { refusal } from '../../testing/peers.js'
import { iceServerOf } from './ice-servers.js'

test.each([
  ['ada:secret', 'ada', 'secret'],
  ['ada:s:ecret', 'ada', 's:ecret'],
  ['42:s:ecret', '42', 's:ecret'],
  ['1800000000:ada:a+b/c=', '1800000000:ada', 'a+b/c='],
  ['1800000000:a+b/c=', '1800000000', 'a+b/c='],
  ['ada@example.org:p@ss', 'ada@example.org', 'p@ss'],
  ['a%3Ada:%C3%A9%20%2541', 'a:da', 'é %41'],
  ['ada:100%', 'ada', '100%']
])('the credentials %s are taken apart', (text, username, credential) => {
  const urls = 'turns:[::1]:5349?transport=tcp'
  expect(iceServerOf(urls.replace(':', `:${text}@`))).toEqual({ urls, username, credential })
})

test('a STUN server needs no port, and loses a transport', () => {
  expect(['stuns:localhost', 'stun:127.0.0.1:80?transport=udp'].map(iceServerOf)).toEqual([
    { urls: 'stuns:localhost' },
    { urls: 'stun:127.0.0.1:80' }
  ])
})

test.each([
  [7, /stun:HOST:PORT/],
  ['turn:localhost', /turn:USER:PASSWORD/],
  ['turn:hunter2@localhost', /turn:USER:PASSWORD/],
  ['stun:ada:hunter2@localhost', /stun:HOST:PORT/],
  ['turn:ada:hunter2@localhost:65536', /port from 1/],
  ['turn:ada:hunter2@localhost:0', /port from 1/],
  ['turn:ada:hunter2@[1]', /valid host/],
  ['turn:ada:hunter2%ff@localhost', /UTF-8/],
  [`turn:ada:${'hunter2'.repeat(80)}@localhost`, /512 bytes/]
])('bad URL %# is refused, and its password is not shown', (url, message) => {
  expect(() => iceServerOf(url)).toThrow(refusal('bad-option', message))
  expect(() => iceServerOf(url)).not.toThrow(/hunter2/)
})
