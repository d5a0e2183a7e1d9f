// One call's signalling and sound, on real sockets and a clock that the test moves.
import { once } from 'node:events'
import { URI } from 'sip.js/lib/core/index.js'
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest'
import { SILENCE } from '../../src/gateways/sip/audio/frames.js'
import { Agent } from '../../src/gateways/sip/phone/agent.js'
import { Call } from '../../src/gateways/sip/phone/call.js'
import type { Media } from '../../src/gateways/sip/phone/media.js'
import { Registration } from '../../src/gateways/sip/phone/registration.js'
import { Mangler, SEEDS } from '../fuzz/mangle.js'
import { header, listen, newPhone } from './phone.js'

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }))
afterEach(() => void vi.useRealTimers())

async function setUp({ isWelcome = true } = {}) {
  const socket = await listen('127.0.0.1')
  const address = { host: '127.0.0.1', port: socket.address().port }
  const phone = await newPhone('100', address.port)
  const remote = { ...address, port: phone.sip.address().port }
  const account = { uri: new URI('sip', '70', remote.host, remote.port), login: '70', password: 'secret' }
  const sent: string[] = []
  const agent = new Agent({
    address,
    account,
    isWelcome: () => isWelcome,
    warn() {},
    transmit(text, to) {
      sent.push(text)
      socket.send(text, to.port, to.host)
    }
  })
  socket.on('message', (datagram, from) => agent.receive(datagram, { host: from.address, port: from.port }))
  const [calls, up, ends]: [Call[], Media[], string[]] = [[], [], []]
  const newCall = () => {
    const settings = { ...address, announced: address.host, rtpPorts: [49_152, 65_535] as [number, number] }
    const events = { onUp: (media: Media) => up.push(media), onEnd: (reason: string) => ends.push(reason) }
    calls.push(new Call(agent, remote, { ...settings, silenceMs: 30_000 }, events))
    return calls.at(-1)!
  }
  agent.onInvite = ({ request }) => void newCall().answer(request)
  onTestFinished(() => {
    for (const call of calls) call.end('')
    agent.close()
  })
  /** Resolves once all that the phone has sent has been handled. */
  const settle = () => phone.ask(phone.compose('OPTIONS'))
  const pass = (seconds: number) => {
    for (let second = 0; second < seconds; second++) {
      for (const call of calls) call.watch()
      vi.advanceTimersByTime(1000)
    }
  }
  const count = (pattern: RegExp) => sent.filter(text => pattern.test(text)).length
  return { agent, account, phone, remote, calls, up, ends, newCall, settle, pass, count }
}

test('a repeated INVITE or BYE gets the same answer, and nothing is left', async () => {
  const { agent, phone, up, ends, calls, pass } = await setUp()
  const invite = phone.invite()
  const answer = await phone.ask(invite)
  expect(header(answer, 'Via')).toContain(`rport=${phone.sip.address().port};received=127.0.0.1`)
  expect(await phone.call(invite)).toBe(answer)
  const bye = phone.compose('BYE')
  expect([await phone.ask(bye), await phone.ask(bye)]).toEqual(Array(2).fill(expect.stringMatching(/^SIP\/2.0 200/)))
  expect([calls.length, up.length, ends]).toEqual([1, 1, ['it hung up']])
  pass(33)
  const { core, transport } = agent
  expect([core.dialogs.size, core.userAgentServers.size, transport.routes.size, vi.getTimerCount()]).toEqual([
    0, 0, 0, 0
  ])
  await listen('127.0.0.1', phone.soundPort)
})

test('with no ACK, the answer is repeated, and the call ends without having been up', async () => {
  const { agent, phone, up, ends, pass, count } = await setUp()
  await phone.ask(phone.invite())
  pass(70)
  expect([count(/^SIP\/2.0 200/), count(/^BYE/), up, ends]).toEqual([11, 11, [], ['it was never confirmed']])
  expect([agent.core.dialogs.size, vi.getTimerCount()]).toEqual([0, 0])
})

