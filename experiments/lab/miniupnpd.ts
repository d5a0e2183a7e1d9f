// Debian's miniupnpd, the UPnP server of many home routers. It is only unpacked: installed, it would run as a service.
import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { fail, ROOT } from '../../scripts/run.js'

const PACKAGE = 'miniupnpd-nftables'
const CACHE = join(ROOT, 'node_modules', '.cache', PACKAGE)
export const MINIUPNPD = join(CACHE, 'usr', 'sbin', 'miniupnpd')

export function provideMiniupnpd(): void {
  if (existsSync(MINIUPNPD)) return
  mkdirSync(CACHE, { recursive: true })
  const run = (command: string, ...args: string[]): boolean =>
    spawnSync(command, args, { cwd: CACHE, stdio: 'inherit' }).status === 0
  const isUnpacked = run('apt-get', 'download', PACKAGE) && run('dpkg', '--extract', readdirSync(CACHE)[0], '.')
  if (!isUnpacked) fail(`the case upnp needs Debian's ${PACKAGE}, unpacked in ${CACHE}`)
}
