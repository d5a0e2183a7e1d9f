// With every Node peer killed, pages meet new neighbours through each other, and keep editing and storing.
import { setTimeout as sleep } from 'node:timers/promises'
import { settled, startPeer } from '../bench/harness/rpc-peers.js'
import { addHost } from './internet.js'
import { memberOf, startBrowser, visit, type Tab } from './pages.js'
import { check } from './score.js'

const [COUNT, APART, JUMPS] = [14, 300, 4]
const OPEN = ['--host', '0.0.0.0', '--port', '4400']
const machine = await addHost()
const host = await startPeer('host', ['--world', 'empty', '--aoi', '50', ...OPEN], machine)
const browsers = [await startBrowser(await addHost()), await startBrowser(await addHost())]
const pages: Tab[] = []
// In a row, and too many for all to have links to each other.
const placeOf = (index: number): number[] => [APART * index, 0, 40 * (index % 2)]
for (let index = 0; index < COUNT; index++) {
  pages.push(await visit(browsers[index % 2], host.url))
  await pages[index].call('teleport', { position: placeOf(index) })
}
await sleep(30_000)
await host.kill()
await sleep(10_000)

const linksOf = ({ page }: Tab): Promise<string[]> =>
  page.evaluate(() => window.vorld.map().cells.flatMap(({ id, linked }) => (linked && id ? id : [])))
const unused = new Set(pages)

/** Pages keep links that they no longer need, so who is a stranger to whom differs from run to run. */
async function takeStrangers(): Promise<Tab[]> {
  for (const rover of [...unused].reverse()) {
    const linked = await linksOf(rover)
    const other = [...unused].find(page => page !== rover && !linked.includes(page.id))
    if (!other) continue
    unused.delete(rover)
    unused.delete(other)
    return [rover, other]
  }
  throw new Error('all pages have links to each other, so none can meet a stranger')
}

const made: Array<{ id: string; index: number }> = []
for (let jump = 0; jump < JUMPS; jump++) {
  const [rover, other] = await takeStrangers()
  const index = pages.indexOf(other)
  const [x, , z] = placeOf(index)
  await rover.call('teleport', { position: [x + 5, 0, z] })
  const { id } = await rover.call('spawn', { position: [x, 1, z], shared: true })
  const faults = await settled(30, async () => {
    await other.call('set', { id, props: { by: index } })
    const { peers, objects } = await rover.call('look')
    const isMet = peers.some(({ id }) => id === other.id) && (await linksOf(rover)).includes(other.id)
    return isMet && objects.some(object => object.id === id && object.props.by === index) ? [] : ['not yet']
  })
  check(
    faults.length === 0,
    `a page jumps to one that it has no link to, links to it, and they edit one object ${faults.join()}`
  )
  made.push({ id, index })
}
const unsaved = await settled(60, async () => {
  const all = await Promise.all(pages.map(({ call }) => call('stats')))
  return all.some(({ keeping }) => keeping.unsaved > 0) ? [all.map(({ keeping }) => keeping.unsaved).join()] : []
})
check(unsaved.length === 0, `the keepers, all of them pages, have stored it all ${unsaved.join()}`)

// A page needs a Node peer to come back in. This one has lost its copy of all that was made since its death.
const back = await startPeer('host', OPEN, machine)
await Promise.all(pages.map(({ page }) => page.reload()))
const [returned] = await Promise.all(pages.map(({ page }) => memberOf(page)))
for (const { id, index } of made) {
  await returned.call('teleport', { position: placeOf(index) })
  const faults = await settled(60, async () =>
    (await returned.call('object', { id })).props.by === index ? [] : ['stale']
  )
  check(faults.length === 0, `after every page has reloaded, an object is there with its edit ${faults.join()}`)
}
await back.kill()
