// `--watch`: each save of a scene's file revises the world, and each of a behaviours' module replaces its code.
import { stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import type { Folder } from '../../src/formats/files/folder.js'
import { VorldError, type Peer } from '../../src/index.js'
import { diskFolder } from '../../src/platform/node/disk-folder.js'
import { loadScene } from '../../src/platform/node/load-scene.js'
import { nodePlatform } from '../../src/platform/node/platform.js'
import type { Platform } from '../../src/platform/platform.js'
import { messageOf } from '../terminal/printable.js'
import { loadBehaviours } from './behaviours.js'

/** Polling by path sees what events miss: a save by renaming, a file that is not there yet, and a mounted folder. */
const POLL_MS = 150
/** The rate at which a world may be revised. */
const RETRY_MS = 1000

const stampOf = (file: string): Promise<string> =>
  stat(file).then(
    ({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs].join(),
    () => ''
  )

/** A file is empty while a slow editor or `generate > scene.yaml` writes it, and that must not clear the world. */
async function checkFilled(files: string[]): Promise<void> {
  for (const file of files)
    if ((await stat(file).catch(() => undefined))?.size === 0)
      throw new Error(`${file} is empty; if it is meant to hold nothing, put a comment in it.`)
}

export class Watch {
  /** Each file as it was just before it was first read, or the last change was acted on. */
  private stamps = new Map<string, string>()

  private readonly folder: Folder = {
    ...diskFolder,
    read: (file, maxBytes) => this.note(file).then(() => diskFolder.read(file, maxBytes)),
    around: async file => {
      await this.note(file)
      const { main, files } = await diskFolder.around(file)
      const read = (name: string): Promise<Uint8Array> =>
        this.note(join(dirname(file), name)).then(() => files.read(name))
      return { main, files: { ...files, read } }
    }
  }

  /** A peer that runs on it has every file watched that its scene needs. */
  readonly platform: Platform = {
    ...nodePlatform,
    loadScene: (source, behaviours) => loadScene(source, behaviours, this.folder)
  }

  constructor(
    private readonly scene: string | undefined,
    private readonly modules: string[]
  ) {}

  /** Before the modules are first loaded. */
  async begin(): Promise<void> {
    for (const file of this.modules) await this.note(file)
  }

  /** Until `signal` aborts. */
  async run(peer: Peer, tell: (text: string) => void, signal: AbortSignal): Promise<void> {
    let [before, isCodeStale] = [this.stamps, false]
    while (!signal.aborted) {
      await delay(POLL_MS, undefined, { ref: false })
      const now = new Map(
        await Promise.all([...this.stamps.keys()].map(async file => [file, await stampOf(file)] as const))
      )
      const changedSince = (then: Map<string, string>): string[] =>
        [...now.keys()].filter(file => now.get(file) !== then.get(file))
      const [changed, isBeingWritten] = [changedSince(this.stamps), changedSince(before).length > 0]
      before = now
      if (changed.length === 0 || isBeingWritten) continue
      this.stamps = new Map(now)
      isCodeStale ||= changed.some(file => this.modules.includes(file))
      try {
        await checkFilled(changed)
        if (isCodeStale) {
          peer.define(await loadBehaviours(this.modules))
          isCodeStale = false
          tell('The behaviours are reloaded.')
        }
        await this.revise(peer, tell)
      } catch (error) {
        if (signal.aborted) return
        const lines = messageOf(error).split('\n')
        for (const line of [
          `! The ${isCodeStale ? 'behaviours stay as they were' : 'world stays as it was'}:`,
          ...lines
        ])
          tell(line)
      }
    }
  }

  private async revise(peer: Peer, tell: (text: string) => void): Promise<void> {
    const { scene } = this
    if (scene === undefined) return
    const { revision } = peer.world
    try {
      await peer.revise({ scene })
    } catch (error) {
      if (!(error instanceof VorldError && error.code === 'too-fast')) throw error
      await delay(RETRY_MS)
      return this.revise(peer, tell)
    }
    if (peer.world.revision !== revision) tell(`The world is revised from ${scene}.`)
  }

  private async note(file: string): Promise<void> {
    if (!this.stamps.has(file)) this.stamps.set(file, await stampOf(file))
  }
}
