// An owner who has signed an object over twice has had at most one of those certified by its true keepers. They are asked.
import { KeyedBuckets } from '../../../overlay/index.js'
import { thingKey } from '../../wire/ledger-values.js'
import type { Title } from '../../wire/records.js'
import type { Needs } from './needs.js'

const ASK_RATE = { burst: 2, perSecond: 0.1 }

export class Disputes {
  private readonly allowance = new KeyedBuckets<string>(ASK_RATE)

  constructor(private readonly parts: Needs<'store' | 'keepers'>) {}

  /** For a transfer that contradicts the one held: in the live world, or in the item with this key. */
  raise({ id, giver, tenure }: Title, key?: string): void {
    const { now, store, keepers } = this.parts
    const { ledger, archive, uploader } = keepers
    if (!this.allowance.take(now, key ?? id)) return
    ledger.shardReader.fetch([thingKey(giver!, id, tenure - 1)], fetched => {
      const certificate = fetched.at(0)?.proofs.at(0)
      const truth = certificate?.records.filter(record => record.kind === 'title').find(title => title.id === id)
      if (!certificate || !truth) return
      const object = store.objects.get(id)
      if (object?.ownership.disputes(truth)) {
        object.ownership.retract(truth)
        store.merge(object, truth, this.parts.now)
      }
      const item = key === undefined ? undefined : archive.merge(key, [certificate], true)
      if (item) uploader.noteWritten(item)
    })
  }
}
