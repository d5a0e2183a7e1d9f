// The network lab: `npm run lab -- [CASE...]`. It runs in namespaces of its own, which end with it and all in them.
import { spawnSync } from 'node:child_process'
import { provideChromium } from '../chromium.js'
import { findOnPath, installWithApt } from '../programs.js'
import { fail, npm } from '../run.js'

const USUAL = ['nat', 'doctor', 'devices', 'browsers', 'neighbours', 'hidden', 'cost']
const CASES = [...USUAL, 'soak', 'colyseus']
const PACKAGES = {
  ip: 'iproute2',
  nft: 'nftables',
  vde_switch: 'vde-switch',
  wirefilter: 'vde-wirefilter',
  turnserver: 'coturn',
  openssl: 'openssl'
}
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
  if (!npm(['install', '--prefix', 'scripts/lab/colyseus', '--no-package-lock']))
    fail('Colyseus could not be installed')
}
process.env.PATH += ':/usr/sbin:/sbin'
provideChromium()
for (const [program, packageName] of Object.entries(PACKAGES)) {
  if (!findOnPath([program])) installWithApt(packageName)
  if (!findOnPath([program])) fail(`the lab needs ${program}, which Debian has in ${packageName}`)
}
const namespaces = [
  '--net',
  '--pid',
  '--fork',
  '--kill-child',
  '--mount-proc',
  ...(process.getuid() === 0 ? [] : ['--map-root-user'])
]
const failed = wanted.filter(one => {
  console.log(`\n${one}`)
  return (
    spawnSync('unshare', [...namespaces, process.execPath, process.argv[1], INSIDE, one], { stdio: 'inherit' })
      .status !== 0
  )
})
if (failed.length > 0) fail(`these cases fall short: ${failed.join(', ')}`)
