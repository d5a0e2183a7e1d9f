// Files that a visitor drops on the page or chooses: a model with its materials and textures, or a scene fragment.
import { unzipSync } from 'fflate'
import type { Files, Model, Peer, Vector3, WorldObject } from '../../src/browser.js'
import { shortened } from '../objects/appearance.js'
import { attempt, note } from '../panels/log.js'
import type { Answer } from './import-worker.js'

/** As the importer's own limit. */
const MAX_BYTES = 256 << 20
const MAX_FILES = 1000

function checkAmount(count: number, bytes: number): void {
  if (count > MAX_FILES || bytes > MAX_BYTES)
    throw new Error(`that is over ${MAX_FILES} files or ${MAX_BYTES >> 20} MiB.`)
}

function unzipped(zip: Uint8Array): Files {
  let [count, bytes] = [0, 0]
  return unzipSync(zip, {
    filter({ name, originalSize }) {
      checkAmount(++count, (bytes += originalSize))
      return !name.endsWith('/') && !name.startsWith('__MACOSX/')
    }
  })
}

async function read(found: Array<[path: string, file: File]>): Promise<Files> {
  checkAmount(
    found.length,
    found.reduce((sum, [, { size }]) => sum + size, 0)
  )
  const contents = await Promise.all(
    found.map(async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())] as const)
  )
  return contents.length === 1 && /\.zip$/i.test(contents[0][0])
    ? unzipped(contents[0][1])
    : Object.fromEntries(contents)
}

async function gather(entry: FileSystemEntry, into: Array<[string, File]>): Promise<void> {
  checkAmount(into.length, 0)
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))
    return void into.push([entry.fullPath.slice(1), file])
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader()
  const next = (): Promise<FileSystemEntry[]> => new Promise((resolve, reject) => reader.readEntries(resolve, reject))
  for (let some = await next(); some.length > 0; some = await next())
    for (const child of some) await gather(child, into)
}

/** Call it during the event, after which a browser withdraws the files. */
export async function readDropped({ items, files }: DataTransfer): Promise<Files> {
  const entries = Array.from(items).flatMap(item => item.webkitGetAsEntry() ?? [])
  if (!entries.some(entry => entry.isDirectory)) return read(Array.from(files, file => [file.name, file]))
  const found: Array<[string, File]> = []
  for (const entry of entries) await gather(entry, found)
  return read(found)
}

export function readChosen(field: HTMLInputElement): Promise<Files> {
  const chosen = Array.from(field.files ?? [], (file): [string, File] => [file.name, file])
  // Or choosing the same file again would be no change.
  field.value = ''
  return read(chosen)
}

function convert(files: Files): Promise<Model> {
  const worker = new Worker(new URL('./import-worker.ts', import.meta.url), { type: 'module' })
  worker.postMessage(files)
  return new Promise<Model>((resolve, reject) => {
    worker.addEventListener('message', ({ data }: MessageEvent<Answer>) =>
      'model' in data ? resolve(data.model) : reject(new Error(data.refusal))
    )
    worker.addEventListener('error', ({ message }) => reject(new Error(message || 'the importer could not be loaded.')))
  }).finally(() => worker.terminate())
}

async function share(peer: Peer, files: Files): Promise<Model & { asset: string }> {
  note('Importing…')
  const model = await convert(files)
  const name = shortened(model.name, 48)
  for (const line of model.notes) note(`${name}: ${line}`)
  const { id, kept } = peer.addAsset(model.levels)
  attempt(`${name} is not stored with the world yet`, () => kept.then(() => note(`${name} is stored with the world.`)))
  return { ...model, name, asset: id }
}

export async function importChosen(peer: Peer, field: HTMLInputElement): Promise<{ asset: string }> {
  return share(peer, await readChosen(field))
}

/** `placeFor` gives a spot on the ground with room for something of that width. */
export async function spawnFiles(
  peer: Peer,
  files: Files,
  placeFor: (metres: number) => Vector3
): Promise<WorldObject[]> {
  if (Object.keys(files).some(name => /(\.(ya?ml|x3d[vbj]?z?|wr[lz])|(^|\/)scene\.json)$/i.test(name)))
    return peer.spawnScene(files, placeFor(4), { onWarning: note })
  const { name, size, asset } = await share(peer, files)
  const [x, y, z] = placeFor(Math.max(size[0], size[2]))
  return [await peer.spawn({ name, size, position: [x, y + size[1] / 2, z], props: { model: asset } })]
}
