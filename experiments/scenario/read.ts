// From a scenario's name or file to its configurations.
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { basename, dirname, extname, join, resolve, sep } from 'node:path'
import { InputError, isBuiltIn, withFile } from '../../sim/index.js'
import { decodeText } from '../../src/formats/text/text.js'
import { fit } from '../../src/formats/scene/fit.js'
import { lineOf, Mistakes, quoted, SceneError } from '../../src/formats/scene/mistakes.js'
import { parseTree } from '../../src/formats/scene/parse.js'
import { suggestion } from '../../src/formats/scene/suggest.js'
import { entriesOf, field, itemsOf, jsonOf, type Entry, type Tree } from '../../src/formats/scene/tree.js'
import { presentationOf, type Presentation, type WrittenPresentation } from './presentation.js'
import { PACKAGE_ROOT } from '../version/version.js'
import { config as configSchema, type Config } from './config.js'
import { FORMAT, SCENARIO, SWEPT_PATHS } from './schema.js'

const NAMED = join(PACKAGE_ROOT, 'scenarios')
const MAX_FILE_BYTES = 1_000_000
const MAX_RUNS = 100_000
const DEFAULT_SEEDS = 3

export type Value = string | number | boolean | Array<string | number>
type Settings = Record<string, unknown>
type Grid = Record<string, Value[]>

export interface Case {
  /** The value of each swept setting, where it has one. */
  swept: Record<string, Value | undefined>
  config: Config
}

export interface Scenario extends Presentation {
  title: string
  description: string | undefined
  /** As it was written. */
  text: string
  isQuick: boolean
  cases: Case[]
  seeds: number[]
}

export function namedScenarios(): string[] {
  return readdirSync(NAMED).flatMap(file => (extname(file) === '.yaml' ? [basename(file, '.yaml')] : []))
}

/** Each of `given` that is defined takes the place of the scenario's own setting, swept or not. */
export function readScenario(nameOrFile: string, isQuick: boolean, given: Settings = {}): Scenario {
  const isNamed = !/[./\\]/.test(nameOrFile)
  if (isNamed && !namedScenarios().includes(nameOrFile))
    throw new InputError(`there is no experiment ${quoted(nameOrFile)}. ${suggestion(nameOrFile, namedScenarios())}`)
  const file = isNamed ? join(NAMED, `${nameOrFile}.yaml`) : nameOrFile
  const text = textOf(file)
  const {
    title,
    description,
    plots,
    against,
    labels,
    plotSize,
    quick,
    vorld: _,
    $schema: __,
    ...full
  } = checked(file, text)
  const overrides = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined))
  const settings: Settings = { ...(isQuick ? merged(full, quick ?? { seeds: 1 }) : full), ...overrides }
  const { seeds = DEFAULT_SEEDS, sweep = {}, ...base } = settings
  const seedList = Array.isArray(seeds)
    ? [...new Set(seeds as number[])]
    : Array.from({ length: Number(seeds) }, (_, at) => at + 1)
  const grids = ([sweep].flat() as Grid[]).map(grid =>
    Object.fromEntries(Object.entries(grid).filter(([path]) => !(path in overrides)))
  )
  const runs =
    seedList.length * grids.reduce((sum, grid) => sum + Object.values(grid).reduce((n, { length }) => n * length, 1), 0)
  if (runs > MAX_RUNS) throw new InputError(`${file} has ${runs} runs, and the limit is ${MAX_RUNS}`)
  const paths = [...new Set(grids.flatMap(Object.keys))]
  const configs = new Map<string, Config>()
  for (const choice of grids.flatMap(choicesOf)) {
    const chosen = Object.entries(choice).reduce((all, [path, value]) => merged(all, nested(path, value)), base)
    const config = configOf(file, chosen)
    configs.set(JSON.stringify(config), config)
  }
  const presentation = presentationOf(file, { plots, against, labels, plotSize }, paths, Object.keys(overrides))
  const about = { title: title ?? basename(file, extname(file)), description, ...presentation }
  return { ...about, text, isQuick, cases: casesOf([...configs.values()], paths), seeds: seedList }
}

function textOf(file: string): string {
  const info = withFile('read', file, () => statSync(file))
  if (!info.isFile() || info.size > MAX_FILE_BYTES)
    throw new InputError(`${file} must be a file of at most ${MAX_FILE_BYTES} bytes`)
  const bytes = withFile('read', file, () => readFileSync(file))
  const text = decodeText(bytes)
  if (/[\ufffd\0]/.test(text)) throw new InputError(`${file} is not plain text: save it as UTF-8`)
  return text
}

