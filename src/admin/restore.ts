// `vorld restore`: a checkpoint's pages go into a data folder, whose peer then brings them to the world's keepers.
import { open, type FileHandle } from 'node:fs/promises'
import { equalBytes } from '../../overlay/index.js'
import type { World } from '../api/types.js'
import { newSecret, resetDefinition } from '../identity/definition.js'
import { enterSteered, type Entered } from '../peer/enter.js'
import { founding, type Intent } from '../peer/entry/intent.js'
import { VorldError } from '../api/errors.js'
import { personFrom, type Person } from '../identity/keys.js'
import { decodeSettings, type NetworkSettings } from '../net/settings/settings.js'
import { nodePlatform } from '../platform/node/platform.js'
import { storageError } from '../storage/disk.js'
import { MAX_QUOTA_BYTES } from '../storage/limits.js'
import type { Store } from '../storage/store.js'
import { ProofCache } from '../wire/proofs.js'
import { unlessMalformed } from '../wire/schema.js'
import { checkHead, decodeCheckpoint, HEAD_BYTES, type Checkpoint } from '../formats/checkpoint/format.js'

const MOVE_IDENTITY = '"vorld identity export --data OLD | vorld identity import --data NEW"'

function opening({ definition, secret, members }: Checkpoint): Intent {
  return { kind: 'open', worldId: definition.world.id, definition, secret, ...members, remembered: [] }
}

/** Checks the pages by restoring them into a peer that has no disk and no contacts. */
async function tryOut(checkpoint: Checkpoint, file: string, proofs: ProofCache): Promise<void> {
  const { peer, calls } = await enterSteered({ servePage: false }, nodePlatform, {
    decide: () => opening(checkpoint),
    proofs
  })
  try {
    for (const page of checkpoint.pages) calls.call(({ keeping }, now) => keeping.restore(now, page, true))
  } catch (cause) {
    if (!(cause instanceof VorldError)) throw cause
    throw new VorldError('bad-option', `The checkpoint ${file} cannot be restored: ${cause.message}`, { cause })
  } finally {
    await peer.leave()
  }
}

function networkOf({ network, definition }: Checkpoint, file: string): NetworkSettings | undefined {
  if (!network) return undefined
  const settings = unlessMalformed(() => decodeSettings(network, definition.hash))
  if (settings && equalBytes(settings.founder, definition.founder)) return settings
  throw new VorldError('bad-option', `The checkpoint ${file} names relays that its world's founder has not.`)
}

async function checkRightToReset({ scope, definition }: Checkpoint, data: string): Promise<void> {
  if (scope !== 'world')
    throw new VorldError('bad-option', "A reset needs a whole world's checkpoint, not an inventory's.")
  const seed = await nodePlatform.readPerson(data)
  if (seed && equalBytes(personFrom(seed).key, definition.founder)) return
  const lack = `Only the founder (${definition.world.founder}) may reset this world, and ${data} does not hold that identity`
  throw new VorldError('forbidden', `${lack}; bring it there with ${MOVE_IDENTITY}.`)
}

/** A file that is no checkpoint is refused by its first bytes, however large it is. */
async function readChecked(file: string): Promise<Uint8Array> {
  let handle: FileHandle | undefined
  try {
    handle = await open(file)
    // Only a regular file can be read twice.
    const isRegular = (await handle.stat()).isFile()
    const { buffer, bytesRead } = await handle.read(new Uint8Array(HEAD_BYTES), 0, HEAD_BYTES, isRegular ? 0 : null)
    const head = buffer.subarray(0, bytesRead)
    checkHead(head, file)
    return isRegular ? await handle.readFile() : Buffer.concat([head, await handle.readFile()])
  } catch (cause) {
    if (cause instanceof VorldError) throw cause
    throw new VorldError('bad-option', storageError(`The file ${file}`, cause).message, { cause })
  } finally {
    await handle?.close()
  }
}

export interface Restored {
  checkpoint: Checkpoint
  /** The one that now holds it: with `reset`, a new one. */
  world: World
  /** All that the folder now holds, as a quota counts it. */
  bytes: number
}

export async function restoreCheckpoint(file: string, data: string, reset: boolean): Promise<Restored> {
  const checkpoint = decodeCheckpoint(await readChecked(file), file)
  const network = networkOf(checkpoint, file)
  if (reset) await checkRightToReset(checkpoint, data)
  const proofs = new ProofCache()
  await tryOut(checkpoint, file, proofs)

  let founder: Person | undefined
  function decide({ kept: { world, contacts }, folder }: Store, person: Person): Intent {
    if (world && reset) {
      const remedy = `give it a new folder, with the founder's identity: ${MOVE_IDENTITY}`
      throw new VorldError('foreign-world', `A reset founds a new world, and ${folder} holds one already; ${remedy}.`)
    }
    if (world && !equalBytes(world.hash, checkpoint.definition.hash)) {
      const holding = `The data folder ${folder} holds another world (${world.world.id})`
      throw new VorldError('foreign-world', `${holding}; use another folder to restore this checkpoint.`)
    }
    if (!reset) return { ...opening(checkpoint), remembered: contacts }
    founder = person
    const secret = newSecret()
    return founding(resetDefinition(person, checkpoint.definition, secret), secret)
  }

  async function furnish({ calls, reach, settings }: Entered): Promise<void> {
    if (checkpoint.isExposed) reach.expose()
    // Settings are signed for one world, so a reset signs them anew.
    if (network && founder)
      settings.revise(founder, { rendezvous: [...network.rendezvous], iceServers: [...network.iceServers] })
    else if (network) settings.take(network.bytes)
    try {
      // One call makes one write, which lands whole or not at all.
      await calls.askKeeping<undefined>((keeping, now, done) => {
        for (const page of checkpoint.pages) keeping.restore(now, page)
        keeping.sync(now, done)
      })
    } catch (cause) {
      if (!(cause instanceof VorldError)) throw cause
      throw new VorldError(cause.code, `Restoring ${file} failed, and ${data} has lost nothing. ${cause.message}`, {
        cause
      })
    }
  }

  // An export trusts a folder with `keep` to hold the whole world, so an inventory must not set it.
  const keep = checkpoint.scope === 'world' || undefined
  const options = { data, servePage: false, keep, quota: MAX_QUOTA_BYTES }
  const { peer } = await enterSteered(options, nodePlatform, { isVisit: true, decide, furnish, proofs })
  await peer.leave()
  return { checkpoint, world: peer.world, bytes: peer.stats().keeping.bytes }
}
