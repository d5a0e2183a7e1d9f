// A process that runs some of a swarm's peers, and does with them what it is told.
import { enterSteered, type Entered } from '../../src/peer/enter.js'
import type { WorldObject, EnterOptions, Vector3 } from '../../src/index.js'
import { add } from '../../src/model/maths.js'
import { nodePlatform } from '../../src/platform/node/platform.js'
import { ignore } from '../../src/async/signals.js'
import { sharedNow, type Course, type Observation, type Request, type Reply } from './requests.js'

/** Tells a swarm's objects from those that the world had. */
const OBJECT_NAME = 'swarm object'

interface Agent {
  course: Course
  /** From when it can be moved, which is before it has its place. */
  entered: Entered | undefined
  readonly giveUp: AbortController
}

const agents = new Map<number, Agent>()

function steer({ entered, course: { atMs, position, velocity } }: Agent): void {
  entered?.peer.move({ position: add(position, velocity, (sharedNow() - atMs) / 1000), velocity })
}

function objectsOf({ peer }: Entered): WorldObject[] {
  return peer.look().objects.filter(({ name }) => name === OBJECT_NAME)
}

async function enter(number: number, options: EnterOptions, course: Course): Promise<{ id: string; invite: string }> {
  const agent: Agent = { course, entered: undefined, giveUp: new AbortController() }
  agents.set(number, agent)
  const furnish = async (entered: Entered): Promise<void> => steer(Object.assign(agent, { entered }))
  try {
    const enterOptions = { ...options, at: course.position, servePage: false, signal: agent.giveUp.signal }
    const { peer } = await enterSteered(enterOptions, nodePlatform, { furnish })
    return { id: peer.id, invite: peer.invite }
  } catch (error) {
    agents.delete(number)
    throw error
  }
}

async function exit(number: number, how: 'leave' | 'crash'): Promise<void> {
  const agent = agents.get(number)
  agents.delete(number)
  if (how === 'crash') agent?.entered?.driver.halt()
  agent?.giveUp.abort()
  await agent?.entered?.peer.leave()
}

function observe(agent: number, entered: Entered, atMs: number): Observation {
  const { driver, peer } = entered
  const seconds = (atMs - sharedNow()) / 1000
  const { position, velocity } = peer.avatar
  const sightings = driver.drive((overlay, now) => overlay.look(now))
  const { bytesSent, bytesReceived, framesSent, framesReceived, dials, links } = driver.stats()
  const gossip = driver.stack.gossip.traffic
  return {
    agent,
    position: add(position, velocity, seconds),
    sees: sightings.map(({ peerRecord, position, velocity, ageMs }) => ({
      id: peerRecord.id,
      position: add(position, velocity, seconds),
      ageMs
    })),
    values: objectsOf(entered).map(({ id, props }) => [id, Number(props.value)]),
    links,
    counters: {
      up: bytesSent + gossip.bytesSent,
      down: bytesReceived + gossip.bytesReceived,
      framesUp: framesSent + gossip.writes,
      framesDown: framesReceived + gossip.reads,
      gossipUp: gossip.bytesSent,
      dials
    }
  }
}

function observeAll(_: number, atMs: number): { observations: Observation[]; lateMs: number; cpuSeconds: number } {
  const lateMs = sharedNow() - atMs
  const observations = [...agents].flatMap(([agent, { entered }]) => (entered ? observe(agent, entered, atMs) : []))
  const { user, system } = process.cpuUsage()
  return { observations, lateMs, cpuSeconds: (user + system) / 1e6 }
}

function inWorld(agent: number): Entered {
  const entered = agents.get(agent)?.entered
  if (!entered) throw new Error('the peer is not in the world')
  return entered
}

/** Each takes an agent's number first. `spawn` and `edit` give the object's id, once the change is acknowledged. */
const HANDLERS = {
  enter,
  exit,
  observeAll,
  move(number: number, course: Course): void {
    const agent = agents.get(number)
    if (agent) steer(Object.assign(agent, { course }))
  },
  async spawn(agent: number, position: Vector3, lasting: boolean): Promise<string> {
    const options = { name: OBJECT_NAME, position, lasting, shared: true, props: { value: 0 } }
    return (await inWorld(agent).peer.spawn(options)).id
  },
  async edit(agent: number, pick: number, value: number): Promise<string> {
    const objects = objectsOf(inWorld(agent))
    const object = objects.at(Math.floor(pick * objects.length))
    if (!object) throw new Error('no object is in view')
    await object.set({ props: { value } })
    return object.id
  },
  list: (agent: number, key: string) => inWorld(agent).driver.stack.tiles.register(key),
  async lookUp(agent: number, key: string): Promise<{ contacts: number; requests: number }> {
    let requests = 0
    const { contacts } = await inWorld(agent).driver.stack.tiles.lookUp(key, () => requests++)
    return { contacts: contacts.length, requests }
  }
}

export type Handlers = typeof HANDLERS

async function handle({ name, args, ticket }: Request): Promise<void> {
  const call = async (): Promise<unknown> => Reflect.apply(HANDLERS[name as keyof Handlers], undefined, args)
  const outcome = await call().then(
    value => ({ value }),
    (error: Error) => ({ error: error.message })
  )
  if (ticket !== undefined && process.connected) process.send?.({ ticket, ...outcome } satisfies Reply)
}

process.on('message', (requests: Request[]) => requests.forEach(request => void handle(request)))
// Ctrl-C reaches this process too, and the coordinator has its peers leave in order.
process.on('SIGINT', ignore)
process.on('disconnect', () => process.exit())
process.send?.('ready')
