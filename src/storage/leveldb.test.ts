import { mkdir, readdir, readFile, rm, truncate, writeFile } from 'node:fs/promises'
import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { Level } from 'level'
import { expect, test, vi } from 'vitest'
import { refusal, scratchFolder } from '../testing/peers.js'
import { openLevelDisk } from './leveldb.js'

/** Digests, so that LevelDB cannot compress them. */
const valueOf = (key: string): Uint8Array => new Uint8Array(createHash('sha512').update(key).digest())
const entries = (...keys: string[]): Map<string, Uint8Array> => new Map(keys.map(key => [key, valueOf(key)]))

async function session(folder: string, ...writes: Array<Map<string, Uint8Array | undefined>>): Promise<unknown> {
  const disk = await openLevelDisk(folder)
  for (const changes of writes) await disk.write(changes)
  await disk.close()
  return disk.takeStored()
}

/** `a` and `b` are in a table, and `c` and `d` in the log. */
async function filledFolder(): Promise<string> {
  const folder = join(await scratchFolder(), 'world')
  await session(folder, entries('a', 'b'))
  await session(folder, entries('c'), entries('d'))
  return folder
}

async function filesIn(folder: string): Promise<Record<string, Buffer>> {
  const names = await readdir(folder)
  return Object.fromEntries(await Promise.all(names.map(async name => [name, await readFile(join(folder, name))])))
}

async function fileLike(folder: string, pattern: RegExp): Promise<string> {
  return join(folder, (await readdir(folder)).find(name => pattern.test(name)) ?? 'missing')
}

async function removeAll(folder: string, pattern: RegExp): Promise<void> {
  for (const name of await readdir(folder)) if (pattern.test(name)) await rm(join(folder, name))
}

async function flipValue(folder: string, pattern: RegExp, key: string): Promise<void> {
  const file = await fileLike(folder, pattern)
  const bytes = await readFile(file)
  bytes[bytes.indexOf(valueOf(key))] ^= 1
  await writeFile(file, bytes)
}

type Database = Level<string, Uint8Array>

async function behindItsBack(folder: string, change: (database: Database) => Promise<void>): Promise<void> {
  const database: Database = new Level(folder, { valueEncoding: 'view' })
  await change(database)
  await database.close()
}

test('writes and deletions outlast a restart', async () => {
  const folder = await filledFolder()
  await session(
    folder,
    new Map([
      ['a', undefined],
      ['b', new Uint8Array(0)],
      ['never', undefined]
    ])
  )
  expect(await session(folder)).toEqual(entries('c', 'd').set('b', new Uint8Array(0)))
  expect(await readdir(join(folder, '..'))).toEqual(['world'])
})

test('a write that a crash cut short is gone whole', async () => {
  const folder = await filledFolder()
  const log = await fileLike(folder, /\.log$/)
  await truncate(log, (await readFile(log)).length - 5)
  expect(await session(folder)).toEqual(entries('a', 'b', 'c'))
})

test('a creation that was cut short before it had a log is finished', async () => {
  const folder = await scratchFolder()
  const obstacle = join(folder, 'MANIFEST-000002')
  await mkdir(obstacle)
  await expect(new Level(folder).open()).rejects.toThrow(/failed to open/)
  await rm(obstacle, { recursive: true })
  await removeAll(folder, /\.log$/)
  expect(await readdir(folder)).toEqual(expect.arrayContaining(['CURRENT', 'MANIFEST-000001']))
  await session(folder, entries('a'))
  expect(await session(folder)).toEqual(entries('a'))
})

const sealedTally = (tally: Uint8Array): Uint8Array =>
  Buffer.concat([createHash('sha256').update('\0\n').update(tally).digest().subarray(0, 4), tally])

test('a database of format 1 opens as it is, and has format 2 from its first write', async () => {
  const folder = await filledFolder()
  const tallyIn = async (database: Database): Promise<Uint8Array> => (await database.get('\0')).subarray(4)
  const expectFormat = (format: number): Promise<void> =>
    behindItsBack(folder, async database => expect((await tallyIn(database))[0]).toBe(format))
  await behindItsBack(folder, async database => database.put('\0', sealedTally((await tallyIn(database)).with(0, 1))))
  expect(await session(folder)).toEqual(entries('a', 'b', 'c', 'd'))
  await expectFormat(1)
  await session(folder, entries('e'))
  await expectFormat(2)
  expect(await session(folder)).toEqual(entries('a', 'b', 'c', 'd', 'e'))
})

const DAMAGED = refusal('data-damaged', /database .*world is damaged/)
const newer = sealedTally(Buffer.of(3))

test.each<[string, (folder: string) => Promise<void>, Error]>([
  ['a flipped bit in a table', folder => flipValue(folder, /\.ldb$/, 'a'), DAMAGED],
  ['a flipped bit in the log', folder => flipValue(folder, /\.log$/, 'd'), DAMAGED],
  ['a table cut short', async folder => truncate(await fileLike(folder, /\.ldb$/), 50), DAMAGED],
  ['a lost table', async folder => rm(await fileLike(folder, /\.ldb$/)), DAMAGED],
  ['a lost log', async folder => rm(await fileLike(folder, /\.log$/)), DAMAGED],
  ['nothing but its index', folder => removeAll(folder, /\.(log|ldb)$/), DAMAGED],
  ['a lost index', folder => rm(join(folder, 'CURRENT')), DAMAGED],
  ['a lost value', folder => behindItsBack(folder, database => database.del('a')), DAMAGED],
  ['a newer format', folder => behindItsBack(folder, database => database.put('\0', newer)), refusal('version')]
])('a database with %s is refused, and left as it was', async (_, spoil, error) => {
  const folder = await filledFolder()
  await spoil(folder)
  const before = await filesIn(folder)
  await expect(openLevelDisk(folder)).rejects.toEqual(error)
  expect(await filesIn(folder)).toEqual(before)
})

test('a write that finds the disk full says so, and lands with the next', async () => {
  const folder = await filledFolder()
  const disk = await openLevelDisk(folder)
  const batch = vi.spyOn(Level.prototype, 'batch')
  const write = () => Promise.reject(new Error('IO error: 000007.log: No space left on device'))
  batch.mockReturnValueOnce({ put: vi.fn(), write } as never)
  await expect(disk.write(entries('e'))).rejects.toEqual(refusal('full', /disk is full/))
  await disk.write(entries('f'))
  expect(new Set(batch.mock.contexts).size, 'times that it was opened').toBe(2)
  await disk.close()
  expect(await session(folder)).toEqual(entries('a', 'b', 'c', 'd', 'e', 'f'))
})
