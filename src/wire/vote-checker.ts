// A voter's signature stands in many certificates, and comes back to those who gathered it. It is checked once.
import { equalBytes, Reader } from '../../overlay/index.js'
import { BoundedMap } from '../model/bounded-map.js'
import type { Verifier } from './configurations.js'

/** Three for each round of votes that is under way. */
const MAX_SOUND = 256

export class VoteChecker {
  private readonly sound = new BoundedMap<number, Parameters<Verifier>>(MAX_SOUND)

  constructor(private readonly check: Verifier) {}

  readonly verify: Verifier = (person, statement, signature) => {
    const known = this.sound.get(new Reader(signature).u24())
    if (known?.[0] === person && equalBytes(known[1], statement) && equalBytes(known[2], signature)) return true
    const isSound = this.check(person, statement, signature)
    if (isSound) this.trust(person, statement, signature)
    return isSound
  }

  /** For this peer's own. */
  trust(person: string, statement: Uint8Array, signature: Uint8Array): void {
    this.sound.set(new Reader(signature).u24(), [person, statement, new Uint8Array(signature)])
  }
}
