// Avatars in a user's scene: the application's own drawing, or a model, or a capsule; and their names.
import {
  BoxGeometry,
  CapsuleGeometry,
  Color,
  Group,
  Matrix4,
  MeshLambertMaterial,
  Quaternion,
  SRGBColorSpace,
  Vector3
} from 'three'
import type { Avatar, Vector3 as Position } from '../../src/browser.js'
import { appearanceOf, DEFAULT_COLOUR, type Appearance } from './appearance.js'
import { Drawings, type Draw } from './drawings.js'
import { Instances } from './instances.js'
import type { Models } from './models.js'
import { looksOf } from './outfit.js'
import { disposeOf } from './resources.js'
import { shortened } from './shortened.js'
import { Signs, type Eye, type Lettered } from './signs.js'
import { seatOf, type Survey } from './survey.js'

const MAX_CAPSULES = 1024
const MAX_NAME_LENGTH = 32
const NAME_HEIGHT = 2.2
/** How quickly an avatar with no orientation turns into its way, and the speed from which it has one. */
const TURN = { rate: 18, metresASecond: 0.1 }

/** What is remembered of an avatar from frame to frame. */
interface Figure {
  avatar: Avatar
  isDrawnApart: boolean
  appearance: Appearance
  colour: Color
  feet: Vector3
  turn: Quaternion
  distance: number
}

export interface Frame {
  self: Avatar
  avatars: readonly Avatar[]
  survey: Survey
  eye: Eye
  seconds: number
}

const [matrix, goal, UP, WHOLE] = [new Matrix4(), new Quaternion(), new Vector3(0, 1, 0), new Vector3(1, 1, 1)]

const versionOf = ({ name, outfit, props }: Avatar): string => JSON.stringify([name, outfit, props])
const isAlike = (a: Avatar, b: Avatar): boolean => a.name === b.name && a.outfit === b.outfit && a.props === b.props

function paintOf(avatar: Avatar): Pick<Figure, 'appearance' | 'colour'> {
  const [{ hue, model }, appearance] = [looksOf(avatar), appearanceOf(avatar.props)]
  appearance.model ||= model
  const colour = new Color().setHSL(hue / 360, 0.78, 0.6, SRGBColorSpace)
  if (appearance.colour !== DEFAULT_COLOUR) colour.setRGB(...appearance.colour, SRGBColorSpace)
  return { appearance, colour }
}

function steer({ avatar: { orientation, velocity }, turn }: Figure, seconds: number): void {
  if (orientation) turn.fromArray(orientation)
  else if (Math.hypot(velocity[0], velocity[2]) > TURN.metresASecond)
    turn.slerp(goal.setFromAxisAngle(UP, Math.atan2(-velocity[0], -velocity[2])), 1 - Math.exp(-TURN.rate * seconds))
}

function nameOf({ avatar: { id, name }, feet, distance }: Figure): Lettered {
  return {
    object: { id, shape: 'none', container: false },
    appearance: { text: shortened(name.trim(), MAX_NAME_LENGTH), colour: DEFAULT_COLOUR, opacity: 0 },
    shape: 'box',
    position: [feet.x, feet.y + NAME_HEIGHT, feet.z],
    rotation: [0, 0, 0, 1],
    size: [1, 1, 1],
    distance
  }
}

/** Its origin is the ground under this peer's avatar. */
export class AvatarLayer extends Group {
  readonly drawings: Drawings<Avatar>
  /** As wide and tall as the column that physics takes an avatar for. */
  readonly #bodies = new Instances(
    new CapsuleGeometry(0.4, 1, 6, 16).translate(0, 0.9, 0),
    new MeshLambertMaterial(),
    MAX_CAPSULES
  )
  readonly #visors = new Instances(
    new BoxGeometry(0.46, 0.18, 0.3).translate(0, 1.42, -0.28),
    new MeshLambertMaterial({ color: '#222a40' }),
    MAX_CAPSULES
  )
  readonly #names = new Signs(Infinity)
  #figures = new Map<string, Figure>()

  constructor(
    private readonly models: Models,
    draw: Draw<Avatar> | undefined,
    onError: (error: unknown) => void
  ) {
    super()
    this.drawings = new Drawings(draw, versionOf, onError)
    this.add(this.drawings, this.#bodies, this.#visors, this.#names)
  }

  avatarOf(id: string): Avatar | undefined {
    return this.#figures.get(id)?.avatar
  }

  show({ self, avatars, survey, eye, seconds }: Frame, origin: Readonly<Position>): void {
    const before = this.#figures
    this.#figures = new Map(avatars.map(avatar => [avatar.id, this.#follow(avatar, before.get(avatar.id))]))
    for (const id of before.keys()) if (!this.#figures.has(id)) this.drawings.forget(id)
    for (const figure of this.#figures.values()) {
      const [x, y, z] = (seatOf(figure.avatar, survey) ?? figure.avatar).position
      figure.feet.set(x - origin[0], y, z - origin[2])
      figure.distance = Math.hypot(figure.feet.x, figure.feet.z)
      steer(figure, seconds)
    }
    this.drawings.show((holder, { id }) => {
      const { avatar, feet, turn } = this.#figures.get(id)!
      holder.position.copy(feet)
      holder.quaternion.copy(turn)
      return avatar
    }, seconds)
    const usual = [...this.#figures.values()].filter(one => !one.isDrawnApart && one.appearance.opacity > 0)
    for (const copies of [this.#bodies, this.#visors]) copies.restart()
    for (const figure of usual.sort((a, b) => a.distance - b.distance)) this.#put(figure)
    const named = usual.filter(({ avatar }) => avatar.id !== self.id && avatar.name.trim() !== '')
    this.#names.show(named.map(nameOf), [0, 0, 0], eye)
  }

  free(): void {
    this.drawings.free()
    disposeOf(this)
  }

  #follow(avatar: Avatar, known: Figure | undefined): Figure {
    if (known && isAlike(known.avatar, avatar)) return Object.assign(known, { avatar })
    const [isDrawnApart, turn] = [this.drawings.note(avatar), known?.turn ?? new Quaternion()]
    return { avatar, isDrawnApart, ...paintOf(avatar), feet: new Vector3(), turn, distance: 0 }
  }

  #put({ avatar, appearance, colour, feet, turn, distance }: Figure): void {
    const [{ id: key, position, velocity }, { model: asset, clip }] = [avatar, appearance]
    matrix.compose(feet, turn, WHOLE)
    if (
      asset !== '' &&
      this.models.putWorn({ key, asset, clip, position, distance, speed: Math.hypot(...velocity) }, matrix)
    )
      return
    this.#bodies.put(matrix, colour, key)
    this.#visors.put(matrix, undefined, key)
  }
}
