// The wires under `on`: each must join an event that can happen to a message that will be understood.
import { checkedData } from '../../model/json.js'
import type { Json } from '../../model/objects.js'
import { eventsOf, messagesOf } from '../../model/wires.js'
import type { Attached } from './behaviours.js'
import { lookUp, type Draft, type Drafts } from './drafts.js'
import { quoted, type Mistakes, type Place } from './mistakes.js'
import { respelt, suggestion } from './suggest.js'
import { entriesOf, field, itemsOf, jsonOf, placeAt, textOf, type Tree } from './tree.js'

export interface Wire {
  place: Place
  event: string
  target: Draft
  message: string
  data: Json | undefined
}

export type Attachments = ReadonlyMap<Draft, readonly Attached[]>

export function wiresOf(draft: Draft, drafts: Drafts, attachments: Attachments, mistakes: Mistakes): Wire[] {
  const wires: Wire[] = []
  for (const [written, { place, value }] of entriesOf(field(draft.tree, 'on'))) {
    const events = eventsOf(behavioursOf(draft, attachments))
    const event = events ? respelt(written, events) : written
    if (events && event === undefined && !draft.isFaulty) {
      const advice =
        events.length > 0 ? suggestion(written, events) : 'Give it a behaviour that does, such as a button.'
      mistakes.add(place, `${subject(draft)} never emits ${quoted(written)}. ${advice}`)
    }
    for (const wire of itemsOf(value)) {
      const tell = field(wire, 'tell')
      const target = tell ? lookUp(drafts, tell, mistakes) : draft
      const message = target && messageOf(wire, target, attachments, mistakes)
      const data = dataOf(wire, mistakes)
      if (event && target && message) wires.push({ place: wire.place, event, target, message, data })
    }
  }
  return wires
}

function behavioursOf(draft: Draft, attachments: Attachments): Array<Attached['behaviour']> {
  return (attachments.get(draft) ?? []).map(({ behaviour }) => behaviour)
}

function messageOf(wire: Tree, target: Draft, attachments: Attachments, mistakes: Mistakes): string | undefined {
  const written = textOf(field(wire, 'message')) ?? ''
  const messages = messagesOf(behavioursOf(target, attachments))
  const message = respelt(written, messages)
  if (message === undefined && !target.isFaulty) {
    const advice = messages.length > 0 ? suggestion(written, new Set(messages)) : 'Give it a behaviour that does.'
    mistakes.add(placeAt(wire, ['message']), `${subject(target)} does not understand ${quoted(written)}. ${advice}`)
  }
  return message
}

function dataOf(wire: Tree, mistakes: Mistakes): Json | undefined {
  const data = field(wire, 'data')
  if (!data) return undefined
  try {
    return checkedData(jsonOf(data))
  } catch (error) {
    return mistakes.add(data.place, (error as Error).message)
  }
}

/** As it was written, so that a mistake in a part reads the same for each use. */
function subject({ tree }: Draft): string {
  const name = textOf(field(tree, 'name'))
  return name === undefined ? 'The object' : quoted(name)
}
