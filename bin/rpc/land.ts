// The land over JSON-RPC.
import { z } from 'zod'
import type { Peer } from '../../src/index.js'
import { method, Nothing, Vector } from './method.js'
import type { Methods } from './server.js'

const Place = z.strictObject({ x: z.number(), z: z.number() })
const Stroke = z.strictObject({ position: Vector, radius: z.number(), continues: z.boolean().optional() })

export function landMethods(peer: Peer): Methods {
  return new Map([
    ['groundAt', method(Place, at => peer.groundAt(at.x, at.z))],
    ['paintAt', method(Place, at => peer.paintAt(at.x, at.z))],
    ['changedGround', method(Nothing, () => peer.changedGround())],
    ['sculpt', method(Stroke.extend({ by: z.number() }), stroke => peer.sculpt(stroke))],
    ['flatten', method(Stroke.extend({ height: z.number().optional() }), stroke => peer.flatten(stroke))],
    ['paint', method(Stroke.extend({ color: z.string().nullable() }), stroke => peer.paint(stroke))],
    ['undoStroke', method(Nothing, () => peer.undoStroke())]
  ])
}