test('a CANCEL that comes before the answer ends the call', async () => {
  const { agent, phone, remote, ends } = await setUp()
  const invite = phone.invite('')
  for (const text of [invite, invite.replaceAll('INVITE', 'CANCEL')]) agent.receive(Buffer.from(text), remote)
  await Promise.all([phone.next(/^SIP\/2.0 200[^]*1 CANCEL/), phone.next(/^SIP\/2.0 487/)])
  expect(ends).toEqual(['it was cancelled'])
})

test('what cannot be carried is refused, and video is declined in its place', async () => {
  const { phone } = await setUp()
  const sdp = phone.sdp()
  for (const offer of [sdp.replace(' 0 96', ''), sdp.replace('AVP', 'SAVP'), 'nonsense'])
    expect(await phone.call(phone.invite(offer))).toMatch(/^SIP\/2.0 488/)
  expect(await phone.call(phone.invite().replace('To:', 'Require: 100rel\r\nTo:'))).toMatch(/^SIP\/2.0 420/)
  const answer = await phone.call(phone.invite(sdp.replace('m=audio', 'm=video 5000 RTP/AVP 97\r\nm=audio')))
  expect(answer).toMatch(/m=video 0 RTP\/AVP 97\r\nm=audio \d*[02468] RTP\/AVP 0 96\r\n/)
})

test('an INVITE with no offer gets one', async () => {
  const { phone, up, settle } = await setUp()
  expect(await phone.call(phone.invite(''), phone.sdp().replace('9 0 96', '8'))).toContain('RTP/AVP 0 8 101')
  await settle()
  up[0].send(SILENCE)
  await once(phone.rtp, 'message')
  expect([...phone.payloadTypes]).toEqual([8])
})

test('sound goes only to the host of the call, and keys come only from it', async () => {
  const { phone, up, settle } = await setUp()
  const [decoy, bystander] = [await newPhone('1', 0, 0, '127.0.0.2'), await newPhone('2')]
  const port = decoy.rtp.address().port
  const samePort = await listen('127.0.0.1', port)
  await phone.call(phone.invite(phone.sdp({ host: '127.0.0.2', port })))
  await settle()
  decoy.soundPort = bystander.soundPort = phone.soundPort
  up[0].send(SILENCE)
  await once(samePort, 'message')

  // Behind NAT, its own packets show its port.
  const keys: string[] = []
  const pressed = new Promise(resolve => up[0].listenToKeys(key => keys.push(key) === 3 && resolve(keys)))
  for (const [who, key] of [
    [decoy, '1'],
    [phone, '2'],
    [bystander, '3'],
    [phone, '2'],
    [phone, '#']
  ] as const)
    who.press(key)
  expect(await pressed).toEqual(['2', '2', '#'])
  up[0].send(SILENCE)
  await once(phone.rtp, 'message')
  expect([decoy.frames, bystander.frames]).toEqual([[], []])
})

test.each([
  ['sendrecv', 30, 'no sound came from 127.0.0.1'],
  ['inactive', 600, 'it was on hold for too long'],
  ['recvonly', 600, 'no sound came from 127.0.0.1']
])('a silent call that is %s ends after %i s', async (direction, seconds, reason) => {
  const { phone, ends, settle, pass } = await setUp()
  await phone.call(phone.invite(phone.sdp({ direction })))
  await settle()
  pass(seconds)
  expect(ends).toEqual([])
  pass(2)
  expect(ends).toEqual([reason])
  await phone.next(/^BYE/)
})

test('a call that is forked to a second place is refused there, and the first can still be ended', async () => {
  const { phone, ends, settle, pass } = await setUp()
  const invite = phone.invite()
  await phone.call(invite)
  const fork = invite.replaceAll('sip:world@', 'sip:forum@').replace('z9hG4bK', '$&fork').replace(/;tag=/, '$&fork')
  expect(await phone.ask(fork)).toMatch(/^SIP.2.0 482/)
  await settle()
  pass(32)
  expect(ends).toEqual(['it is here already', 'no sound came from 127.0.0.1'])
  await phone.next(/^BYE/)
})

