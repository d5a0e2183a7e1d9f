// Checks each item: its records, its copies and its viewers, against the effects that took place.
import { distance } from '../../../src/model/maths.js'
import type { Audit, Effect, Item } from './history.js'

type Of<Kind> = Extract<Effect, { kind: Kind }>

/** A record of an item's Nth owner. */
interface Ownership {
  person: string
  nth: number
  isHeld: boolean
}

/** Nothing is demanded of a viewer at the very edge of its radius. */
const SURE_RADII = 0.95

export function checkItems(
  items: readonly Item[],
  effects: readonly Effect[],
  records: ReadonlyMap<string, { value: unknown }>,
  audit: Audit
): string[] {
  const ownerships = new Map(items.map(({ id }): [string, Ownership[]] => [id, []]))
  for (const [key, { value }] of records) {
    const [kind, person, id, nth] = key.split('/')
    if (kind === 'thing')
      ownerships.get(id)?.push({ person, nth: Number(nth), isHeld: (value as { held: boolean }).held })
  }
  return items.flatMap(item => {
    const own = effects.filter(effect => 'item' in effect && effect.item === item.id)
    const moves = own.filter(effect => effect.kind === 'move')
    const owner = ownerAfter(item, moves)
    const fault =
      owner === undefined
        ? `is doubled: no one chain leads from ${item.creator} through ${moves.map(stepOf).join(', ')}`
        : (checkOwnerships(ownerships.get(item.id)!, moves, owner) ?? checkPlace(item, own, owner, audit))
    return fault === undefined ? [] : [`item ${item.id} ${fault}`]
  })
}

/** Undefined if somebody gave it more often than they had it. */
function ownerAfter({ creator }: Item, moves: ReadonlyArray<Of<'move'>>): string | undefined {
  const had = new Map([[creator, 1]])
  for (const { from, to } of moves) {
    had.set(from, (had.get(from) ?? 0) - 1)
    had.set(to, (had.get(to) ?? 0) + 1)
  }
  const holders = [...had].filter(([, copies]) => copies !== 0)
  return holders.length === 1 ? holders[0][0] : undefined
}

function checkOwnerships(ownerships: Ownership[], moves: ReadonlyArray<Of<'move'>>, owner: string): string | undefined {
  if (ownerships.length === 0 && moves.length === 0) return undefined
  const held = ownerships.filter(({ isHeld }) => isHeld)
  if (held.length === 0) return 'is lost: no record holds it'
  if (held.length > 1) return `is doubled: it is held by ${held.map(({ person }) => person).join(' and ')}`
  const [{ person, nth }] = held
  if (person !== owner || nth !== moves.length)
    return `is held by ${person} after ${nth} transfers, but went to ${owner} in ${moves.length}`
  const chain = ownerships.toSorted((a, b) => a.nth - b.nth)
  if (chain.length !== nth + 1 || chain.some((ownership, index) => ownership.nth !== index))
    return `has records of its owners number ${chain.map(ownership => ownership.nth).join(', ')}`
  const steps = chain.slice(1).map((ownership, index) => stepOf({ from: chain[index].person, to: ownership.person }))
  const isSame = steps.toSorted().join() === moves.map(stepOf).sort().join()
  return isSame ? undefined : `has the chain ${steps.join(', ')}, but went ${moves.map(stepOf).join(', ')}`
}

function checkPlace(item: Item, effects: Effect[], owner: string, { aoi, witnesses }: Audit): string | undefined {
  const drops = effects.filter(effect => effect.kind === 'drop')
  const takes = effects.filter(({ kind }) => kind === 'take').length
  const isStowed = takes === drops.length + 1
  if (!isStowed && takes !== drops.length) return `was taken ${takes} times and dropped ${drops.length} times`
  for (const { name, person, inventory } of witnesses) {
    const isDue = isStowed && person === owner
    if (typeof inventory === 'string') return `cannot be sought in the inventory of ${name}: ${inventory}`
    if (inventory.includes(item.id) !== isDue)
      return `is ${isDue ? 'missing from' : 'wrongly in'} the inventory of ${name}`
  }
  const views = witnesses.flatMap(({ name, sees }) =>
    sees.flatMap(view => (view.id === item.id ? [{ name, view }] : []))
  )
  if (isStowed) return views.length === 0 ? undefined : `is stowed, but ${views[0].name} sees it`
  const stale = views.find(({ view }) => view.owner !== owner)
  if (stale !== undefined) return `belongs to ${owner}, but ${stale.name} shows ${stale.view.owner}`
  if (!item.isPromised && effects.length === 0) return undefined
  if (!witnesses.some(({ objects }) => objects.includes(item.id))) return 'is lost: it is on no disk'
  // The order of its drops is not known, so its viewers choose among them.
  const places = drops.length === 0 ? [item.position] : drops.map(({ position }) => position)
  const agreed = places.filter(place => views.every(({ view }) => distance(view.position, place) < 0.01))
  if (agreed.length === 0) return 'is not shown by all at one place where it was put'
  const blind = agreed.map(place =>
    witnesses.find(
      ({ name, position }) => distance(position, place) < SURE_RADII * aoi && !views.some(view => view.name === name)
    )
  )
  return blind.includes(undefined) ? undefined : `is near ${blind[0]!.name}, who does not see it`
}

function stepOf({ from, to }: { from: string; to: string }): string {
  return `${from} to ${to}`
}
