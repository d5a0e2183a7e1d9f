import { renderUnicodeCompact } from 'uqr'
import type { Avatar, Peer, Sender } from '../../src/api/types.js'
import { isLoopback } from '../../src/platform/node/ports.js'
import { counted, printable } from '../terminal/printable.js'

const REFRESH_MS = 1000
const ERASE_LINE = '\r\x1b[2K'
const WHITE_ON_BLACK = '\x1b[97;40m'
const PROBLEMS = { disk: ', cannot write to its disk', quota: ', at its quota' }

function nameOf({ id, name }: Avatar | Sender): string {
  return printable(name) || `someone (${id.slice(-6)})`
}

/** A QR code, unless on loopback. A public world's page fetches the invite itself, which keeps the code small. */
function codeFor({ hostname, href, origin, pathname }: URL, isPrivate: boolean): string {
  if (isLoopback(hostname)) return ''
  const rows = renderUnicodeCompact(isPrivate ? href : origin + pathname, { border: 2 }).split('\n')
  return rows.map(row => `${WHITE_ON_BLACK}${row}\x1b[0m\n`).join('')
}

/**
 * Prints the peer's link, then who comes, goes and speaks. A terminal gets a live status line below that; a file or
 * pipe gets a plain line whenever the counts change. Returns a function that prints a line above the status.
 */
export function showStatus(peer: Peer, output: NodeJS.WriteStream, signal: AbortSignal): (text: string) => void {
  const live = output.isTTY && process.env.TERM !== 'dumb'
  let status = ''
  let previous = { ...peer.stats(), atMs: performance.now() }

  // A line that wraps could not be erased.
  const draw = (): boolean => output.write(ERASE_LINE + status.slice(0, (output.columns || 80) - 1))
  const print = (text: string): void => {
    output.write(`${live ? ERASE_LINE : ''}${printable(text)}\n`)
    if (live) draw()
  }
  let link = ''
  const printLink = (heading: string): void => {
    link = peer.url ?? peer.invite
    print(heading)
    print(link)
    if (!live || !peer.url) return
    output.write(ERASE_LINE + codeFor(new URL(peer.url), peer.world.private))
  }
  const refresh = (): void => {
    if (link !== (peer.url ?? peer.invite)) printLink("This peer's link has changed:")
    const stats = { ...peer.stats(), atMs: performance.now() }
    const problem = stats.keeping.problem ? PROBLEMS[stats.keeping.problem] : ''
    const counts = `${stats.seen} in view, ${counted(stats.links, 'link')}${problem}`
    if (live) {
      const rate = (count: 'bytesSent' | 'bytesReceived'): string =>
        `${((stats[count] - previous[count]) / Math.max(stats.atMs - previous.atMs, 1)).toFixed(1)} kB/s`
      status = `${counts}, up ${rate('bytesSent')}, down ${rate('bytesReceived')}. Ctrl-C leaves.`
      draw()
    } else if (counts !== status) {
      status = counts
      print(status)
    }
    previous = stats
  }

  const { id, aoi, maxSpeed } = peer.world
  print(`You are in world ${id} (radius ${aoi} m, speed limit ${maxSpeed} m/s).`)
  printLink('Open this link in a browser, or give it to vorld peer --join:')
  refresh()

  const timer = setInterval(refresh, REFRESH_MS)
  const listeners = [
    peer.on('enter', avatar => print(`+ ${nameOf(avatar)} (${avatar.id})`)),
    peer.on('leave', avatar => print(`- ${nameOf(avatar)}`)),
    peer.on('chat', ({ from, text }) => print(`<${nameOf(from)}> ${text}`)),
    peer.on('cheat', ({ id, offence }) => print(`! dropped ${id ?? 'a stranger'} (${offence})`)),
    peer.on('storage', ({ message }) => print(`! ${message}`)),
    peer.on('rendezvous', ({ problem }) => print(problem ? `! ${problem}` : 'The rendezvous works again.')),
    peer.on('ledger', ({ running, message }) => print(running ? 'The ledger has resumed.' : `! ${message}`))
  ]
  signal.addEventListener('abort', () => {
    clearInterval(timer)
    for (const remove of listeners) remove()
    status = ''
    print('Leaving the world.')
  })
  return print
}
