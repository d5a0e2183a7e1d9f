// `vorld sip` with scripted phones, in a world of real peers.
import { createHash } from 'node:crypto'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { Peer } from '../../src/api/types.js'
import { heard, namesSeenBy, startPeer } from '../../src/testing/peers.js'
import { scratchFolder, vorld } from '../processes.js'
import { startGateway } from './gateway.js'
import { header, newPhone } from './phone.js'

const spots = (peer: Peer) =>
  peer
    .look()
    .peers.map(({ position }) => Math.round(position[0]) + 0)
    .sort((a, b) => a - b)

test('two callers hear each other by distance, move by keypad, hold, mute and hang up', async () => {
  const host = await startPeer()
  const places = ['--place', 'porch=14,0,0', '--place', 'far field=60,0,0']
  const gateway = await startGateway('--join', host.invite, '--at', '0,0,0', '--max-calls', '2', ...places)
  const [ann, bo, cy] = await Promise.all([0, 8, 0].map((law, at) => newPhone(`555010${at}`, gateway.port, law as 0)))
  await ann.call()
  ann.hum(400)
  await bo.call(bo.invite(bo.sdp(), 'Far_Field'))
  bo.hum(1000)
  expect(await cy.call()).toMatch(/^SIP\/2.0 486/)
  await expect.poll(() => spots(host)).toEqual([0, 60])
  expect(JSON.stringify(host.look())).not.toMatch(/555010|Zoë/)
  await expect.poll(() => ann.hears(1000)).toBe(0)

  bo.press('0')
  await expect.poll(() => [ann.hears(1000), bo.hears(400)].map(level => level.toFixed(1))).toEqual(['1.0', '1.0'])
  expect(ann.hears(400)).toBeLessThan(0.02)
  expect([...ann.payloadTypes, ...bo.payloadTypes]).toEqual([0, 8])
  await bo.ask(bo.compose('INFO', 'Signal=1\r\nDuration=160\r\n', 'application/dtmf-relay'))
  await expect.poll(() => ann.hears(1000)).toBeCloseTo(0.25, 1)

  expect(await bo.call(bo.compose('INVITE', bo.sdp({ direction: 'sendonly' })))).toContain('a=recvonly')
  await expect.poll(() => ann.hears(1000)).toBe(0)
  bo.frames.length = 0
  await expect.poll(() => host.look().peers.map(({ props }) => props.phone)).toContain('held')
  ann.frames.length = 0
  await expect.poll(() => ann.frames.length).toBeGreaterThan(10)
  expect(bo.frames).toEqual([])
  await bo.call(bo.compose('INVITE', bo.sdp()))
  await expect.poll(() => Math.min(ann.hears(1000), bo.hears(400))).toBeGreaterThan(0.2)
  ann.press('*')
  await expect.poll(() => bo.hears(400)).toBeCloseTo(0)

  await ann.hangUp()
  await expect.poll(() => spots(host)).toEqual([14])
  const ended = gateway.stop('SIGTERM')
  bo.reply(await bo.next(/^BYE/), '200 OK')
  expect([await ended, gateway.stderr]).toEqual([0, ''])
  await expect.poll(() => spots(host)).toEqual([])
})

test('a ban ends a call, and holds when that number calls again after a restart', { tags: 'long' }, async () => {
  const host = await startPeer({ world: { private: true } })
  const flags = ['--join', host.invite, '--data', scratchFolder()]
  const first = await startGateway(...flags, '--show-numbers')
  const [pest, other] = await Promise.all(['666', '777'].map(number => newPhone(number, first.port)))
  await pest.call()
  await expect.poll(() => namesSeenBy(host)).toEqual(['Caller 666 (phone)'])
  await host.decree({ ban: host.look().peers[0].id })
  pest.reply(await pest.next(/^BYE/), '200 OK')
  await other.call()
  await expect.poll(() => namesSeenBy(host)).toEqual(['Caller 777 (phone)'])
  await other.hangUp()
  await first.stop('SIGTERM')

  pest.gateway = (await startGateway(...flags)).port
  expect(await pest.call()).toMatch(/^SIP\/2.0 403/)
})

