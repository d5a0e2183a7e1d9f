// Form fields for the selected object, so that the keyboard can do all that the gizmo does.
import { Color, Euler, MathUtils, Quaternion } from 'three'
import type { ObjectChanges, Quaternion as Rotation, Vector3, WorldObject } from '../../src/browser.js'
import { appearanceOf } from '../../kit/three/appearance.js'
import { element, make } from '../ui/element.js'

/** Metres, as the library allows. */
const [MIN_SIDE, MAX_SIDE] = [0.001, 10_000]
const MAX_SCALE = 1000

interface Triple {
  name: string
  step: number
  read: (object: WorldObject) => readonly number[]
  write: (values: Vector3, object: WorldObject) => ObjectChanges
}

const TRIPLES: Triple[] = [
  { name: 'Place', step: 0.25, read: ({ position }) => position, write: position => ({ position }) },
  {
    name: 'Turn',
    step: 15,
    read({ rotation }) {
      const { x, y, z } = new Euler().setFromQuaternion(new Quaternion(...rotation), 'YXZ')
      return [x, y, z].map(MathUtils.radToDeg)
    },
    write(degrees) {
      const [x, y, z] = degrees.map(MathUtils.degToRad)
      return { rotation: new Quaternion().setFromEuler(new Euler(x, y, z, 'YXZ')).toArray() as Rotation }
    }
  },
  {
    name: 'Size',
    step: 0.25,
    read: ({ size, scale }) => size.map(side => side * scale),
    write(sides, { size, scale, shape, props }) {
      const isShape = shape !== 'none' && props.model === undefined
      const axis = sides.findIndex((side, at) => side !== size[at] * scale)
      if (axis < 0) return {}
      const [least, most] = isShape
        ? [MIN_SIDE * scale, MAX_SIDE * scale]
        : [size[axis] / MAX_SCALE, size[axis] * MAX_SCALE]
      if (sides[axis] < least) throw new Error(`a side must be at least ${Number(least.toPrecision(2))} m.`)
      if (sides[axis] > most) throw new Error(`a side can be at most ${Number(most.toPrecision(2))} m.`)
      return isShape ? { size: sides.map(side => side / scale) as Vector3 } : { scale: sides[axis] / size[axis] }
    }
  }
]

/** Returns a function that fills the fields from an object, or empties them. It skips the field that has the focus. */
export function showFields(
  change: (changesOf: (object: WorldObject) => ObjectChanges) => void
): (object: WorldObject | undefined) => void {
  const [colour, text] = [element('colour', HTMLInputElement), element('lettering', HTMLInputElement)]
  const rows = TRIPLES.map(({ name, step, read, write }) => {
    const fields = ['x', 'y', 'z'].map((axis, at) => {
      const field = make('input', { type: 'number', step: String(step), ariaLabel: `${name} ${axis}` })
      const changesOf = (object: WorldObject): ObjectChanges =>
        write(read(object).with(at, field.valueAsNumber) as Vector3, object)
      field.addEventListener('change', () => field.value !== '' && change(changesOf))
      return field
    })
    element('numbers').append(make('span', {}, name), ...fields)
    return { read, fields }
  })
  colour.addEventListener('change', () => change(() => ({ props: { color: colour.value } })))
  text.addEventListener('change', () => change(() => ({ props: { text: text.value.toWellFormed() || undefined } })))

  const fill = (field: HTMLInputElement, value: string): void => {
    if (field !== document.activeElement && field.value !== value) field.value = value
  }
  return object => {
    if (!object) return [text, ...rows.flatMap(({ fields }) => fields)].forEach(field => fill(field, ''))
    const appearance = appearanceOf(object.props)
    for (const { read, fields } of rows)
      for (const [at, value] of read(object).entries()) fill(fields[at], String(Number(value.toFixed(2))))
    fill(colour, `#${new Color(...appearance.colour).getHexString()}`)
    fill(text, appearance.text)
  }
}
