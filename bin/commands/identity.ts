import { createReadStream } from 'node:fs'
import { readFile } from 'node:fs/promises'
import type { Command } from 'commander'
import { decodeText } from '../../src/formats/text/text.js'
import { regularFile, replaceNamed } from '../../src/storage/replace.js'
import { notEmpty } from '../terminal/flags.js'
import { rethrow, UsageError } from '../terminal/usage-error.js'

/** An identity has 65 characters. */
const MAX_BYTES = 4096

async function readText(file: string | undefined): Promise<string> {
  let bytes = Buffer.alloc(0)
  try {
    for await (const chunk of file === undefined ? process.stdin : createReadStream(file)) {
      bytes = Buffer.concat([bytes, chunk])
      if (bytes.length > MAX_BYTES) break
    }
  } catch (error) {
    throw new UsageError(`cannot read ${file ?? 'standard input'} (${(error as Error).message})`)
  }
  // Windows PowerShell's `>` writes UTF-16.
  return decodeText(bytes)
}

async function runExport(file: string | undefined, { data }: { data: string }): Promise<void> {
  const { exportIdentity } = await import('../../src/index.js')
  const text = `${await exportIdentity(data).catch(rethrow)}\n`
  if (file === undefined) return void process.stdout.write(text)
  const present = await readFile(await regularFile(file).catch(rethrow), 'utf8').catch(
    (error: NodeJS.ErrnoException) => (error.code === 'ENOENT' ? text : Promise.reject(error))
  )
  if (present !== text) throw new UsageError(`${file} exists and holds something else; name another file`)
  await replaceNamed(file, text)
}

async function runImport(file: string | undefined, flags: { data: string; replace?: boolean }): Promise<void> {
  const text = await readText(file)
  const { importIdentity, VorldError } = await import('../../src/index.js')
  const id = await importIdentity(flags.data, text, { replace: flags.replace }).catch((error: unknown) => {
    if (!(error instanceof VorldError && ['taken', 'data-damaged'].includes(error.code))) return rethrow(error)
    throw new UsageError(error.message.replace(/ask to replace [^,]*/, 'add --replace'))
  })
  console.log(id)
}

export function addIdentityCommand(program: Command): void {
  const identity = program.command('identity').description('back up a person, or move one to or from a browser')
  identity
    .command('export')
    .description('write the identity as one line; whoever reads it can act as that person')
    .argument('[file]', 'a new file, which only you can read (default: standard output)', notEmpty)
    .requiredOption('--data <dir>', 'the data folder that holds it', notEmpty)
    .action(runExport)
  identity
    .command('import')
    .description("make an exported identity a data folder's, and print its id")
    .argument('[file]', 'where to read it (default: standard input)', notEmpty)
    .requiredOption('--data <dir>', 'the data folder; made if missing', notEmpty)
    .option('--replace', 'set aside the keys that are there; another person starts from an empty database')
    .action(runImport)
}
