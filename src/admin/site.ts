// `vorld site`: the founder's peer opens its world, and writes what a static host needs to be that world.
import { cp, mkdir, readdir, readFile, realpath, rm, writeFile } from 'node:fs/promises'
import { existsSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { VorldError } from '../api/errors.js'
import type { EnterOptions, Peer } from '../api/types.js'
import { personOf, type Person } from '../identity/keys.js'
import { ofKind } from '../members/statements.js'
import { enterSteered, type Entered } from '../peer/enter.js'
import { heedSite } from '../peer/entry/enrolment.js'
import type { Intent } from '../peer/entry/intent.js'
import { decodeInvite, encodeInvite } from '../peer/entry/invite.js'
import { decodeSite, encodeModel, encodeSite, MODEL_FILE, WORLD_FILE, worldIn, type Site } from '../peer/site/format.js'
import { clientFolder } from '../platform/node/page.js'
import { nodePlatform } from '../platform/node/platform.js'
import { replaceNamed } from '../storage/replace.js'
import { assetIn } from '../wire/blocks.js'

const PUBLIC_MODE = 0o644
/** The names that the page's build gives. */
const PAGE_ASSET = /^assets\/.+-[\w-]{8}\.\w+$/

export interface SiteOptions extends Pick<EnterOptions, 'world' | 'network' | 'behaviours'> {
  data: string
  keeper?: string
  /** False for a folder that has a page of its own. */
  page: boolean
}

export interface WrittenSite extends Pick<Peer, 'world' | 'network' | 'invite'> {
  /** The ledger holds records, which the keeper must get from the founder's peer. */
  awaitsKeeper: boolean
}

export async function writeSite(path: string, { keeper, page, ...options }: SiteOptions): Promise<WrittenSite> {
  const folder = resolve(path)
  const file = await checkFolder(folder, options.data, page)
  const held = file && worldIn(file)
  let founder: Person
  /** The data folder may be older than this, if it was restored or is one of several. */
  let published: Site | undefined
  let awaitsKeeper = false
  const entered = await enterSteered({ ...options, servePage: false, avatar: false }, nodePlatform, {
    isVisit: true,
    decide(_store, person, usual) {
      const intent = checkedIntent(usual(), (founder = person), { ...options, folder, held })
      published = file && siteIn(file, folder, intent.secret)
      if (!published || intent.kind !== 'open') return intent
      return { ...intent, definition: published.definition, network: published.network }
    },
    // Before any visitor can put something into the ledger.
    async furnish({ calls, door, driver }) {
      if (published) {
        const { rulings } = published
        calls.call(({ keeping }, now) => keeping.takeRulings(now, rulings))
        heedSite(door, published, driver.world.keeping.decrees.inForce, false)
      }
      if (keeper === undefined) return
      awaitsKeeper = !(await calls.askKeeping<boolean>((keeping, now, done) => keeping.appoint(now, keeper, done)))
    }
  })
  const { peer, definition, secret, settings, driver, door } = entered
  try {
    const { models, files } = modelsOf(entered)
    const { rulings } = driver.world.keeping
    const revocations = door.gate && ofKind('revocation', door.gate.roster.all).map(({ bytes }) => bytes)
    const site = { definition, network: settings.current?.bytes, rulings, revocations, models }
    await mkdir(folder, { recursive: true })
    if (page) await copyPage(folder)
    if (files.size > 0) await mkdir(join(folder, 'models'), { recursive: true })
    for (const [name, file] of files) await writeFile(join(folder, name), file)
    await replaceNamed(join(folder, WORLD_FILE), encodeSite(site, founder!, secret), PUBLIC_MODE)
    await sweep(folder, 'models', name => MODEL_FILE.test(name) && !files.has(name))
    const invite = encodeInvite({ ...decodeInvite(peer.invite), contacts: [], near: undefined })
    return { world: peer.world, network: peer.network, invite, awaitsKeeper }
  } finally {
    await peer.leave()
  }
}

/** Resolves to the `world.json` that is there already, if any. */
async function checkFolder(folder: string, data: string, writesPage: boolean): Promise<Uint8Array | undefined> {
  const read = (name: string): Promise<Buffer | undefined> =>
    readFile(join(folder, name)).catch((cause: NodeJS.ErrnoException) => {
      if (cause.code === 'ENOENT') return undefined
      throw new VorldError('bad-option', `${folder} cannot be used as a folder (${cause.code}).`, { cause })
    })
  const way = relative(await realPathOf(folder), await realPathOf(resolve(data)))
  if (way.split(sep)[0] !== '..' && !isAbsolute(way))
    throw new VorldError('bad-option', `The data folder holds the founder's key, so it must lie outside ${folder}.`)
  const [file, worker] = await Promise.all([read(WORLD_FILE), read('sw.js')])
  if (writesPage && (worker || existsSync(join(folder, 'index.html'))) && !worker?.includes('vorld-page:'))
    throw new VorldError(
      'bad-option',
      `${folder} has a page of its own; keep it with --no-page, or name another folder.`
    )
  if (file && !worldIn(file))
    throw new VorldError('bad-option', `${join(folder, WORLD_FILE)} is damaged or is not Vorld's; remove it first.`)
  return file
}

/** Through symbolic links, as far as the path exists. */
function realPathOf(path: string): Promise<string> {
  const parent = dirname(path)
  return realpath(path).catch(async () => (parent === path ? path : join(await realPathOf(parent), basename(path))))
}

/** Undefined for one that was altered, since writing it again is the remedy for that. */
function siteIn(file: Uint8Array, folder: string, secret?: Uint8Array): Site | undefined {
  try {
    return decodeSite(file, join(folder, WORLD_FILE), secret)
  } catch (error) {
    if (error instanceof VorldError && error.code === 'version') throw error
    return undefined
  }
}

function checkedIntent(
  intent: Intent,
  person: Person,
  { data, world, folder, held }: Pick<SiteOptions, 'data' | 'world'> & { folder: string; held?: string }
): Intent {
  if (intent.kind === 'found' && !world)
    throw new VorldError('bad-option', `The data folder ${data} holds no world; found one with --world.`)
  if (held !== undefined && held !== intent.worldId) {
    const remedy = `give its founder's data folder, or remove ${WORLD_FILE} to put a new world in its place`
    throw new VorldError('foreign-world', `${folder} is the site of another world (${held}); ${remedy}.`)
  }
  if (intent.kind !== 'join' && intent.definition.world.founder !== personOf(person.key))
    throw new VorldError('bad-option', `Only a world's founder writes its site, and ${data} holds another person.`)
  return intent
}

function modelsOf({ definition, secret, driver }: Entered): {
  models: Record<string, string[]>
  files: Map<string, Uint8Array>
} {
  const { objects, retired = [] } = definition.scene
  const idsIn = (some: object): string[] => JSON.stringify(some).split('"').filter(assetIn)
  // Someone may still own what a revision has taken out.
  const ids = new Set([...idsIn(objects), ...idsIn(retired).filter(id => driver.world.keeping.storedAsset(id))])
  const files = new Map<string, Uint8Array>()
  const models: Record<string, string[]> = {}
  for (const id of ids) {
    const levels = driver.world.keeping.storedAsset(id)
    if (!levels)
      throw new VorldError('bad-model', `The data folder lacks the model ${id}; give the scene with --world.`)
    const encoded = levels.map(level => encodeModel(level, secret))
    for (const { path, file } of encoded) files.set(path, file)
    models[id] = encoded.map(({ path }) => path)
  }
  return { models, files }
}

async function copyPage(folder: string): Promise<void> {
  const built = clientFolder()
  if (!existsSync(built)) throw new VorldError('bad-option', 'The browser client is not built; run "npm run build".')
  // A static host compresses by itself.
  await cp(built, folder, { recursive: true, filter: name => !/\.(gz|br)$/.test(name) })
  await sweep(folder, 'assets', name => PAGE_ASSET.test(name) && !existsSync(join(built, name)))
}

/** Removes what an earlier run has left. */
async function sweep(folder: string, part: string, isStale: (name: string) => boolean): Promise<void> {
  if (!existsSync(join(folder, part))) return
  for (const name of await readdir(join(folder, part)))
    if (isStale(`${part}/${name}`)) await rm(join(folder, part, name))
}
