// The wires of an object that is being spawned. A scene's are checked when it is loaded.
import { isBuiltIn } from './built-in/define.js'
import type { Blueprint } from '../../model/blueprint.js'
import { KIN } from '../../model/limits.js'
import type { Behaviour } from '../../model/objects.js'
import { Refusal } from '../../model/refusal.js'
import type { LiveObject } from '../objects/live-object.js'
import type { Behaviours } from '../types.js'

/** Turns names into ids, and refuses a wire that can never do anything. */
export function connectWires(blueprint: Blueprint, known: Behaviours, find: (idOrName: string) => LiveObject): void {
  const own = behavioursOf(blueprint, known)
  for (const [event, wires] of Object.entries(blueprint.on ?? {})) {
    // An application's own behaviour may emit anything.
    if (own?.every(isBuiltIn)) {
      const events = own.flatMap(({ events }) => Object.keys(events))
      checkAmong(event, events, 'The object never emits', ['on', event])
    }
    for (const [index, wire] of wires.entries()) {
      if (wire.tell.startsWith(KIN)) continue
      const target = find(wire.tell)
      const messages = behavioursOf(target.blueprint, known)?.flatMap(({ messages = {} }) => Object.keys(messages))
      const complaint = `The object ${JSON.stringify(wire.tell)} does not understand`
      if (messages) checkAmong(wire.message, messages, complaint, ['on', event, index, 'message'])
      wire.tell = target.id
    }
  }
}

/** Undefined if this peer lacks one of them. */
function behavioursOf(
  { behaviours = [] }: Blueprint,
  known: Behaviours
): Array<Behaviour<unknown, unknown>> | undefined {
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
