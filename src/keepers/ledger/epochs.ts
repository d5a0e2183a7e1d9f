// An epoch is one life of the ledger, begun by the founder's signature. Whoever hears of a later one is done with the last.
import { Malformed } from '../../../overlay/index.js'
import { config, reconfiguration, type Member, type Reconfiguration } from '../../wire/configurations.js'
import * as s from '../../wire/schema.js'
import { encodeSigned, splitSigned } from '../../wire/signed.js'
import type { Needs } from './needs.js'

const EPOCH = 8
const DISK_KEY = 'ledger/epoch'
/** Two recoveries that knew nothing of each other have one number, and a part of the era decides between them. */
const TIE_BREAKS = 2 ** 16

const body = s.struct({
  world: s.text(64),
  /** 1 for a world's first. A recovery's is its time in seconds, or else one more than the last. */
  number: s.count,
  first: config,
  /** The era that it was recovered from, in case its founder crashes before it has a replica. */
  formerEra: s.optional(s.u48)
})

const appointing = s.struct({ epoch: body, appointment: reconfiguration })

export type Epoch = s.Of<typeof body> & {
  readonly bytes: Uint8Array
  /** Only if the first voter is not the founder: the founder's step to `first`. */
  readonly appointment?: Reconfiguration
}

function decodeEpoch(input: Uint8Array): Epoch {
  const bytes = input.slice()
  const { value, rest } = s.decodeStart(body, splitSigned(bytes).signed.subarray(1))
  return { ...value, bytes, appointment: rest.length > 0 ? s.decode(reconfiguration, rest) : undefined }
}

export class Epochs {
  current?: Epoch

  /** `began` is called for each later epoch. */
  constructor(
    private readonly parts: Needs<'options' | 'journal' | 'host' | 'proofs' | 'messenger'>,
    private readonly began: (epoch: Epoch, former: Epoch | undefined) => void
  ) {}

  /** Orders epochs; 0 for none. */
  get rank(): number {
    return this.current ? rankOf(this.current) : 0
  }

  get era(): number | undefined {
    return this.current?.first.era
  }

  load(stored: ReadonlyMap<string, Uint8Array>): void {
    const bytes = stored.get(DISK_KEY)
    this.current = bytes && decodeEpoch(bytes)
  }

  /** Only for the founder. */
  begin(terms: Pick<Epoch, 'number' | 'first'> & { formerEra?: number }, appointment?: Reconfiguration): void {
    const { host, options } = this.parts
    const epoch = { formerEra: undefined, ...terms, world: options.worldId }
    const bytes = appointment
      ? encodeSigned(EPOCH, appointing, { epoch, appointment }, host)
      : encodeSigned(EPOCH, body, epoch, host)
    this.adopt({ ...epoch, appointment, bytes })
  }

  tell(to: Member): void {
    if (this.current) this.parts.messenger.send(to, { kind: 'epoch', bytes: this.current.bytes })
  }

  /** Throws `Malformed`. */
  take(input: Uint8Array): void {
    const { proofs, founder, options } = this.parts
    const { signed, signature } = splitSigned(input)
    const epoch = decodeEpoch(input)
    if (rankOf(epoch) <= this.rank) return
    if (input[0] !== EPOCH || epoch.world !== options.worldId || !proofs.verify(founder, signed, signature))
      throw new Malformed('an epoch that the founder has not begun')
    this.adopt(epoch)
  }

  private adopt(epoch: Epoch): void {
    const former = this.current
    this.current = epoch
    this.parts.journal.set(DISK_KEY, epoch.bytes)
    this.began(epoch, former)
  }
}

function rankOf({ number, first }: Epoch): number {
  return number * TIE_BREAKS + (first.era % TIE_BREAKS)
}
