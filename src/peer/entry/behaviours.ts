// The application's own behaviours, checked before a peer relies on them.
import { checkFunction, checkInteger, checkKeys, refuse, shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { isMap } from '../../model/json.js'
import { MAX_BEHAVIOUR_VERSION, MAX_KEY_LENGTH } from '../../model/limits.js'
import type { Behaviour } from '../../model/objects.js'
import type { Behaviours } from '../../model/world.js'

const FUNCTIONS = ['settings', 'state', 'migrate', 'start', 'tick'] as const
const KEYS = ['version', 'drives', 'moves', ...FUNCTIONS, 'messages'] satisfies Array<keyof Behaviour>

const isKey = (value: unknown): boolean =>
  typeof value === 'string' && value !== '' && value.length <= MAX_KEY_LENGTH && value !== '__proto__'

export function checkBehaviour(type: string, behaviour: unknown): asserts behaviour is Behaviours[string] {
  if (!isKey(type)) refuse("A behaviour's type", `text of 1 to ${MAX_KEY_LENGTH} characters`, type)
  const what = `The behaviour ${shown(type)}`
  checkKeys(what, behaviour, KEYS)
  const given = behaviour as Record<string, unknown>
  const { version = 1, drives = [], moves = false, messages = {} } = given
  checkInteger(`${what}'s version`, version, 1, MAX_BEHAVIOUR_VERSION)
  if (!Array.isArray(drives) || !drives.every(isKey)) refuse(`${what}'s drives`, 'a list of property names', drives)
  if (typeof moves !== 'boolean') refuse(`${what}'s moves`, 'true or false', moves)
  if (!isMap(messages)) refuse(`${what}'s messages`, 'an object of functions', messages)
  for (const name of FUNCTIONS) if (given[name] !== undefined) checkHandler(`${what}'s ${name}`, given[name])
  for (const [name, handle] of Object.entries(messages)) checkHandler(`${what}'s message ${shown(name)}`, handle)
}

/** After an `await`, another peer may be running the object. */
function checkHandler(what: string, handler: unknown): void {
  checkFunction(what, handler)
  if (Object.prototype.toString.call(handler) !== '[object AsyncFunction]') return
  throw new VorldError('bad-option', `${what} must not be async. Emit an event, and await in a listener for it.`)
}

/** All that a peer can run. Peers must agree on what a type does, so a built-in one cannot be replaced. */
export function allBehaviours(builtIn: Behaviours, own: unknown = {}): Behaviours {
  if (!isMap(own) || own instanceof Map) refuse('The behaviours option', 'a plain object of behaviours by type', own)
  const all = { ...builtIn }
  for (const [type, behaviour] of Object.entries(own)) {
    checkBehaviour(type, behaviour)
    if (Object.hasOwn(builtIn, type)) {
      throw new VorldError('bad-option', `The behaviour ${shown(type)} is built in; give yours another type.`)
    }
    all[type] = behaviour
  }
  return all
}
