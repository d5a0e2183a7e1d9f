// Files that a visitor drops on the page or chooses: models with their materials and textures, or a scene fragment.
import { unzipSync } from 'fflate'
import type { Files, Model, ObjectOptions, Peer, Vector3, WorldObject } from '../../src/browser.js'
import { shortened } from '../../kit/three/shortened.js'
import { attempt, note, noteRefusal } from '../ui/log.js'
import { fileSetsOf, straysAmong, type FileSet } from './file-sets.js'
import type { Answer } from './import-worker.js'

/** As the importer's own limit. */
const MAX_BYTES = 256 << 20
const MAX_FILES = 1000
const MAX_IMPORTS = 32
/** Metres between models that are imported together. */
const GAP = 1

function checkAmount(count: number, bytes: number): void {
  if (count > MAX_FILES || bytes > MAX_BYTES)
    throw new Error(`that is over ${MAX_FILES} files or ${MAX_BYTES >> 20} MiB.`)
}

function unzipped(zip: Uint8Array, tally: { count: number; bytes: number }): Files {
  return unzipSync(zip, {
    filter({ name, originalSize }) {
      checkAmount(++tally.count, (tally.bytes += originalSize))
      return !name.endsWith('/') && !name.startsWith('__MACOSX/')
    }
  })
}

async function read(found: Array<[path: string, file: File]>): Promise<FileSet[]> {
  const bytes = found.reduce((sum, [, { size }]) => sum + size, 0)
  checkAmount(found.length, bytes)
  const contents = await Promise.all(
    found.map(async ([path, file]) => [path, new Uint8Array(await file.arrayBuffer())] as const)
  )
  const isZip = ([path]: (typeof contents)[number]): boolean => /\.zip$/i.test(path)
  const tally = { count: 0, bytes: 0 }
  const zipped = contents.filter(isZip).flatMap(([, zip]) => fileSetsOf(unzipped(zip, tally)))
  const loose = fileSetsOf(Object.fromEntries(contents.filter(file => !isZip(file))))
  const fileSets = [...loose.filter(({ model, isScene }) => model ?? (isScene || zipped.length === 0)), ...zipped]
  if (fileSets.length > MAX_IMPORTS) throw new Error(`that is over ${MAX_IMPORTS} models at once.`)
  return fileSets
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
export async function readDropped({ items, files }: DataTransfer): Promise<FileSet[]> {
  const entries = Array.from(items).flatMap(item => item.webkitGetAsEntry() ?? [])
  if (!entries.some(entry => entry.isDirectory)) return read(Array.from(files, file => [file.name, file]))
  const found: Array<[string, File]> = []
  for (const entry of entries) await gather(entry, found)
  return read(found)
}

export function readChosen(field: HTMLInputElement): Promise<FileSet[]> {
  const chosen = Array.from(field.files ?? [], (file): [string, File] => [file.name, file])
  // Otherwise choosing the same file again would fire no change event.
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

/** Resolves to the id of the model's asset. */
export async function importChosen(peer: Peer, field: HTMLInputElement): Promise<string> {
  const fileSets = await readChosen(field)
  if (fileSets.length > 1) throw new Error(`those are ${fileSets.length} models; choose one.`)
  return (await share(peer, fileSets[0].files)).asset
}

interface Placer {
  /** A place on the ground with room for something `metres` wide, `aside` metres to the right. */
  placeFor(metres: number, aside: number): Vector3
  place(options: ObjectOptions): void
  made(objects: WorldObject[]): void
}

/** Places the imports in a row. One that fails is reported, and does not stop the others. */
export async function spawnFileSets(peer: Peer, fileSets: FileSet[], placer: Placer): Promise<void> {
  let edge: number | undefined
  const nextPlace = (metres: number): Vector3 => {
    const aside = edge === undefined ? 0 : edge + GAP + metres / 2
    edge = aside + metres / 2
    return placer.placeFor(metres, aside)
  }
  for (const { model, isScene, files } of fileSets) {
    try {
      if (isScene) {
        const strays = shortened(straysAmong(files).join(', '), 160)
        if (strays)
          note(`A scene places only the models that it names. If these are missing, import them apart: ${strays}`)
        placer.made(await peer.spawnScene(files, nextPlace(4), { onWarning: note }))
      } else {
        const { name, size, asset } = await share(peer, files)
        const [x, y, z] = nextPlace(Math.max(size[0], size[2]))
        placer.place({ name, size, position: [x, y + size[1] / 2, z], props: { model: asset } })
      }
    } catch (error) {
      noteRefusal(model && fileSets.length > 1 ? `${shortened(model, 48)} is not imported` : 'Not imported', error)
    }
  }
}
