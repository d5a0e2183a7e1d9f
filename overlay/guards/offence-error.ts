import type { Offence } from '../types.js'
import { Malformed } from '../wire/bytes.js'

/** Well-formed, but nothing that an honest peer would send. Like `Malformed`, it is caught at the link. */
export class OffenceError extends Malformed {
  constructor(
    readonly offence: Offence,
    message: string
  ) {
    super(message)
  }
}

/** It breaks this peer's rules, but perhaps not those of its sender's revision. The link ends, and nobody is blamed. */
export class RulesDiffer extends Malformed {}