test('callers of two gateways hear each other, and one walks where nobody may jump', { tags: 'long' }, async () => {
  const host = await startPeer({ world: { teleports: false } })
  const phones = []
  for (const hertz of [400, 1000]) {
    const { port } = await startGateway('--join', host.invite, '--at', `0,0,${hertz / 400}`, '--place', '30,0,0')
    const phone = await newPhone('1', port)
    await phone.call()
    phone.hum(hertz)
    phones.push(phone)
  }
  const [ann, bo] = phones
  await expect.poll(() => Math.min(ann.hears(1000), bo.hears(400))).toBeGreaterThan(0.9)
  bo.press('1')
  await expect.poll(() => spots(host)[1]).toBeGreaterThan(28)
  await expect.poll(() => ann.hears(1000)).toBe(0)
})

const md5 = (...parts: string[]) => createHash('md5').update(parts.join(':')).digest('hex')
const CHALLENGE = 'Digest realm="office", nonce="n0nce", qop="auth"'

function isAuthorised(request: string, name: string): boolean {
  const field = (key: string) => new RegExp(`\\b${key}="?([^",]+)`).exec(header(request, name))?.[1] ?? ''
  const [secret, target] = [md5('70', 'office', 'sésame'), md5(request.split(' ')[0], field('uri'))]
  return field('response') === md5(secret, 'n0nce', field('nc'), field('cnonce'), 'auth', target)
}

test('it stays registered at a PBX, takes its calls, and calls only what is allowed', async () => {
  const [host, pbx] = [await startPeer(), await newPhone('pbx')]
  const chat = heard(host, 'chat')
  vi.stubEnv('VORLD_SIP_PASSWORD', 'sésame')
  onTestFinished(() => void vi.unstubAllEnvs())
  const gateway = await startGateway('--join', host.invite, '--register', `70@${pbx.address}`, '--allow', 'Desk=*201#')
  const expiries: string[] = []
  pbx.sip.on('message', datagram => {
    const request = String(datagram)
    if (!request.startsWith('REGISTER')) return
    if (!isAuthorised(request, 'Authorization'))
      return pbx.reply(request, '401 Unauthorized', [`WWW-Authenticate: ${CHALLENGE}`])
    expiries.push(header(request, 'Expires'))
    pbx.reply(request, '200 OK', [`Contact: ${header(request, 'Contact')};expires=1`])
  })
  await gateway.printed(/registered as sip:70@/)
  await expect.poll(() => expiries.length).toBeGreaterThan(1)

  const stranger = await newPhone('1', gateway.port, 0, '127.0.0.2')
  stranger.send(stranger.invite())
  await pbx.call(pbx.invite(pbx.sdp(), '70'))
  await expect.poll(() => namesSeenBy(host)).toEqual([expect.stringMatching(/^Caller \w{4} \(phone\)$/)])
  await pbx.hangUp()
  expect(stranger.log).toEqual([])

  host.chat('call 900')
  await expect.poll(() => chat.map(({ text }) => text)).toEqual(['I can call only these: Desk.'])
  host.chat('Call desk!')
  pbx.reply(await pbx.next(/^INVITE sip:\*201%23@/), '407 Who', [`Proxy-Authenticate: ${CHALLENGE}`])
  const invite = await pbx.next(/^INVITE[^]*Proxy-Authorization/)
  expect(isAuthorised(invite, 'Proxy-Authorization')).toBe(true)
  pbx.reply(invite, '200 OK', [], pbx.sdp())
  await expect.poll(() => namesSeenBy(host)).toEqual(['Desk (phone)'])
  expect(pbx.log.join()).not.toContain('sip:900')

  const ended = gateway.stop('SIGINT')
  pbx.reply(await pbx.next(/^BYE/), '200 OK')
  expect([await ended, expiries.at(-1)]).toEqual([0, '0'])
  expect(gateway.stdout + gateway.stderr + pbx.log.join()).not.toContain('sésame')
})

test.each([
  [['--register', '70:hunter2@127.0.0.1'], /a password goes in VORLD_SIP_PASSWORD/],
  [['--allow', 'desk=201'], /needs --register/],
  [['--call', 'desk'], /needs --allow desk=/],
  [['--sip-host', '0.0.0.0', '--sip-announce', '127.0.0.1'], /say who may call/]
])('%j is a wrong call', async (flags, cause) => {
  const { code, stderr } = await vorld('sip', ...flags)
  expect([code, stderr]).toEqual([2, expect.stringMatching(cause)])
  expect(stderr).not.toContain('hunter2')
})
