// Objects' texts: written on the face of an upright board, and on a plaque above anything else.
import {
  CanvasTexture,
  ColorManagement,
  Group,
  MathUtils,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  Quaternion,
  SRGBColorSpace,
  Vector3
} from 'three'
import type { Vector3 as Position } from '../../src/browser.js'
import { halfHeight } from './shapes.js'
import type { Piece } from './survey.js'
import { paintFace, paintPlaque } from './lettering.js'

/** Each takes a texture and a draw call. */
const MAX_SIGNS = 24
/** So that texts which keep changing cannot stall the page. */
const MAX_PAINTINGS_PER_FRAME = 2
const RANGE = 60
/** The share of a board's face that its text may fill. */
const FILL = 0.88
/** A plaque's letters, in metres. They grow with distance, so that they stay readable for longer. */
const LETTER = { min: 0.14, max: 0.5, perMetre: 0.022 }
const SQUARE = new PlaneGeometry()
const UP = new Vector3(0, 1, 0)
const facing = new Matrix4()

/** An object with a text, or an avatar with a name. */
export interface Lettered extends Pick<Piece, 'shape' | 'position' | 'rotation' | 'size' | 'distance'> {
  object: Pick<Piece['object'], 'id' | 'shape' | 'container'>
  appearance: Pick<Piece['appearance'], 'text' | 'colour' | 'opacity'>
}

/** The camera, in the space of the signs. */
export interface Eye {
  position: Vector3
  quaternion: Quaternion
  /** It has screens on several sides. Plaques then face it, or those beside it would be seen edge-on. */
  isSurrounded?: boolean
}

/** The axis along which a box is thin enough to be a board, with the other as its width. */
function boardOf({ shape, size, appearance }: Lettered): { thin: 0 | 2; width: number; height: number } | undefined {
  const thin = size[0] < size[2] ? 0 : 2
  const [width, height] = [size[2 - thin], size[1]]
  const isBoard = shape === 'box' && appearance.opacity > 0 && width >= 1 && height >= 0.4
  return isBoard && size[thin] <= Math.min(width, height) / 2 ? { thin, width, height } : undefined
}

class Sign extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  /** All that the picture depends on. */
  painted = ''
  #plaque = [0, 0]

  constructor() {
    super(SQUARE, new MeshBasicMaterial({ transparent: true, depthWrite: false, fog: false, toneMapped: false }))
    this.renderOrder = 3
  }

  paint(piece: Lettered, key: string): void {
    const context = document.createElement('canvas').getContext('2d')
    if (!context) return
    const { text, colour } = piece.appearance
    const board = boardOf(piece)
    if (board) paintFace(context, text, board.width / board.height, colour)
    else this.#plaque = paintPlaque(context, text)
    this.material.map?.dispose()
    this.material.map = new CanvasTexture(context.canvas)
    this.material.map.anisotropy = 4
    if (ColorManagement.enabled) this.material.map.colorSpace = SRGBColorSpace
    this.painted = key
  }

  place(piece: Lettered, [x, , z]: Readonly<Position>, camera: Eye): void {
    const centre = this.position.fromArray(piece.position).sub({ x, y: 0, z })
    const toCamera = camera.position.clone().sub(centre)
    const board = boardOf(piece)
    if (board) {
      const turn = new Quaternion(...piece.rotation)
      const normal = new Vector3().setComponent(board.thin, 1)
      const side = Math.sign(normal.clone().applyQuaternion(turn).dot(toCamera))
      this.quaternion.setFromAxisAngle(UP, Math.atan2(side * normal.x, side * normal.z)).premultiply(turn)
      centre.addScaledVector(normal.applyQuaternion(turn), side * (piece.size[board.thin] / 2 + 0.02))
      this.scale.set(FILL * board.width, FILL * board.height, 1)
    } else {
      const letter = MathUtils.clamp(LETTER.perMetre * toCamera.length(), LETTER.min, LETTER.max)
      this.scale.set(letter * this.#plaque[0], letter * this.#plaque[1], 1)
      // What has no shape is only its text.
      if (piece.object.shape !== 'none' || piece.object.container)
        centre.y += halfHeight(piece) + 0.2 + this.scale.y / 2
      if (camera.isSurrounded) this.quaternion.setFromRotationMatrix(facing.lookAt(camera.position, centre, UP))
      else this.quaternion.copy(camera.quaternion)
    }
  }

  /** A ray passes through, to what the text belongs to. */
  override raycast(): void {}

  discard(): void {
    this.material.map?.dispose()
    this.material.dispose()
    this.removeFromParent()
  }
}

function paintingKey(piece: Lettered): string {
  const board = boardOf(piece)
  const { text, colour } = piece.appearance
  return `${board ? `${(board.width / board.height).toFixed(2)} ${colour.join()}` : ''}|${text}`
}

export class Signs extends Group {
  /** Those that were painted longest ago come first, so that each gets its turn. */
  readonly #signs = new Map<string, Sign>()

  constructor(private readonly sight: number) {
    super()
  }

  show(pieces: readonly Lettered[], origin: Readonly<Position>, camera: Eye): void {
    const range = Math.min(RANGE, 0.8 * this.sight)
    const near = pieces.filter(({ distance }) => distance < range).sort((a, b) => a.distance - b.distance)
    const wanted = new Map(near.slice(0, MAX_SIGNS).map(piece => [piece.object.id, piece]))
    for (const id of wanted.keys()) if (!this.#signs.has(id)) this.#signs.set(id, new Sign())
    let paintings = 0
    for (const [id, sign] of Array.from(this.#signs)) {
      const piece = wanted.get(id)
      if (!piece) {
        sign.discard()
        this.#signs.delete(id)
        continue
      }
      const key = paintingKey(piece)
      if (key !== sign.painted && paintings++ < MAX_PAINTINGS_PER_FRAME) {
        sign.paint(piece, key)
        this.add(sign)
        this.#signs.delete(id)
        this.#signs.set(id, sign)
      }
      sign.place(piece, origin, camera)
      sign.material.opacity = 1 - MathUtils.smoothstep(piece.distance, 0.6 * range, range)
    }
  }
}
