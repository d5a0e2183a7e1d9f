// What a user does, through any interface. Each task throws unless it gets what it should.
// oxlint-disable typescript/await-thenable -- over JSON-RPC, `look` is a promise
import type { ObjectOptions, Peer, View } from '../../../src/index.js'
import type { Library } from './users.js'

/** 500 calls are open at a time. Returns the ids. */
export async function spawnAll(peer: Peer, objects: ObjectOptions[]): Promise<string[]> {
  const [waiting, ids] = [objects.entries(), new Array<string>()]
  const work = async (): Promise<void> => {
    for (const [index, options] of waiting) ids[index] = (await peer.spawn(options)).id
  }
  await Promise.all(Array.from({ length: 500 }, work))
  return ids
}

export async function editAll(peer: Peer, ids: string[]): Promise<void> {
  const waiting = ids.entries()
  const work = async (): Promise<void> => {
    for (const [score, id] of waiting) await peer.object(id)!.set({ props: { score: -1 - score } })
  }
  await Promise.all(Array.from({ length: 500 }, work))
}

export async function removeAll(peer: Peer, ids: string[]): Promise<void> {
  const waiting = ids.values()
  const work = async (): Promise<void> => {
    for (const id of waiting) await peer.object(id)!.remove()
  }
  await Promise.all(Array.from({ length: 500 }, work))
}

/** For a second. Returns how many it made. */
export async function editInTurn(peer: Peer, ids: string[]): Promise<number> {
  let edits = 0
  for (const endMs = performance.now() + 1000; performance.now() < endMs; edits++)
    await peer.object(ids[edits % ids.length])!.set({ props: { edits } })
  return edits
}

/** For a second. Returns how often. */
export async function lookInTurn(peer: Peer, count: number): Promise<number> {
  const read = ({ objects }: View): number => objects.filter(({ position }) => position[1] > 0).length
  let looks = 0
  for (const endMs = performance.now() + 1000; performance.now() < endMs; looks++) {
    const view: View | Promise<View> = peer.look()
    // With the library, a program reads what it gets in the same turn.
    const seen = await (view instanceof Promise ? view.then(read) : read(view))
    if (seen !== count) throw new Error(`look lists ${seen} of ${count} objects`)
  }
  return looks
}

export async function seeAll(peer: Peer, count: number): Promise<void> {
  for (const endMs = performance.now() + 60_000; (await peer.look()).objects.length < count;) {
    if (performance.now() > endMs) throw new Error(`not all ${count} objects came within a minute`)
    await new Promise(resolve => setTimeout(resolve, 100))
  }
}

export const addAsset = (peer: Peer, bytes: Uint8Array): string => peer.addAsset(bytes).id

export async function readAsset(peer: Peer, { id, length }: { id: string; length: number }): Promise<void> {
  if ((await peer.readAsset(id)).length !== length) throw new Error('the asset came short')
}

export async function importModel(_: Peer, text: string, library: Library): Promise<void> {
  await library.importModel({ 'hills.obj': new TextEncoder().encode(text) })
}
