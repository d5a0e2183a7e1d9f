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

const places = [
  ['a public host with the defaults', await addHost(), [], /Only programs on this machine/],
  ['a public host', await addHost(), OPEN, /^Others can reach you: /],
  ['behind cone NAT', await addHost({ nat: 'cone' }), [...OPEN, ...stuns], /behind NAT.*\n.*can punch through/],
  [
    'behind symmetric NAT',
    await addHost({ nat: 'symmetric' }),
    [...OPEN, ...stuns],
    /behind NAT.*\n.*cannot be punched/
  ],
  ['behind a forwarded port', forwarded, OPEN, new RegExp(`Add ${announcing.slice(2).join(' ')}`)],
  ['the same, announced', forwarded, announcing, /^Others can reach you: /]
]
for (const [index, [name, host, flags, expected]] of places.entries()) {
  const contact = await startPeer(`contact${index}`, ['--host', '0.0.0.0'], await addHost())
  const { stdout } = await promisify(execFile)('nsenter', [
    ...host.prefix.slice(1),
    process.execPath,
    VORLD,
    'doctor',
    '--join',
    contact.invite,
    ...flags
  ])
  check(expected.test(stdout), `${name}: ${stdout.trim().replaceAll('\n', ' ')}`)
  await contact.kill()
}

const home = await startPeer('home', announcing, forwarded)
const guest = await startPeer(
  'guest',
  ['--host', '0.0.0.0', '--join', home.invite],
  await addHost({ nat: 'symmetric' })
)
check((await guest.call('stats')).links === 1, 'a guest from outside joins through the forwarded port')