function checked(
  file: string,
  text: string
): Settings & WrittenPresentation & Partial<Pick<Scenario, 'title' | 'description'>> {
  const mistakes = new Mistakes()
  try {
    const tree = parseTree(file, text, mistakes)
    const version = field(tree, 'vorld')
    if (version?.kind === 'scalar' && Number(version.value) > FORMAT)
      mistakes.stop(version.place, `This is format ${version.text}, and this Vorld reads ${FORMAT}. Upgrade Vorld.`)
    for (const [group, { place, value }] of sweptIn(tree))
      for (const key of entriesOf(value).keys())
        mistakes.stop(place, `A sweep names each setting in full, as in ${quoted(`${group}.${key}`)}.`)
    const fitted = tree && fit(tree, SCENARIO, 'A scenario', mistakes)
    for (const [path, { place }] of sweptIn(fitted))
      if (!SWEPT_PATHS.includes(path) && !/^parameters\.\w+$/.test(path))
        mistakes.add(place, `There is no setting ${quoted(path)} to sweep. ${suggestion(path, SWEPT_PATHS)}`)
    mistakes.throwIfAny()
    // A key with no value counts as absent.
    const settings: unknown = JSON.parse(JSON.stringify(jsonOf(fitted!)), (_, value: unknown) => value ?? undefined)
    if (settings === undefined) throw new InputError(`${file} is empty`)
    return settings as Settings
  } catch (error) {
    throw error instanceof SceneError ? new InputError(lineOf(error.mistakes[0])) : error
  }
}

function sweptIn(scenario: Tree | undefined): Array<[path: string, values: Entry]> {
  const grids = [scenario, field(scenario, 'quick')].flatMap(plan => itemsOf(field(plan, 'sweep')))
  return grids.flatMap(grid => [...entriesOf(grid)])
}

/** Paths in it count from the scenario's own folder. */
export function configOf(file: string, settings: Settings): Config {
  const { data: config, error } = configSchema.safeParse(settings)
  if (!config) throw new InputError(`${file}: a sweep leaves ${error.issues[0].path.join('.')} without a value`)
  const { movement, protocol, network } = config
  const { latency } = network
  if (typeof latency === 'string' && /^[\d\s.:-]+$/.test(latency))
    throw new InputError(`${file}: a latency in milliseconds is a list, as in [50] or [20, 80], not ${quoted(latency)}`)
  if (config.run !== 'movement' && (typeof latency === 'string' || network.access))
    throw new InputError(`${file}: run: ${config.run} has a network of its own, and takes no places or access links`)
  if (typeof latency === 'string') network.latency = isBuiltIn(latency) ? 'cities' : resolve(dirname(file), latency)
  if (movement.file !== undefined)
    Object.assign(movement, { model: 'trace', file: resolve(dirname(file), movement.file) })
  if (/\.[cm]?[jt]s$/.test(protocol)) config.protocol = resolve(dirname(file), protocol)
  return config
}

function choicesOf(grid: Grid): Array<Record<string, Value>> {
  return Object.entries(grid).reduce<Array<Record<string, Value>>>(
    (choices, [path, values]) => choices.flatMap(choice => values.map(value => ({ ...choice, [path]: value }))),
    [{}]
  )
}

function nested(path: string, value: Value): Settings {
  const [key, inner] = path.split('.')
  return { [key]: inner === undefined ? value : { [inner]: value } }
}

function casesOf(configs: readonly Config[], paths: readonly string[]): Case[] {
  const columns = paths.map(path => shortened(configs.map(config => valueAt(config, path))))
  return configs.map((config, row) => ({
    config,
    swept: Object.fromEntries(paths.map((path, column) => [path, columns[column][row]]))
  }))
}

function valueAt(config: Config, path: string): Value | undefined {
  const value = path.split('.').reduce<unknown>((at, key) => (at as Settings | undefined)?.[key], config)
  return Array.isArray(value) && typeof value[0] === 'object'
    ? value.map(labelOf).join(' + ')
    : (value as Value | undefined)
}

/** Of a class of link, or of a period of arrivals. */
function labelOf({ name, ...settings }: Settings): string {
  return (name as string | undefined) ?? Object.entries(settings).flat().join(' ')
}

/** Cuts file paths to the shortest ending that tells them apart, so that results do not depend on the folder. */
function shortened(values: ReadonlyArray<Value | undefined>): Array<Value | undefined> {
  const texts = [...new Set(values.filter(value => typeof value === 'string'))]
  let parts = 1
  const endOf = (text: string): string => text.split(sep).slice(-parts).join(sep)
  while (new Set(texts.map(endOf)).size < texts.length) parts++
  return values.map(value => (typeof value === 'string' ? endOf(value).replaceAll(sep, '/') : value))
}

/** Groups of settings are merged, and a sweep is replaced. */
function merged(base: Settings, over: object): Settings {
  const isGroup = (value: unknown): value is object => typeof value === 'object' && !Array.isArray(value)
  const entries = Object.entries(over).map(([key, value]) => {
    const under = base[key]
    return [key, key !== 'sweep' && isGroup(value) && isGroup(under) ? { ...under, ...value } : value]
  })
  return { ...base, ...Object.fromEntries(entries) }
}
