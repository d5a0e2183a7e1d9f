// The selected object as numbers and words, so that all which the gizmo does can be done by keyboard.
import { Color, Euler, MathUtils, Quaternion } from 'three'
import type { ObjectChanges, Quaternion as Rotation, Vector3, WorldObject } from '../../src/browser.js'
import { appearanceOf } from '../objects/appearance.js'
import { element, make } from '../panels/element.js'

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
      if (shape !== 'none' && props.model === undefined) return { size: sides.map(side => side / scale) as Vector3 }
      const axis = sides.findIndex((side, at) => side !== size[at] * scale)
      return { scale: axis < 0 ? scale : sides[axis] / size[axis] }
    }
  }
]

/** Returns a function that fills them from an object, but for the one that is being typed in. */
export function showFields(
  change: (changesOf: (object: WorldObject) => ObjectChanges) => void
): (object: WorldObject) => void {
  const [colour, text] = [element('colour', HTMLInputElement), element('lettering', HTMLInputElement)]
  const rows = TRIPLES.map(({ name, step, read, write }) => {
    const fields = ['x', 'y', 'z'].map((axis, at) => {
      const field = make('input', { type: 'number', step: String(step), ariaLabel: `${name} ${axis}` })
      const changesOf = (object: WorldObject): ObjectChanges =>
        write(read(object).with(at, field.valueAsNumber) as Vector3, object)
      field.addEventListener('change', () => field.value !== '' && change(changesOf))
      return field
    })
    element('numbers', HTMLElement).append(make('span', {}, name), ...fields)
    return { read, fields }
  })
  colour.addEventListener('change', () => change(() => ({ props: { color: colour.value } })))
  text.addEventListener('change', () => change(() => ({ props: { text: text.value.toWellFormed() || undefined } })))

  const fill = (field: HTMLInputElement, value: string): void => {
    if (field !== document.activeElement && field.value !== value) field.value = value
  }
  return object => {
    const appearance = appearanceOf(object.props)
    for (const { read, fields } of rows)
      for (const [at, value] of read(object).entries()) fill(fields[at], String(Number(value.toFixed(2))))
    fill(colour, `#${new Color(...appearance.colour).getHexString()}`)
    fill(text, appearance.text)
  }
}
