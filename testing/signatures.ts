// Ed25519 would take most of a test's time, so what peers sign all day gets the simulator's digest instead.
import { concatBytes } from '@noble/hashes/utils.js'
import { isSigned, type Person } from '../src/identity/keys.js'
import * as digest from '../sim/models/digest.js'

const FREQUENT: readonly string[] = ['objects', 'message', 'card', 'props']

export function signingCheaply(person: Person): Person {
  return {
    ...person,
    sign: (purpose, ...parts) =>
      FREQUENT.includes(purpose) ? digest.sign(person.key, concatBytes(...parts)) : person.sign(purpose, ...parts)
  }
}

export const verifyCheaply: typeof isSigned = (key, signature, purpose, ...parts) =>
  FREQUENT.includes(purpose)
    ? digest.verify(key, concatBytes(...parts), signature)
    : isSigned(key, signature, purpose, ...parts)
