// Vorld beside Colyseus, on the same walks and the same hosts: first with movement alone, and then with edits too.
import { addHost } from './internet.js'
import { startMember } from './members.js'
import { note } from './score.js'
import { described, openTown, openVorldTown, type Town } from './town.js'

const PORT = 2567
const PATCH_MS = 100
/** They run from the source, where Colyseus is installed. */
const programOf = (name: string): URL => new URL(`../../../experiments/lab/colyseus/${name}.js`, import.meta.url)
const host = await addHost()

async function report(title: string, town: Town): Promise<void> {
  note(`${title}, walking: ${described(await town.walk())}`)
  note(`${title}, editing: ${described(await town.edit())}`)
  await town.close()
}

for (const count of (process.env.USERS ?? '15,40').split(',').map(Number)) {
  const server = await startMember(host, programOf('server'), { port: PORT, patchMs: PATCH_MS })
  const settings = { contact: `ws://${host.ip}:${PORT}`, patchMs: PATCH_MS }
  await report(`${count} on Colyseus`, await openTown(count, programOf('client'), () => settings, [server]))
  await report(`${count} on Vorld`, await openVorldTown(count))
}
