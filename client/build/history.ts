const MAX_STEPS = 100

/** Something that was done. */
export interface Step {
  undo(): Promise<void>
  redo(): Promise<void>
}

/** Steps are undone and redone one after another, however fast they are asked for. One that fails is dropped. */
export class History {
  /** The steps that can be undone, and those that can be redone. The latest is last. */
  #steps: Record<keyof Step, Step[]> = { undo: [], redo: [] }
  #turn = Promise.resolve()

  add(step: Step): void {
    this.#steps = { undo: [...this.#steps.undo.slice(1 - MAX_STEPS), step], redo: [] }
  }

  /** For a step that turned out to be refused. */
  forget(step: Step): void {
    this.#steps.undo = this.#steps.undo.filter(other => other !== step)
  }

  run(action: keyof Step): Promise<void> {
    return this.inTurn(async () => {
      const step = this.#steps[action].pop()
      await step?.[action]()
      if (step) this.#steps[action === 'undo' ? 'redo' : 'undo'].push(step)
    })
  }

  inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#turn.then(work)
    this.#turn = turn.catch(() => {})
    return turn
  }
}
