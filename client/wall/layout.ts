// Where a screen stands in the room, from its address's query. In metres: x is right, y up, and the viewer faces -z.
import { MathUtils, Vector3 } from 'three'

export const MAX_SCREENS = 16
export const SIDES = ['front', 'left', 'right', 'back', 'floor', 'ceiling'] as const
/** Each way to place a screen, and the parameters that go with it. */
const KINDS = {
  wall: ['tile', 'width', 'height', 'bezel', 'distance'],
  cave: ['room'],
  corners: []
}
const DEFAULTS = { width: 0.6, room: 3, delay: 0.1 }
const [MIN_METRES, MAX_METRES] = [0.01, 1000]
/** Degrees that a wall fills at most, unless its distance is given. */
const FIELD = { across: 110, up: 55 }
/** Corners are measured with a tape, so their angle may be this many degrees off. */
const MAX_SKEW = 2

/** From the eye. */
export type Corners = [lowerLeft: Vector3, lowerRight: Vector3, upperLeft: Vector3]

export interface Layout {
  /** A tile that has no height takes the shape of its window. */
  cornersFor(aspect: number): Corners
  /** It lies in one plane with the others, square to the leader's view. */
  isFlat: boolean
  /** The horizon stays level while the leader's camera tilts. */
  isLevel: boolean
  /** How far behind the leader it draws, so that frames arrive in time. */
  delayMs: number
}

type Shape = Layout['cornersFor']

function refuse(name: string, wanted: string, given: string | null): never {
  throw new Error(`"${name}" must be ${wanted}, ${given === null ? 'and is missing' : `not "${given.slice(0, 80)}"`}.`)
}

/** Undefined if the query leaves it out. `counts` are the lengths that the list may have. */
function numbersIn(
  query: URLSearchParams,
  name: string,
  counts: number[],
  least: number,
  most = MAX_METRES
): number[] | undefined {
  const given = query.get(name)
  if (given === null) return undefined
  const numbers = given.split(',').map(part => (part.trim() === '' ? NaN : Number(part)))
  if (counts.includes(numbers.length) && numbers.every(one => one >= least && one <= most)) return numbers
  const many = counts.at(-1) === 1 ? 'a number' : `${counts.join(' or ')} numbers with commas between,`
  return refuse(name, `${many} from ${least} to ${most}`, given)
}

function tileOfWall(query: URLSearchParams): Shape {
  const pair = (name: string, pattern: RegExp): number[] =>
    pattern
      .exec(query.get(name) ?? '')
      ?.slice(1)
      .map(Number) ?? [0, 0]
  const [[columns, rows], [column, row]] = [pair('wall', /^(\d+)[x×](\d+)$/), pair('tile', /^(\d+),(\d+)$/)]
  if (!(columns * rows >= 1 && columns * rows <= MAX_SCREENS))
    refuse('wall', `columns and rows such as 3x1, for at most ${MAX_SCREENS} screens`, query.get('wall'))
  if (column < 1 || column > columns || row < 1 || row > rows)
    refuse('tile', `a column and a row from 1,1 to ${columns},${rows}`, query.get('tile'))
  const [width = DEFAULTS.width, givenHeight, givenDistance] = ['width', 'height', 'distance'].map(
    name => numbersIn(query, name, [1], MIN_METRES)?.[0]
  )
  const [gapAcross, gapUp = gapAcross] = numbersIn(query, 'bezel', [1, 2], 0) ?? [0]
  return aspect => {
    const height = givenHeight ?? width / aspect
    const [across, up] = [columns * (width + gapAcross) - gapAcross, rows * (height + gapUp) - gapUp]
    const fitting = (side: keyof typeof FIELD, metres: number): number =>
      metres / 2 / Math.tan(MathUtils.degToRad(FIELD[side] / 2))
    const z = -(givenDistance ?? Math.max(fitting('across', across), fitting('up', up)))
    const [left, top] = [(column - 1) * (width + gapAcross) - across / 2, up / 2 - (row - 1) * (height + gapUp)]
    return [new Vector3(left, top - height, z), new Vector3(left + width, top - height, z), new Vector3(left, top, z)]
  }
}

