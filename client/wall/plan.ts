// From the leader's form to each screen's place.
import { layoutIn, SIDES } from './layout.js'

/** The form's fields by name. */
export type Plan = Record<string, string>

const FIELDS = { wall: ['width', 'height', 'bezel', 'distance'], cave: ['room'] }

/** Each has a name for people, and the query that places it. Throws if a field is wrong. */
export function placesOf(plan: Plan): Array<{ name: string; query: string }> {
  const kind = plan.kind === 'cave' ? 'cave' : 'wall'
  const given = FIELDS[kind].filter(name => plan[name]?.trim())
  const rest = given
    .map(
      name =>
        `&${name}=${plan[name]
          .split(',')
          .map(part => encodeURIComponent(part.trim()))
          .join()}`
    )
    .join('')
  const [columns, rows] = [Number(plan.columns), Number(plan.rows)]
  const queryOf = (place: string): string =>
    (kind === 'cave' ? `cave=${place}` : `wall=${columns}x${rows}&tile=${place}`) + rest
  layoutIn(queryOf(kind === 'cave' ? 'front' : '1,1'))
  if (kind === 'cave') return SIDES.map(side => ({ name: side[0].toUpperCase() + side.slice(1), query: queryOf(side) }))
  return Array.from({ length: columns * rows }, (_, at) => {
    const [column, row] = [1 + (at % columns), 1 + Math.floor(at / columns)]
    return { name: rows > 1 ? `Row ${row}, column ${column}` : `Column ${column}`, query: queryOf(`${column},${row}`) }
  })
}
