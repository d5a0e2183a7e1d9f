// The library in a browser. index.ts exports the same names.
import type { EnterOptions, Files, IdentityOptions, Model, ModelOptions, Peer } from './api/types.js'
import { enter } from './peer/enter.js'
import { importHeld } from './formats/models/import.js'
import { exportFrom, importInto } from './storage/identity.js'
import { loadModelTools } from './platform/web/load-model-tools.js'
import { webPlatform } from './platform/web/platform.js'

export type * from './api/types.js'
export { createBot } from './peer/bot/bot.js'
export { iceServerOf, type IceServer } from './net/node/ice-servers.js'
export { VorldError, type VorldErrorCode } from './api/errors.js'

/** Found, join or reopen a world. Resolves once the peer has its place; rejects with a `VorldError`. */
export function enterWorld(options: EnterOptions = {}): Promise<Peer> {
  return enter(options, webPlatform)
}

/** The person whose keys a store holds, as one line of text. Whoever reads it can act as that person. */
export function exportIdentity(data: string): Promise<string> {
  return exportFrom(webPlatform, data)
}

/** Makes an exported person the one who enters with `data`, and resolves to their id. */
export function importIdentity(data: string, identity: string, options: IdentityOptions = {}): Promise<string> {
  return importInto(webPlatform, data, identity, options)
}

/** Converts the glTF, GLB, OBJ or 3DS among the files. It can refer to the others, and to nothing else. */
export function importModel(files: Files, options: ModelOptions = {}): Promise<Model> {
  return importHeld(files, options, loadModelTools)
}
