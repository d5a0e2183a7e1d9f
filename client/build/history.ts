const MAX_STEPS = 100

/** Something that was done. */
export interface Step {
  undo(): Promise<void>
  redo(): Promise<void>
}

/** Steps are undone and redone one after another, however fast they are asked for. One that fails is dropped. */
export class History {
  #done: Step[] = []
  #undone: Step[] = []
  #turn = Promise.resolve()

  add(step: Step): void {
    this.#done = [...this.#done.slice(1 - MAX_STEPS), step]
    this.#undone = []
  }

  /** For a step that turned out to be refused. */
  forget(step: Step): void {
    this.#done = this.#done.filter(other => other !== step)
  }

  undo(): Promise<void> {
    return this.inTurn(async () => {
      const step = this.#done.pop()
      await step?.undo()
      if (step) this.#undone.push(step)
    })
  }

  redo(): Promise<void> {
    return this.inTurn(async () => {
      const step = this.#undone.pop()
      await step?.redo()
      if (step) this.#done.push(step)
    })
  }

  inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#turn.then(work)
    this.#turn = turn.catch(() => {})
    return turn
  }
}
