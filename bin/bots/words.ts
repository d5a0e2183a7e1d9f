// What a line of chat names. Only whole words count: "bring" is no ring.
const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' })

/** In lower case, and without the ending of a plural or a possessive. */
export function wordsOf(text: string): string[] {
  return [...segmenter.segment(text.toLowerCase())]
    .filter(({ isWordLike }) => isWordLike)
    .map(({ segment }) => segment.replace(/(?<=...)['’]?s$/, ''))
}

/** The name with the largest share of its words in the line. Ties go to the one said last, then to the longer. */
export function namedIn(words: readonly string[], names: readonly string[]): string | undefined {
  const matches = names.flatMap(name => {
    const parts = wordsOf(name)
    const said = parts.filter(part => words.includes(part))
    const share = said.length / parts.length
    // "The" alone does not name the old mill.
    if (share !== 1 && !said.some(part => part.length > 3)) return []
    return [{ name, share, count: said.length, at: Math.max(...said.map(part => words.lastIndexOf(part))) }]
  })
  return matches.sort((a, b) => b.share - a.share || b.at - a.at || b.count - a.count).at(0)?.name
}
