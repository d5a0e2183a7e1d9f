// The calls on keepers that no part has a list of, so that a diagnosis can name them.
import type { OpenCalls } from '../model/diagnosis.js'
import type { Answer } from '../model/keeping.js'

export class KeeperCalls {
  private readonly open = new Set<OpenCalls>()

  constructor(private readonly parts: { readonly now: number }) {}

  get openCalls(): OpenCalls[] {
    return [...this.open]
  }

  /** Lists the call from `begin` until its answer. */
  track<T>(call: string, why: OpenCalls['why'], done: Answer<T>, begin: (done: Answer<T>) => void): void {
    const entry = { call, why, object: null, count: 1, since: this.parts.now }
    let isAnswered = false
    begin(answer => {
      isAnswered = true
      this.open.delete(entry)
      done(answer)
    })
    if (!isAnswered) this.open.add(entry)
  }
}
