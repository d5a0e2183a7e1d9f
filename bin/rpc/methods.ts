// What a JSON-RPC client can ask of a peer.
import { z } from 'zod'
import type { Json, Peer, PeerEvents } from '../../src/index.js'
import { landMethods } from './land.js'
import { ledgerMethods } from './ledger.js'
import { memberMethods } from './members.js'
import { method, Nothing, Vector } from './method.js'
import { objectMethods, objectToJson, objectToText, PROP_CHANGES, propChanges } from './objects.js'
import { sceneMethods } from './scenes.js'
import { JsonText, notify, serve, type Channel, type Methods } from './server.js'

const Move = z.strictObject({
  position: Vector,
  velocity: Vector.optional(),
  acceleration: Vector.optional(),
  orientation: z.tuple([z.number(), z.number(), z.number(), z.number()], 'expected [x, y, z, w]').optional(),
  angularVelocity: Vector.optional(),
  animation: z.number().optional()
})
const Send = z
  .strictObject({
    text: z.string().optional(),
    base64: z.base64().optional(),
    to: z.union([z.string(), Vector], "expected a peer's id or [x, y, z]").optional()
  })
  .refine(({ text, base64 }) => (text === undefined) !== (base64 === undefined), 'expected either text or base64')
const Save = z.strictObject({
  key: z.string(),
  value: z.custom<Json>(value => value !== undefined, 'expected a value, or null to clear it')
})
const Saved = z.strictObject({ key: z.string(), person: z.string().optional() })

/** The params of each event's notification. */
const NOTIFICATIONS: { [Name in keyof PeerEvents]: (event: PeerEvents[Name]) => object } = {
  enter: avatar => avatar,
  move: avatar => avatar,
  leave: avatar => avatar,
  props: change => change,
  chat: line => line,
  message: ({ from, data }) =>
    typeof data === 'string' ? { from, text: data } : { from, base64: Buffer.from(data).toString('base64') },
  add: objectToJson,
  change: ({ object, props }) => ({ object: objectToJson(object), props }),
  remove: objectToJson,
  event: event => ({ ...event, object: objectToJson(event.object) }),
  lost: objectToJson,
  error: ({ object, behaviour, error, message }) => ({
    object: objectToJson(object),
    behaviour,
    message,
    stack: error instanceof Error ? error.stack : null
  }),
  warning: warning => ({ ...warning, object: objectToJson(warning.object) }),
  cheat: cheat => cheat,
  storage: trouble => trouble,
  ledger: status => status,
  revise: world => world,
  ground: square => square,
  expelled: notice => notice,
  rendezvous: status => status
}
const Subscribe = z.strictObject({ events: z.array(z.enum(Object.keys(NOTIFICATIONS) as Array<keyof PeerEvents>)) })

/** Announces `ready`, then answers calls until input ends. */
export async function servePeer(peer: Peer, channel: Channel): Promise<void> {
  let listeners: Array<() => void> = []
  const listen = <Name extends keyof PeerEvents>(name: Name): (() => void) =>
    peer.on(name, event => notify(channel.output, name, NOTIFICATIONS[name](event)))
  const look = (): JsonText => {
    const { peers, objects } = peer.look()
    return new JsonText(`{"peers":${JSON.stringify(peers)},"objects":[${objects.map(objectToText).join()}]}`)
  }
  const subscribe = (events: Array<keyof PeerEvents>): void => {
    for (const remove of listeners) remove()
    listeners = [...new Set(events)].map(listen)
  }
  const methods: Methods = new Map([
    ['move', method(Move, motion => peer.move(motion))],
    ['look', method(Nothing, look)],
    ['teleport', method(z.strictObject({ position: Vector }), ({ position }) => peer.teleport(position))],
    ['chat', method(z.strictObject({ text: z.string() }), ({ text }) => peer.chat(text))],
    ['send', method(Send, ({ text, base64 = '', to }) => peer.send(text ?? Buffer.from(base64, 'base64'), { to }))],
    ['rename', method(z.strictObject({ name: z.string() }), ({ name }) => peer.rename(name))],
    ['dress', method(z.strictObject({ outfit: z.string() }), ({ outfit }) => peer.dress(outfit))],
    ['props', method(z.strictObject(PROP_CHANGES), ({ props, unset }) => peer.setProps(propChanges(props, unset)))],
    ['avatar', method(Nothing, () => peer.avatar)],
    ['world', method(Nothing, () => peer.world)],
    ['save', method(Save, ({ key, value }) => peer.save(key, value))],
    ['saved', method(Saved, ({ key, person }) => peer.saved(key, person))],
    ['explain', method(z.strictObject({ id: z.string().optional() }), ({ id }) => peer.explain(id))],
    ['stats', method(Nothing, () => peer.stats())],
    ['invite', method(Nothing, () => ({ invite: peer.invite, url: peer.url }))],
    ['testInvite', method(Nothing, () => peer.testInvite())],
    ['createCode', method(Nothing, async () => ({ code: await peer.createCode() }))],
    [
      'answerCode',
      method(z.strictObject({ code: z.string() }), async ({ code }) => ({ answer: await peer.answerCode(code) }))
    ],
    ['acceptAnswer', method(z.strictObject({ answer: z.string() }), ({ answer }) => peer.acceptAnswer(answer))],
    ['network', method(Nothing, () => peer.network)],
    ['subscribe', method(Subscribe, ({ events }) => subscribe(events))],
    ...objectMethods(peer),
    ...landMethods(peer),
    ...sceneMethods(peer),
    ...memberMethods(peer),
    ...ledgerMethods(peer)
  ])
  notify(channel.output, 'ready', { id: peer.id, invite: peer.invite, url: peer.url })
  await serve(methods, channel)
}
