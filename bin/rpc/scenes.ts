// The JSON-RPC methods for scenes: revising the world's, and carrying objects between worlds as files.
import { z } from 'zod'
import type { Files, Peer, SceneSource } from '../../src/index.js'
import { mapOf, method, Vector } from './method.js'
import type { Methods } from './server.js'

const Named = z.strictObject({ id: z.string() })
const InBase64 = z.record(z.string(), z.base64())
const Urls = z.string().array().optional()
const Revision = z
  .strictObject({
    scene: z.union([z.string(), mapOf<object>()], "expected a path, a scene's text, or an object").optional(),
    files: InBase64.optional(),
    maxSpeed: z.number().optional(),
    teleports: z.boolean().optional(),
    rendezvous: Urls,
    iceServers: Urls
  })
  .refine(({ scene, files }) => scene === undefined || files === undefined, 'expected scene or files, not both')
  // No files at all would read as a scene with nothing in it.
  .refine(
    ({ files }) => !files || Object.keys(files).some(path => path.includes('.')),
    "expected a scene's file among files"
  )
const Spawn = z
  .strictObject({ text: z.string().optional(), files: InBase64.optional(), position: Vector.optional() })
  .refine(({ text, files }) => (text === undefined) !== (files === undefined), 'expected either text or files')

const mapFiles = <From, To>(files: Record<string, From>, convert: (file: From) => To): Record<string, To> =>
  Object.fromEntries(Object.entries(files).map(([path, file]) => [path, convert(file)]))
const decoded = (files: Record<string, string>): Files => mapFiles(files, file => Buffer.from(file, 'base64'))

export function sceneMethods(peer: Peer): Methods {
  function revise({ files, ...changes }: z.infer<typeof Revision>): Promise<void> {
    const scene: SceneSource | undefined = files ? decoded(files) : changes.scene
    return peer.revise({ ...changes, scene })
  }

  async function exportScene({ id }: z.infer<typeof Named>): Promise<object> {
    return { files: mapFiles(await peer.exportScene(id), file => Buffer.from(file).toString('base64')) }
  }

  async function spawnScene({ text = '', files, position }: z.infer<typeof Spawn>): Promise<object> {
    const { filesOf } = await import('../../src/formats/given.js')
    const warnings: string[] = []
    const onWarning = (warning: string): unknown => warnings.push(warning)
    const made = await peer.spawnScene(files ? decoded(files) : filesOf(text), position, { onWarning })
    return { ids: made.map(({ id }) => id), warnings }
  }

  return new Map([
    ['revise', method(Revision, revise)],
    ['describe', method(Named, ({ id }) => ({ objects: peer.describe(id) }))],
    ['exportScene', method(Named, exportScene)],
    ['spawnScene', method(Spawn, spawnScene)]
  ])
}
