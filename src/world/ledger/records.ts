// The ledger's records on this peer's disk. Each is the certificate that last wrote it.
import { mix } from '../../../overlay/index.js'
import type { Core } from '../core.js'
import type { Item } from '../keepers/items.js'
import type { Sheet } from '../records/records.js'
import type { Line } from './certificates.js'
import { NOTHING } from './values.js'

export interface Reading {
  /** 0 while it was never written. */
  readonly version: number
  readonly value: string
  readonly certificate?: Sheet
}

const UNWRITTEN: Reading = { version: 0, value: NOTHING }

export class Records {
  constructor(private readonly core: Core) {}

  read(key: string): Reading {
    const { items } = this.core.keepers
    const [certificate] = items.sheetsOf(items.get(key))
    const line = certificate && writtenLine(certificate, key)
    return line ? { version: line.version + 1, value: line.after!, certificate } : UNWRITTEN
  }

  /** Whether the certificate says something later of the record than what is stored. */
  isNews(key: string, certificate: Sheet): boolean {
    return (writtenLine(certificate, key)?.version ?? -1) >= this.read(key).version
  }

  /** Two certificates of one version come only from rival sets; `winsTie` is for the word of the set that remains. */
  store(key: string, certificate: Sheet, winsTie = false): Item | undefined {
    const { items } = this.core.keepers
    const line = writtenLine(certificate, key)
    if (!line || line.version + Number(winsTie) < this.read(key).version) return items.get(key)
    const hash = mix((certificate.mark | 0) + line.version) || 1
    return items.put(key, { hash, isRemoved: false, isRunning: false, tiles: [], zone: 0 }, [certificate])
  }
}

function writtenLine({ proposal, votes }: Sheet, key: string): Line | undefined {
  return votes && proposal?.lines.find(line => line.key === key && line.after !== undefined)
}
