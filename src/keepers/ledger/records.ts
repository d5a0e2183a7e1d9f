// Ledger records on this peer's disk. Each is the certificate that last wrote it.
import { mix } from '../../../overlay/index.js'
import type { Line } from '../../wire/certificates.js'
import { NOTHING } from '../../wire/ledger-values.js'
import type { Certificate, Proof } from '../../wire/records.js'
import { isRecordKey } from '../disk/item-keys.js'
import type { Items } from '../disk/items.js'

export interface Reading {
  /** 0 while it was never written. */
  readonly version: number
  readonly value: string
  readonly certificate?: Certificate
}

const UNWRITTEN: Reading = { version: 0, value: NOTHING }

export class Records {
  constructor(readonly items: Items) {}

  get keys(): string[] {
    return [...this.items.all].map(({ key }) => key).filter(isRecordKey)
  }

  read(key: string): Reading {
    return readingIn(this.items.proofsAt(key)[0], key)
  }

  /** If the certificate says something later of the record than what is stored. */
  advance(key: string, certificate: Proof): void {
    if (readingIn(certificate, key).version > this.read(key).version) this.replace(key, certificate)
  }

  replace(key: string, certificate: Proof): void {
    const { version } = readingIn(certificate, key)
    if (version > 0) this.items.replace(key, mix((certificate.fingerprint | 0) + version), certificate)
  }

  drop(key: string): void {
    const item = this.items.get(key)
    if (item) this.items.drop(item)
  }
}

/** What a record is once the certificate has written it. */
export function readingIn(certificate: Proof | undefined, key: string): Reading {
  if (certificate?.kind !== 'certificate') return UNWRITTEN
  const line = certificate.proposal.lines.find(one => one.key === key)
  return line?.after === undefined ? UNWRITTEN : { version: line.version + 1, value: line.after, certificate }
}

export function writtenBy({ proposal }: Certificate): Line[] {
  return proposal.lines.filter(({ after }) => after !== undefined)
}

/** All its votes are of one era. */
export function eraOf(certificate: Certificate | undefined): number | undefined {
  return certificate?.votes[0].config.era
}
