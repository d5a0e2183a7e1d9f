// `vorld sip` with Debian's baresip, SIPp and tshark, and with real pages.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { BrowserContext } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { findOnPath } from '../../scripts/programs.js'
import { melody } from '../../src/gateways/sip/audio/frames.js'
import { lacksFirefox, startFirefox } from '../../src/testing/firefox.js'
import { heard as eventsOf, startPeer } from '../../src/testing/peers.js'
import { openWorldInFirefox } from '../firefox-pages.js'
import { heard, tapLoudspeakers } from '../loudspeakers.js'
import { newVisitor, openWorld, standAt } from '../pages.js'
import { freePort, scratchFolder } from '../processes.js'
import { startGateway } from './gateway.js'
import { levelOf, newPhone } from './phone.js'

declare global {
  interface Window {
    decodedEnergy(): Promise<number | undefined>
  }
}

const RTP_PORTS = [19_000, 19_199]
const [PHONE_HERTZ, PAGE_HERTZ] = [450, 1000]
const lacks = (...names: string[]) => names.some(name => !findOnPath([name]))

function start(program: string, args: string[], cwd: string) {
  const child = spawn(program, args, { cwd })
  const running = { child, output: '', ended: once(child, 'close').then(([code]) => code) }
  for (const stream of [child.stdout, child.stderr]) stream.on('data', text => (running.output += text))
  onTestFinished(() => (child.kill('SIGKILL'), running.ended))
  return running
}

/** Captures the gateway's own ports. The result stops that, and counts the packets that match each filter. */
async function capture(port: number) {
  const folder = scratchFolder()
  const filter = `udp port ${port} or udp portrange ${RTP_PORTS.join('-')}`
  const dumpcap = start('dumpcap', ['-i', 'lo', '-f', filter, '-w', 'calls.pcapng'], folder)
  await expect.poll(() => dumpcap.output).toContain('File:')
  const count = (match: string) =>
    execFileSync(
      'tshark',
      ['-r', 'calls.pcapng', '-d', `udp.port==${port},sip`, '-Y', match, '-Tfields', '-eframe.number'],
      {
        cwd: folder,
        stdio: 'pipe'
      }
    ).filter(byte => byte === 10).length
  return async (...filters: string[]) => {
    // It writes what it has captured about once a second.
    await expect.poll(() => count('sip.CSeq.method == "BYE" && sip.Status-Code == 200')).toBeGreaterThan(0)
    dumpcap.child.kill('SIGINT')
    await dumpcap.ended
    return ['_ws.malformed || _ws.expert.severity >= "Error"', ...filters].map(count)
  }
}

function wavOf(frames: Int16Array[]): Buffer {
  const head = Buffer.from(
    'RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data....',
    'latin1'
  )
  const file = Buffer.concat([head, ...frames.map(({ buffer }) => Buffer.from(buffer))])
  file.writeUInt32LE(file.length - 8, 4)
  file.writeUInt32LE(file.length - head.length, 40)
  return file
}

async function startBaresip(port: number, codec: string) {
  const folder = scratchFolder()
  const modules = 'stdio g711 aufile aubridge sndfile account menu'.split(' ')
  const config = [
    `sip_listen 127.0.0.1:${2 * (await freePort())}`,
    'net_interface 127.0.0.1',
    'audio_source aufile,tone.wav',
    'audio_player aubridge,none',
    'audio_alert aubridge,none',
    'module_path /usr/lib/baresip/modules',
    ...modules.map(name => `${/account|menu/.test(name) ? 'module_app' : 'module'} ${name}.so`)
  ]
  writeFileSync(join(folder, 'config'), `${config.join('\n')}\n`)
  writeFileSync(join(folder, 'accounts'), `<sip:5550100@127.0.0.1>;regint=0;audio_codecs=${codec}\n`)
  writeFileSync(join(folder, 'tone.wav'), wavOf(melody([PHONE_HERTZ], 240_000)))
  const baresip = start('baresip', ['-4', '-f', folder, '-e', `/dial sip:world@127.0.0.1:${port}`], folder)
  await expect.poll(() => baresip.output).toContain('Call established')
  /** The median level of that pitch in the last second of its recording. */
  const recorded = (hertz: number) => {
    const name = readdirSync(folder).find(name => name.endsWith('dec.wav'))!
    const file = readFileSync(join(folder, name)).subarray(-16_000)
    const samples = Array.from({ length: file.length >> 1 }, (_, at) => file.readInt16LE(2 * at))
    const levels = Array.from({ length: 50 }, (_, at) => levelOf(samples.slice(160 * at, 160 * at + 160), hertz))
    return levels.sort((a, b) => a - b)[25] / 32_768
  }
  return { recorded, type: (keys: string) => baresip.child.stdin.write(keys) }
}

