// A program that uses the library: it enters a world, and then runs the tasks that it is sent.
import { pathToFileURL } from 'node:url'
import { runInThisContext } from 'node:vm'
import type { Library } from './users.js'

const [path, options] = process.argv.slice(2)
const library: Library = await import(pathToFileURL(path).href)
const peer = await library.enterWorld(JSON.parse(options))

async function perform({ task, input }: { task: string; input: unknown }): Promise<void> {
  process.send!({ result: await runInThisContext(`(${task})`)(peer, input, library) })
}

process.on('message', message => void perform(message as never))
process.on('disconnect', () => void peer.leave().then(() => process.exit()))
process.send!({ result: { invite: peer.invite, url: peer.url } })