/** Of a cube from -1 to 1, as seen from inside. The floor's top edge and the ceiling's bottom edge meet the front. */
const CUBE: Record<(typeof SIDES)[number], number[]> = {
  front: [-1, -1, -1, 1, -1, -1, -1, 1, -1],
  left: [-1, -1, 1, -1, -1, -1, -1, 1, 1],
  right: [1, -1, -1, 1, -1, 1, 1, 1, -1],
  back: [1, -1, 1, -1, -1, 1, 1, 1, 1],
  floor: [-1, -1, 1, 1, -1, 1, -1, -1, -1],
  ceiling: [-1, 1, -1, 1, 1, -1, -1, 1, 1]
}

const cornersIn = (numbers: number[]): Corners => [0, 3, 6].map(at => new Vector3().fromArray(numbers, at)) as Corners

function sideOfCave(query: URLSearchParams): Shape {
  const side =
    SIDES.find(name => name === query.get('cave')) ?? refuse('cave', `one of ${SIDES.join(', ')}`, query.get('cave'))
  const [width, height = width, depth = width] = numbersIn(query, 'room', [1, 3], MIN_METRES) ?? [DEFAULTS.room]
  return () => cornersIn(CUBE[side].map((sign, at) => (sign * [width, height, depth][at % 3]) / 2))
}

function byCorners(query: URLSearchParams): Shape {
  const numbers = numbersIn(query, 'corners', [9], -MAX_METRES)!
  const [first, ...others] = cornersIn(numbers)
  const [across, up] = others.map(corner => corner.sub(first))
  const isSquare = Math.abs(MathUtils.radToDeg(across.angleTo(up)) - 90) <= MAX_SKEW
  if (!isSquare || Math.min(across.length(), up.length()) < MIN_METRES)
    refuse('corners', 'the lower left, lower right and upper left corners of a rectangle', query.get('corners'))
  return () => cornersIn(numbers)
}

const SHAPES: Record<keyof typeof KINDS, (query: URLSearchParams) => Shape> = {
  wall: tileOfWall,
  cave: sideOfCave,
  corners: byCorners
}

/** Throws an error that names the parameter at fault. */
export function layoutIn(search: string): Layout {
  const query = new URLSearchParams(search)
  const [kind, second] = (Object.keys(KINDS) as Array<keyof typeof KINDS>).filter(name => query.has(name))
  if (!kind || second) throw new Error('A screen needs exactly one of "wall", "cave" and "corners".')
  const known = [kind, ...KINDS[kind], 'eye', 'horizon', 'delay', 'ice']
  for (const name of query.keys()) {
    if (!known.includes(name)) throw new Error(`"${name.slice(0, 80)}" is none of ${known.join(', ')}.`)
    if (name !== 'ice' && query.getAll(name).length > 1) throw new Error(`"${name}" is given twice.`)
  }
  const [shape, eye] = [SHAPES[kind](query), new Vector3(...(numbersIn(query, 'eye', [3], -MAX_METRES) ?? []))]
  const cornersFor: Shape = aspect => shape(aspect).map(corner => corner.sub(eye)) as Corners
  const [a, b, c] = cornersFor(1)
  if (-a.dot(b.sub(a).cross(c.sub(a)).normalize()) < MIN_METRES / 2)
    throw new Error(`The eye is behind this screen, or in its plane. Check "eye" and "${kind}".`)
  const horizon = query.get('horizon') ?? (kind === 'cave' ? 'level' : 'tilted')
  if (horizon !== 'level' && horizon !== 'tilted') refuse('horizon', 'level or tilted', horizon)
  const [delay] = numbersIn(query, 'delay', [1], 0, 1) ?? [DEFAULTS.delay]
  return { cornersFor, isFlat: kind === 'wall', isLevel: horizon === 'level', delayMs: 1000 * delay }
}
