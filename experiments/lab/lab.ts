// The network lab: `npm run lab -- [CASE...]`. It runs in namespaces of its own, which end with it and all in them.
import { spawnSync } from 'node:child_process'
import { provideChromium } from '../../scripts/chromium.js'
import { findFirefox, provideFirefox } from '../../scripts/firefox.js'
import { findOnPath } from '../../scripts/programs.js'
import { fail, npm } from '../../scripts/run.js'
import { provideMiniupnpd } from './miniupnpd.js'

const USUAL = ['nat', 'doctor', 'devices', 'upnp', 'browsers', 'neighbours', 'hidden', 'serverless', 'cost', 'uplink']
const CASES = [...USUAL, 'soak', 'colyseus']
const PACKAGES = { ip: 'iproute2', nft: 'nftables' }
/** For slow lines and ICE servers, which these cases do without. */
const FURTHER_PACKAGES = { vde_switch: 'vde-switch', wirefilter: 'vde-wirefilter', turnserver: 'coturn' }
const PLAIN = ['devices', 'upnp']
const INSIDE = '--inside'

const [first, name] = process.argv.slice(2)
if (first === INSIDE) {
  const { failures } = await import('./score.js')
  await import(`./${name}.js`)
  process.exit(failures.length > 0 ? 1 : 0)
}

const wanted = first ? process.argv.slice(2) : USUAL
for (const one of wanted) if (!CASES.includes(one)) fail(`the lab has no case ${one}; it has ${CASES.join(', ')}`)
if (process.platform !== 'linux') fail('the lab needs Linux')
if (wanted.includes('colyseus')) {
  if (parseInt(process.versions.node) < 22) fail('Colyseus needs Node 22 or newer')
  if (!npm(['install', '--prefix', 'experiments/lab/colyseus', '--no-package-lock']))
    fail('Colyseus could not be installed')
}
process.env.PATH += ':/usr/sbin:/sbin'
// The user installs these: Debian's coturn starts a TURN service, now and at every boot.
const needed = wanted.every(one => PLAIN.includes(one)) ? PACKAGES : { ...PACKAGES, ...FURTHER_PACKAGES }
const lacking = Object.entries(needed).flatMap(([program, packageName]) => (findOnPath([program]) ? [] : packageName))
if (lacking.length > 0) {
  const masking = lacking.includes('coturn') ? 'systemctl mask coturn (or it runs as a service), and then ' : ''
  fail(`the lab needs more programs. On Debian, run as root: ${masking}apt-get install ${lacking.join(' ')}`)
}
provideChromium()
if (wanted.includes('serverless')) {
  provideFirefox()
  if (!findFirefox()) fail('the case serverless needs Firefox: install it on PATH, or set VORLD_FIREFOX to its program')
}
if (wanted.includes('upnp')) provideMiniupnpd()
const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user']
const namespaces = ['--net', '--pid', '--fork', '--kill-child', '--mount-proc', ...asRoot]
const failed = wanted.filter(one => {
  console.log(`\n${one}`)
  const args = [...namespaces, process.execPath, process.argv[1], INSIDE, one]
  return spawnSync('unshare', args, { stdio: 'inherit' }).status !== 0
})
if (failed.length > 0) fail(`these cases fall short: ${failed.join(', ')}`)
