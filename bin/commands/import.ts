import type { Command } from 'commander'
import type { Model, ModelOptions, Vector3 } from '../../src/api/types.js'
import { choice, notEmpty, worldPoint } from '../terminal/flags.js'
import { printable, safeJson, warn } from '../terminal/printable.js'
import { rethrow, rethrowAbout, UsageError } from '../terminal/usage-error.js'

interface Flags extends ModelOptions {
  out?: string
  join?: string
  data?: string
  at?: Vector3
  json?: boolean
}

async function read(file: string, { up, unit }: Flags): Promise<Model> {
  const { importFrom } = await import('../../src/formats/models/import.js')
  const { diskFolder } = await import('../../src/platform/node/disk-folder.js')
  const { loadModelTools } = await import('../../src/platform/node/load-model-tools.js')
  return importFrom(diskFolder, file, { up, unit }, loadModelTools).catch(rethrowAbout(file))
}

async function write(file: string, bytes: Uint8Array): Promise<void> {
  const { replaceNamed } = await import('../../src/storage/replace.js')
  await replaceNamed(file, bytes, 0o666).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(`cannot write ${file} (${error.code ?? error.message})`)
  })
}

/** Resolves once the world's keepers have it. */
async function place({ name, levels, size }: Model, flags: Flags): Promise<{ id: string; asset: string }> {
  const { join: invite, data, at } = flags
  const { visitWorld } = await import('../../src/admin/visit.js')
  const { peer } = await visitWorld({ invite, data, at, name: 'Importer' }).catch(rethrow)
  try {
    const { id: asset, kept } = peer.addAsset(levels)
    const [x, y, z] = peer.avatar.position
    // A place that was given without a height has 0, which over a hollow is in the air.
    const position: Vector3 = [x, Math.max(y || -Infinity, peer.groundAt(x, z)) + size[1] / 2, z]
    // Without a data folder the owner's key is lost on exit, so anyone may move the object.
    const shared = data === undefined
    const options = { name: name.slice(0, 64) || 'model', position, size, props: { model: asset }, shared }
    const [{ id }] = await Promise.all([peer.spawn(options), kept])
    return { id, asset }
  } finally {
    await peer.leave()
  }
}

async function runImport(file: string, flags: Flags): Promise<void> {
  const isPlaced = flags.join !== undefined || flags.data !== undefined
  if (flags.out === undefined && !isPlaced)
    throw new UsageError('say where the model goes: --out FILE.glb, or --join INVITE')
  if (flags.at && !isPlaced) throw new UsageError('--at needs --join or --data')
  const model = await read(file, flags)
  const { triangles, area, clips, size, notes } = model
  for (const note of notes) warn(note)
  if (flags.out !== undefined) await write(flags.out, model.levels.at(-1)!)
  const placed = isPlaced ? await place(model, flags) : undefined
  const facts = `${triangles} triangles; ${size.join(' × ')} m${clips.length > 0 ? `; clips ${clips.join(', ')}` : ''}.`
  const outcomes = [flags.out && `Wrote ${flags.out}.`, placed && `Placed it as object ${placed.id}.`]
  const summary = printable([facts, ...outcomes].filter(Boolean).join(' '))
  console.log(flags.json ? safeJson({ triangles, area, clips, size, notes, ...placed }) : summary)
}

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('convert a glTF, GLB, OBJ or 3DS model to the GLB that worlds use, or place it in a world')
    .argument('<model>', 'its textures and materials are looked for beside it', notEmpty)
    .option('--out <file.glb>', 'write it here', notEmpty)
    .addOption(choice('--up <axis>', 'the axis that points up in the file (default: guessed)', ['y', 'z']))
    .addOption(
      choice('--unit <unit>', "the file's unit, which decides its size (default: m for glTF, else guessed)", [
        'm',
        'cm',
        'mm',
        'in',
        'ft'
      ])
    )
    .option('--join <invite>', 'place it in the world of this invite or link', notEmpty)
    .option('--data <dir>', 'place it as the person kept here, whose peer must not be running', notEmpty)
    .option('--at <x,y,z>', 'where it stands (default: beside whoever gave the invite)', worldPoint)
    .option('--json', 'print its figures as one JSON object')
    .action(runImport)
}