test('a call ends after four hours, however lively', async () => {
  const { phone, ends, settle, pass } = await setUp()
  await phone.call(phone.invite(phone.sdp({ direction: 'recvonly' })))
  for (let minutes = 0; minutes < 240; minutes += 8) {
    await phone.call(phone.compose('INVITE', phone.sdp({ direction: 'recvonly' })))
    await settle()
    pass(8 * 60)
  }
  expect(ends).toEqual([])
  pass(2)
  expect(ends).toEqual(['it has lasted too long'])
})

test('a call that nobody takes is repeated until it rings, and then cancelled', async () => {
  const { phone, account, newCall, ends, pass, count } = await setUp({ isWelcome: false })
  const settle = () => phone.ask(phone.compose('OPTIONS').replace(/^To: .*/m, '$&;tag=1'))
  phone.invite()
  await newCall().dial(account.uri)
  pass(2)
  const invite = await phone.next(/^INVITE/)
  phone.reply(invite, '180 Ringing')
  await settle()
  pass(45)
  phone.reply(await phone.next(/^CANCEL/), '200 OK')
  for (let times = 0; times < 2; times++) {
    phone.reply(invite, '487 Request Terminated')
    await settle()
    pass(1)
  }
  expect([count(/^INVITE/), count(/^ACK/), ends]).toEqual([3, 2, ['no answer']])
})

test('only the PBX gets a digest', async () => {
  const { phone, account, newCall, ends, count } = await setUp()
  await newCall().dial(account.uri)
  phone.reply(await phone.next(/^INVITE/), '401 Unauthorized', ['WWW-Authenticate: Digest realm="a", nonce="b"'])
  await phone.next(/^ACK/)
  expect([count(/Authorization/), ends]).toEqual([0, ['401 Unauthorized']])
})

test('registration outlasts a silent PBX, a least expiry and a wrong password', async () => {
  const { agent, account, phone, pass, settle } = await setUp()
  const told: string[] = []
  phone.invite()
  const registration = new Registration(agent, account, text => told.push(text))
  const answer = async (cseq: number, status: string, ...headers: string[]) => {
    const request = await phone.next(new RegExp(`CSeq: ${cseq} REGISTER`))
    phone.reply(request, status, headers)
    await settle()
    return request
  }
  await registration.renew()
  pass(38)
  await answer(2, '423 Too Brief', 'Min-Expires: 600')
  pass(1)
  for (const cseq of [3, 4]) await answer(cseq, '401 No', 'WWW-Authenticate: Digest realm="a", nonce="b"')
  pass(240)
  expect(header(await answer(5, '200 OK'), 'Expires')).toBe('600')
  expect(told).toEqual([/no answer/, /401 No; check/, /^registered/].map(text => expect.stringMatching(text)))
})

test.each(SEEDS)('mangled datagrams leave a call as it was, with seed %i', async seed => {
  const { agent, phone, remote, up, ends, settle, pass } = await setUp()
  const [mangler, other] = [new Mangler(seed), await newPhone('2')]
  await phone.call()
  await settle()
  for (let round = 0; round < 300; round++) {
    agent.receive(Buffer.from(mangler.text([other.invite(), other.compose('OPTIONS')])), remote)
    if (round % 20 > 0) continue
    for (let left = 20; left > 0; left--)
      phone.rtp.send(mangler.bytes([Uint8Array.of(0x90, 0, ...new Uint8Array(170))]), phone.soundPort, remote.host)
    await settle()
  }
  pass(1)
  expect([up.length, up[0].take().length, ends.includes('it hung up')]).toEqual([1, 160, false])
  expect(await phone.hangUp()).toMatch(/^SIP\/2.0 200/)
})
