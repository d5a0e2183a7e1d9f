// `vorld doctor` in each kind of place, and the advice that it gives when followed.
import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { startPeer, VORLD } from '../rpc-peers.js'
import { addHost, addIceServer } from './internet.js'
import { check } from './score.js'

const stuns = [await addIceServer(), await addIceServer()].flatMap(({ stun }) => ['--ice-server', stun])
const OPEN = ['--host', '0.0.0.0', '--port', '4400']
const forwarded = await addHost({ nat: 'cone', forwards: 4400 })
const announcing = [...OPEN, '--announce', forwarded.ip]

let contacts = 0
async function examine(name, host, flags, expected) {
  const contact = await startPeer(`contact${++contacts}`, ['--host', '0.0.0.0'], await addHost())
  const [command, ...args] = [...host.prefix, process.execPath, VORLD, 'doctor', '--join', contact.invite, ...flags]
  const { stdout } = await promisify(execFile)(command, args)
  check(expected.test(stdout), `${name}: ${stdout.trim().replaceAll('\n', ' ')}`)
  await contact.kill()
}

await examine('a public host with the defaults', await addHost(), [], /Only programs on this machine/)
await examine('a public host', await addHost(), OPEN, /^Others can reach you: /)
await examine(
  'behind cone NAT',
  await addHost({ nat: 'cone' }),
  [...OPEN, ...stuns],
  /behind NAT.*\n.*can punch through/
)
await examine(
  'behind symmetric NAT',
  await addHost({ nat: 'symmetric' }),
  [...OPEN, ...stuns],
  /behind NAT.*\n.*cannot be punched/
)
await examine('behind a forwarded port', forwarded, OPEN, new RegExp(`Add ${announcing.slice(2).join(' ')}`))
await examine('the same, announced', forwarded, announcing, /^Others can reach you: /)

const home = await startPeer('home', announcing, forwarded)
const guest = await startPeer(
  'guest',
  ['--host', '0.0.0.0', '--join', home.invite],
  await addHost({ nat: 'symmetric' })
)
check((await guest.call('stats')).links === 1, 'a guest from outside joins through the forwarded port')
