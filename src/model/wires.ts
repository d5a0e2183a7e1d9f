// A wire joins an event of one object to a message of another. Both ends are checked against the behaviours.
import { z } from 'zod'
import type { Blueprint } from './blueprint.js'
import { KIN } from './limits.js'
import { Refusal } from './refusal.js'
import type { AnyBehaviour, Behaviours } from './world.js'

export interface Description {
  schema: z.ZodObject
  /** Each event, with the messages that can cause it with no delay. */
  events: Readonly<Record<string, readonly string[]>>
  /** Its state fits any settings, so it stays when a revision changes them. */
  keepsState?: boolean
}

export type BuiltIn = AnyBehaviour & Description

export function isBuiltIn(behaviour: AnyBehaviour): behaviour is BuiltIn {
  return 'schema' in behaviour && behaviour.schema instanceof z.ZodObject && 'events' in behaviour
}

/** Undefined if they may emit anything, as an application's own behaviour may. */
export function eventsOf(behaviours: readonly AnyBehaviour[]): string[] | undefined {
  return behaviours.every(isBuiltIn) ? behaviours.flatMap(({ events }) => Object.keys(events)) : undefined
}

export function messagesOf(behaviours: readonly AnyBehaviour[]): string[] {
  return behaviours.flatMap(({ messages = {} }) => Object.keys(messages))
}

/** For an object that is being spawned. Turns names into ids, and refuses a wire that can never do anything. */
export function connectWires(
  blueprint: Blueprint,
  known: Behaviours,
  find: (idOrName: string) => { id: string; blueprint: Blueprint }
): void {
  const own = behavioursOf(blueprint, known)
  const events = own && eventsOf(own)
  for (const [event, wires] of Object.entries(blueprint.on ?? {})) {
    if (events) checkAmong(event, events, 'The object never emits', ['on', event])
    for (const [index, wire] of wires.entries()) {
      if (wire.tell.startsWith(KIN)) continue
      const target = find(wire.tell)
      const theirs = behavioursOf(target.blueprint, known)
      const complaint = `The object ${JSON.stringify(wire.tell)} does not understand`
      if (theirs) checkAmong(wire.message, messagesOf(theirs), complaint, ['on', event, index, 'message'])
      wire.tell = target.id
    }
  }
}

/** Undefined if this peer lacks one of them. */
function behavioursOf({ behaviours = [] }: Blueprint, known: Behaviours): AnyBehaviour[] | undefined {
  return behaviours.every(({ type }) => Object.hasOwn(known, type))
    ? behaviours.map(({ type }) => known[type])
    : undefined
}

function checkAmong(word: string, choices: string[], complaint: string, path: Array<string | number>): void {
  if (choices.includes(word)) return
  const advice =
    choices.length > 0 ? `Choose from: ${[...new Set(choices)].join(', ')}.` : 'It needs a behaviour that does.'
  throw new Refusal('bad-option', `${complaint} ${JSON.stringify(word)}. ${advice}`, path)
}
