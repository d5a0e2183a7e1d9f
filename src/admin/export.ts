// `vorld export`: a peer enters the world for as long as it takes to read it from its keepers.
import { access, constants, open, readFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import { equalBytes } from '../../overlay/index.js'
import { visitWorld } from './visit.js'
import { VorldError } from '../api/errors.js'
import { nodePlatform } from '../platform/node/platform.js'
import { decodeInvite } from '../peer/entry/invite.js'
import { storageError } from '../storage/disk.js'
import { regularFile, replaceNamed } from '../storage/replace.js'
import { ignore } from '../async/signals.js'
import type { Page } from '../world/index.js'
import {
  decodeCheckpoint,
  encodeCheckpoint,
  MAGIC,
  MAX_CHECKPOINT_BYTES,
  type Checkpoint
} from '../formats/checkpoint/format.js'

export interface Source {
  data?: string
  invite?: string
  scope: Checkpoint['scope']
}

/** Only an earlier checkpoint is written over. */
async function checkTarget(path: string): Promise<void> {
  const file = await regularFile(path)
  await access(dirname(file), constants.W_OK)
  const handle = await open(file).catch((error: NodeJS.ErrnoException) =>
    error.code === 'ENOENT' ? undefined : Promise.reject(error)
  )
  const head = await handle?.read(new Uint8Array(MAGIC.length)).catch(ignore)
  await handle?.close()
  if (!handle || (head && (head.bytesRead === 0 || equalBytes(head.buffer, MAGIC)))) return
  throw new VorldError('bad-option', `The file ${path} exists and is not a checkpoint; name another.`)
}

async function collect({ data, invite, scope }: Source, file: string): Promise<Checkpoint> {
  if (scope === 'inventory' && data !== undefined && !(await nodePlatform.readPerson(data)))
    throw new VorldError('bad-option', `The data folder ${data} holds no identity.`)
  const earlier = await readFile(file)
    .then(bytes => decodeCheckpoint(bytes, file))
    .catch(ignore)
  const visit = await visitWorld({ data, invite })
  const { peer, calls, secret, door, reach, settings } = visit
  try {
    const pages: Page[] = []
    const counts = await calls.askKeeping<{ objects: number; records: number }>((keeping, now, done) =>
      keeping.collect(now, scope, page => void pages.push(page), done)
    )
    const { definition } = visit
    const isSuccessor =
      scope === 'world' && earlier?.scope === scope && equalBytes(earlier.definition.hash, definition.hash)
    // The ledger deletes no record, and an object goes only by a removal.
    if (
      isSuccessor &&
      (counts.records < earlier.records || calls.call(({ keeping }) => keeping.countLost(earlier.pages, pages)) > 0)
    ) {
      const remedy = 'start more of its peers, restore that file to it, or name another file'
      throw new VorldError('unreachable', `Less of this world can be reached than ${file} already holds; ${remedy}.`)
    }
    const statements = door.gate?.roster.all.map(({ bytes }) => bytes)
    const members = statements && { ticket: decodeInvite(peer.invite).ticket!, statements }
    const network = settings.current?.bytes
    return { ...counts, scope, definition, secret, members, network, isExposed: reach.isExposed, pages }
  } finally {
    await peer.leave()
  }
}

export async function exportCheckpoint(file: string, source: Source): Promise<Checkpoint> {
  const explain = (cause: unknown): never => {
    throw storageError(`The file ${file}`, cause)
  }
  await checkTarget(file).catch(explain)
  const checkpoint = await collect(source, file)
  const pieces = encodeCheckpoint(checkpoint)
  if (pieces.reduce((sum, { length }) => sum + length, 0) > MAX_CHECKPOINT_BYTES) {
    throw new VorldError('too-large', 'The checkpoint would be larger than 2 GiB.')
  }
  await replaceNamed(file, Buffer.concat(pieces)).catch(explain)
  return checkpoint
}
