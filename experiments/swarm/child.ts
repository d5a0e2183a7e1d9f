// A process that runs some of a swarm's peers, and does with them what it is told.
import { enterSteered, type Entered } from '../../src/peer/enter.js'
import type { WorldObject } from '../../src/index.js'
import { add } from '../../src/model/maths.js'
import { nodePlatform } from '../../src/platform/node/platform.js'
import { ignore } from '../../src/async/signals.js'
import { sharedNow, type Answers, type Course, type Observation, type Request, type Reply } from './requests.js'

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

async function enter({
  agent: number,
  options,
  course
}: Extract<Request, { kind: 'enter' }>): Promise<Answers['enter']> {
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

async function exit(number: number, how: 'leave' | 'crash'): Promise<true> {
  const agent = agents.get(number)
  agents.delete(number)
  if (how === 'crash') agent?.entered?.driver.halt()
  agent?.giveUp.abort()
  await agent?.entered?.peer.leave()
  return true
}

function observe(agent: number, entered: Entered, atMs: number): Observation {
  const { driver, peer } = entered
  const seconds = (atMs - sharedNow()) / 1000
  const { position, velocity } = peer.avatar
  const sightings = driver.drive((overlay, now) => overlay.look(now))
  const { bytesSent, bytesReceived, framesSent, framesReceived, dials, links } = driver.stats()
  const gossip = driver.gossipTraffic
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

function observeAll(atMs: number): Answers['observe'] {
  const lateMs = sharedNow() - atMs
  const observations = [...agents].flatMap(([agent, { entered }]) => (entered ? observe(agent, entered, atMs) : []))
  const { user, system } = process.cpuUsage()
  return { observations, lateMs, cpuSeconds: (user + system) / 1e6 }
}

async function handle(request: Request): Promise<Answers[keyof Answers] | void> {
  if (request.kind === 'observe') return observeAll(request.atMs)
  if (request.kind === 'enter') return enter(request)
  if (request.kind === 'exit') return exit(request.agent, request.how)
  const agent = agents.get(request.agent)
  if (request.kind === 'move') return agent && steer(Object.assign(agent, { course: request.course }))
  if (!agent?.entered) throw new Error('the peer is not in the world')
  const { peer, driver } = agent.entered
  switch (request.kind) {
    case 'spawn': {
      const { position, lasting } = request
      return (await peer.spawn({ name: OBJECT_NAME, position, lasting, shared: true, props: { value: 0 } })).id
    }
    case 'edit': {
      const objects = objectsOf(agent.entered)
      const object = objects.at(Math.floor(request.pick * objects.length))
      if (!object) throw new Error('no object is in view')
      await object.set({ props: { value: request.value } })
      return object.id
    }
    case 'list':
      return driver.tiles.register(request.key)
    case 'lookUp': {
      let requests = 0
      const { contacts } = await driver.tiles.lookUp(request.key, () => requests++)
      return { contacts: contacts.length, requests }
    }
  }
}

const reply = (message: Reply): void => {
  if (process.connected) process.send?.(message)
}

process.on('message', (requests: Request[]) => {
  for (const request of requests) {
    const outcome = handle(request)
    if (!('ticket' in request)) outcome.catch(ignore)
    else {
      const { ticket } = request
      outcome.then(
        value => reply({ ticket, value: value! }),
        (error: Error) => reply({ ticket, error: error.message })
      )
    }
  }
})
// Ctrl-C reaches this process too, and the coordinator has its peers leave in order.
process.on('SIGINT', ignore)
process.on('disconnect', () => process.exit())
process.send?.('ready')
