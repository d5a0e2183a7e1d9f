// `vorld doctor` in each kind of place, and the advice that it gives when followed.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { startPeer, VORLD } from '../bench/harness/rpc-peers.js'
import { addHost, addIceServer, type Host } from './internet.js'
import { check } from './score.js'

const stuns = [await addIceServer(), await addIceServer()].flatMap(({ stun }) => ['--ice-server', stun])
const OPEN = ['--host', '0.0.0.0', '--port', '4400']
const forwarded = await addHost({ nat: 'cone', forwards: 4400 })
const announcing = [...OPEN, '--announce', forwarded.ip]

let contacts = 0
async function examine(name: string, host: Host, flags: string[], expected: RegExp): Promise<void> {
  const contact = await startPeer(`contact${++contacts}`, ['--host', '0.0.0.0'], await addHost())
  const [command, ...args] = [...host.prefix, process.execPath, VORLD, 'doctor', '--join', contact.invite, ...flags]
  const { stdout } = await promisify(execFile)(command, args)
  check(expected.test(stdout), `${name}: ${stdout.trim().replaceAll('\n', ' ')}`)
  await contact.kill()
}

await examine('a public host with the defaults', await addHost(), [], /Only programs on this machine/)
await examine('a public host', await addHost(), OPEN, /^Others can reach you: /)
for (const [nat, verdict] of Object.entries({ cone: 'can punch through', symmetric: 'cannot be punched' })) {
  const host = await addHost({ nat: nat as Host['nat'] })
  await examine(`behind ${nat} NAT`, host, [...OPEN, ...stuns], new RegExp(`behind NAT.*\n.*${verdict}`))
}
await examine('behind a forwarded port', forwarded, OPEN, new RegExp(`Add ${announcing.slice(2).join(' ')}`))
await examine('the same, announced', forwarded, announcing, /^Others can reach you: /)

const home = await startPeer('home', announcing, forwarded)
const outside = await addHost({ nat: 'symmetric' })
const guest = await startPeer('guest', ['--host', '0.0.0.0', '--join', home.invite], outside)
check((await guest.call('stats')).links === 1, 'a guest from outside joins through the forwarded port')
