// One peer that walks, edits, makes and removes objects, and shares and reads models.
import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { seededRandom } from '../../overlay/index.js'
import { enterSteered } from '../../src/peer/enter.js'
import { importModel, VorldError, type WorldObject } from '../../src/index.js'
import { nodePlatform } from '../../src/platform/node/platform.js'
import { ownSettings, serve } from './members.js'
import { AOI, onSteps, walkOf, type Walk } from './walks.js'

/** The world has a fixed size, so that what its peers hold can level off. */
const [BOARDS, MODELS] = [60, 8]
const settings = ownSettings<Walk & { contact?: string; data: string }>()
const { contact, data, index, size } = settings
const [motionAt, random] = [walkOf(settings), seededRandom(index)]
const way = contact ? { invite: contact } : { world: { aoi: AOI } }
const options = { ...way, data, host: '0.0.0.0', at: motionAt(Date.now()).position }
const { peer, node } = await enterSteered(options, nodePlatform)
let isLeaving = false
onSteps(settings, nowMs => isLeaving || peer.move(motionAt(nowMs)))

/** Rough ground of 3,000 triangles. */
async function addModel(): Promise<string> {
  const [side, lines] = [40, new Array<string>()]
  for (let at = 0; at < side * side; at++) lines.push(`v ${at % side} ${random()} ${Math.floor(at / side)}`)
  for (let at = 1; at < side * (side - 1); at++)
    if (at % side) lines.push(`f ${at} ${at + side} ${at + side + 1} ${at + 1}`)
  const { levels } = await importModel({ 'ground.obj': new TextEncoder().encode(lines.join('\n')) })
  return peer.addAsset(levels).id
}

if (!contact) {
  const models: string[] = []
  while (models.length < MODELS) models.push(await addModel())
  for (let made = 0; made < BOARDS; made++)
    await peer.spawn({
      position: [size * random(), 0, size * random()],
      shared: true,
      props: { model: models[made % MODELS] }
    })
}

const done = { edits: 0, passing: 0, models: 0, refused: 0 }
const read = new Set<string>()
const anyBoard = (): WorldObject | undefined => {
  const boards = peer.look().objects.filter(({ lasting }) => lasting)
  return boards[Math.floor(random() * boards.length)]
}

function repeat(everyMs: number, name: keyof typeof done, act: () => Promise<boolean>): void {
  const refuse = (error: unknown): void => {
    if (!(error instanceof VorldError)) throw error
    done.refused++
  }
  setInterval(() => void act().then(isDone => (done[name] += Number(isDone)), refuse), everyMs)
}

repeat(1000, 'edits', async () => {
  const board = anyBoard()
  await board?.set({ props: { by: index, mark: random() } })
  return board !== undefined
})
repeat(5000, 'passing', async () => {
  const object = await peer.spawn({ position: peer.avatar.position, lasting: false })
  await sleep(2000)
  await object.remove()
  return true
})
repeat(3000, 'models', async () => {
  const model = anyBoard()?.props.model
  if (typeof model !== 'string' || read.has(model)) return false
  read.add(model)
  await peer.readAsset(model)
  return true
})

function held(): Record<string, number> {
  globalThis.gc!()
  const [{ heapUsed, external, rss }, connections] = [process.memoryUsage(), node.getConnections()]
  return {
    heap: (heapUsed + external) / 1e6,
    resident: rss / 1e6,
    files: readdirSync('/proc/self/fd').length,
    handles: process.getActiveResourcesInfo().length,
    connections: connections.length,
    streams: connections.flatMap(({ streams }) => streams).length,
    topics: peer.stats().gossip.topics
  }
}

function leave(): Promise<void> {
  isLeaving = true
  return peer.leave()
}
serve({ invite: peer.invite }, { held, done: () => done, leave })
