// The JSON-RPC methods that keep people out.
import { z } from 'zod'
import type { Peer } from '../../src/index.js'
import { method, Nothing } from './method.js'
import type { Methods } from './server.js'

const CreateInvite = z.strictObject({ expiresIn: z.number().optional() })
const RevokeInvite = z.strictObject({ invite: z.string(), expel: z.boolean().optional() })

export function memberMethods(peer: Peer): Methods {
  const createInvite = (options: z.infer<typeof CreateInvite>): object => {
    const invite = peer.createInvite(options)
    return { invite, url: peer.url && new URL(`#${invite}`, peer.url).href }
  }
  return new Map([
    ['decrees', method(Nothing, () => peer.decrees())],
    ['members', method(Nothing, () => peer.members())],
    ['createInvite', method(CreateInvite, createInvite)],
    ['revokeInvite', method(RevokeInvite, ({ invite, expel }) => peer.revokeInvite(invite, { expel }))]
  ])
}
