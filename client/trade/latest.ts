/** Shows what the keepers answer. Answers may come out of order, and an older one must not cover a newer. */
export class Latest<Answer> {
  #turns = 0
  #shownTurn = 0

  constructor(private readonly show: (answer: Answer) => void) {}

  async read(asking: Promise<Answer>): Promise<Answer> {
    const turn = ++this.#turns
    const answer = await asking
    if (turn > this.#shownTurn) this.#take(turn, answer)
    return answer
  }

  /** The outcome of a change is newer than any read that began before it was known. */
  changed(outcome: Answer): void {
    this.#take(++this.#turns, outcome)
  }

  #take(turn: number, answer: Answer): void {
    this.#shownTurn = turn
    this.show(answer)
  }
}