/** A browser's noise suppression would remove a steady tone from its fake microphone. */
function humIntoMicrophone(visitor: BrowserContext) {
  return visitor.addInitScript(frequency => {
    if (!isSecureContext) return
    navigator.mediaDevices.getUserMedia = async () => {
      const audio = new AudioContext()
      const [tone, microphone] = [new OscillatorNode(audio, { frequency }), audio.createMediaStreamDestination()]
      const gain = new GainNode(audio, { gain: 0.25 })
      tone.connect(gain)
      gain.connect(microphone)
      tone.start()
      return microphone.stream
    }
  }, PAGE_HERTZ)
}

test.skipIf(lacks('baresip', 'tshark'))('baresip and a page hear each other', { tags: 'long' }, async () => {
  const host = await startPeer()
  const flags = ['--at', '2,0,0', '--place', '-2,0,0', '--place', '70,0,0', '--rtp-ports', RTP_PORTS.join(':')]
  const gateway = await startGateway('--join', host.invite, ...flags)
  const stopCapture = await capture(gateway.port)
  const visitors = await Promise.all(
    [0, 1].map(() => newVisitor({ hasWebGl: false, viewport: { width: 900, height: 700 } }))
  )
  await Promise.all([...visitors.map(tapLoudspeakers), humIntoMicrophone(visitors[0])])
  const [near, far] = [await openWorld(visitors[0], host.url!, 'Near'), await openWorld(visitors[1], host.url!, 'Far')]
  await standAt(near, [0, 0, 0])
  await standAt(far, [72, 0, 0])

  const baresip = await startBaresip(gateway.port, 'PCMA')
  await expect.poll(() => heard(near)).toBe('right')
  expect(await far.evaluate(() => window.played.energy)).toEqual([0, 0])
  expect(baresip.recorded(PAGE_HERTZ)).toBeLessThan(0.001)
  await near.click('#people-open')
  await near.selectOption('#microphone', 'open')
  await expect.poll(() => baresip.recorded(PAGE_HERTZ)).toBeCloseTo(0.25, 1)
  expect(baresip.recorded(PHONE_HERTZ)).toBeLessThan(0.01)

  baresip.type('1')
  await expect.poll(() => heard(near)).toBe('left')
  await near.getByRole('listitem').filter({ hasText: '(phone)' }).getByText('Mute').click()
  await expect.poll(() => heard(near)).toBe('nothing')
  baresip.type('2')
  await expect.poll(() => heard(far)).toBe('left')
  await expect.poll(() => baresip.recorded(PAGE_HERTZ)).toBeLessThan(0.001)

  // This comes last, since baresip 1.0 records nothing after a hold.
  baresip.type('/hold\n')
  await expect.poll(() => heard(far)).toBe('nothing')
  baresip.type('/resume\n')
  await expect.poll(() => heard(far)).toBe('left')
  baresip.type('/hangup\n')
  await expect.poll(() => host.look().peers.length).toBe(2)
  const [malformed, sound, keys] = await stopCapture('rtp.p_type == 8', 'rtpevent')
  expect([malformed, sound > 500, keys > 0, gateway.stderr]).toEqual([0, true, true, ''])
})

