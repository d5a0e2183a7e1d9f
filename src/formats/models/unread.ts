// What a reader meets and does not understand. Readers list only what they take, so nothing is lost in silence.

/** A damaged file can hold any number of names, of any length. */
const MAX = { names: 40, letters: 60 }

export class Unread {
  private readonly names = new Set<string>()

  /** `glossary` only words the note: a name that it lacks is noted all the same. */
  constructor(
    private readonly file: string,
    private readonly glossary: Readonly<Record<string, string>> = {}
  ) {}

  add(name: string): void {
    if (this.names.size <= MAX.names) this.names.add(name)
  }

  noteIn(notes: Set<string>): void {
    const names = [...this.names].slice(0, MAX.names).map(name => {
      const quoted = JSON.stringify(name.slice(0, MAX.letters))
      return Object.hasOwn(this.glossary, name) ? `${this.glossary[name]} (${quoted})` : quoted
    })
    if (this.names.size > MAX.names) names.push('and more')
    if (names.length > 0) notes.add(`These parts of ${this.file} are left out: ${names.join(', ')}.`)
  }
}
