// What a JSON-RPC client can ask of a peer. Shapes are checked here, and values by the library.
import { z } from 'zod'
import { VorldError, type Peer, type PeerEvents } from '../../src/index.js'
import { INVALID_PARAMS, REFUSED, RpcError } from './errors.js'
import { notify, serve, type Channel, type Methods } from './server.js'

const Vector = z.tuple([z.number(), z.number(), z.number()], 'expected [x, y, z]')
const Nothing = z.union([z.strictObject({}), z.tuple([])], 'expected none')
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
const Subscribe = z.strictObject({ events: z.array(z.enum(['enter', 'move', 'leave', 'chat', 'message'])) })

function method<Params>(shape: z.ZodType<Params>, run: (params: Params) => unknown): (params: unknown) => unknown {
  return async params => {
    const parsed = shape.safeParse(params ?? {})
    if (!parsed.success) {
      const [{ path, message }] = parsed.error.issues
      throw new RpcError(INVALID_PARAMS, `${z.core.toDotPath(['params', ...path])}: ${message}`)
    }
    try {
      return await run(parsed.data)
    } catch (error) {
      if (!(error instanceof VorldError)) throw error
      const code = error.code === 'bad-option' || error.code === 'bad-coordinates' ? INVALID_PARAMS : REFUSED
      throw new RpcError(code, error.message, { reason: error.code })
    }
  }
}

function toJson(event: PeerEvents[keyof PeerEvents]): object {
  if (!('data' in event)) return event
  const { from, data } = event
  return typeof data === 'string' ? { from, text: data } : { from, base64: Buffer.from(data).toString('base64') }
}

/** Announces `ready`, then answers calls until input ends. */
export async function servePeer(peer: Peer, channel: Channel): Promise<void> {
  let listeners: Array<() => void> = []
  const subscribe = (events: Array<keyof PeerEvents>): void => {
    for (const remove of listeners) remove()
    listeners = [...new Set(events)].map(name => peer.on(name, event => notify(channel.output, name, toJson(event))))
  }
  const methods: Methods = new Map([
    ['move', method(Move, motion => peer.move(motion))],
    ['look', method(Nothing, () => ({ ...peer.look(), objects: [] }))],
    ['teleport', method(z.strictObject({ position: Vector }), ({ position }) => peer.teleport(position))],
    ['chat', method(z.strictObject({ text: z.string() }), ({ text }) => peer.chat(text))],
    ['send', method(Send, ({ text, base64 = '', to }) => peer.send(text ?? Buffer.from(base64, 'base64'), { to }))],
    ['stats', method(Nothing, () => peer.stats())],
    ['invite', method(Nothing, () => ({ invite: peer.invite, url: peer.url }))],
    ['subscribe', method(Subscribe, ({ events }) => subscribe(events))]
  ])
  notify(channel.output, 'ready', { id: peer.id, invite: peer.invite, url: peer.url })
  await serve(methods, channel)
}