test.skipIf(lacksFirefox)('a phone and Firefox hear each other', { tags: 'long' }, async () => {
  const host = await startPeer()
  const gateway = await startGateway('--join', host.invite)
  const page = await openWorldInFirefox(await startFirefox(scratchFolder()), host.url!)
  // With no sound card Firefox runs no Web Audio, so its connections are asked what they have decoded.
  await page.evaluate(() => {
    const connections: RTCPeerConnection[] = []
    globalThis.RTCPeerConnection = new Proxy(RTCPeerConnection, {
      construct: (Real, [settings]) => connections[connections.push(new Real(settings)) - 1]
    })
    window.decodedEnergy = async () => {
      const reports = await Promise.all(connections.map(connection => connection.getStats()))
      return reports.flatMap(report => [...report.values()]).find(({ type }) => type === 'inbound-rtp')
        ?.totalAudioEnergy
    }
  })
  const phone = await newPhone('1', gateway.port)
  await phone.call()
  phone.hum(PHONE_HERTZ)
  await expect.poll(async () => (await page.evaluate(() => window.decodedEnergy())) ?? 0).toBeGreaterThan(0.001)
  await expect.poll(() => Math.max(...phone.frames.at(-1)!)).toBe(0)
  await page.select('#microphone', 'open')
  await expect.poll(() => Math.max(...phone.frames.slice(-10).flatMap(frame => [...frame]))).toBeGreaterThan(100)
})

test.skipIf(lacks('sipp', 'tshark')).each([
  [10, 0],
  [2, 3000]
])('SIPp makes 200 calls, %i a second and of %i ms', { tags: 'long' }, async (rate, ms) => {
  const host = await startPeer()
  // A caller of another gateway, with whom each of these talks by WebRTC.
  const resident = await newPhone('1', (await startGateway('--join', host.invite)).port)
  await resident.call()
  resident.hum(PHONE_HERTZ)
  await expect.poll(() => host.look().peers.length).toBe(1)
  const entered = eventsOf(host, 'enter')
  const gateway = await startGateway('--join', host.invite, '--rtp-ports', RTP_PORTS.join(':'))
  const proc = `/proc/${gateway.child.pid}`
  const held = () => ['fd', 'task'].map(kind => readdirSync(`${proc}/${kind}`).length)
  const megabytes = () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`${proc}/status`, 'utf8'))![1]) >> 10
  const before = { held: held(), megabytes: megabytes() }
  const stopCapture = await capture(gateway.port)
  const own = `-i 127.0.0.1 -ci 127.0.0.1 -mi 127.0.0.1 -p ${await freePort()} -mp ${2 * (await freePort())}`
  const args = `-sn uac 127.0.0.1:${gateway.port} ${own} -m 200 -r ${rate} -d ${ms} -rtp_echo -nostdin`
  const sipp = start('sipp', args.split(' '), scratchFolder())
  expect(await sipp.ended, sipp.output).toBe(0)
  expect(sipp.output).toMatch(/Successful call.*\| +200\s+Failed call.*\| +0\s/)

  await expect.poll(() => host.look().peers.length).toBe(1)
  await expect.poll(() => host.stats().links).toBe(3)
  // A port and a thread are kept for each of the avatars that were there at once, and used again.
  const kept = () => Math.max(...held().map((count, kind) => count - before.held[kind]))
  await expect.poll(kept).toBeLessThanOrEqual(Math.min(entered.length + 4, 32))
  expect(gateway.stdout.match(/has ended: it hung up/g)).toHaveLength(200)
  if (ms > 0) expect(entered.length).toBeGreaterThan(32)
  // SIPp echoes what it hears.
  const echoedSeconds = resident.frames.filter(frame => levelOf(frame, PHONE_HERTZ) > 100).length / 50
  const [malformed, sip, rtp] = await stopCapture('sip', 'rtp')
  console.log({
    avatars: entered.length,
    kept: kept(),
    echoedSeconds,
    malformed,
    sip,
    rtp,
    megabytes: [before.megabytes, megabytes()]
  })
  expect([malformed, sip > 900, gateway.stderr]).toEqual([0, true, ''])

  const next = await newPhone('2', gateway.port)
  await next.call()
  next.hum(PAGE_HERTZ)
  await expect.poll(() => Math.min(next.hears(PHONE_HERTZ), resident.hears(PAGE_HERTZ))).toBeGreaterThan(0.3)
})
