// "Did you mean …?"
import { quoted } from './mistakes.js'

const MAX_LISTED = 30
/** A longer word is compared by its end, where the names of a part's objects differ. */
const MAX_COMPARED = 40

/** The likeliest choice, or else the choices and any other advice. */
export function suggestion(word: string, choices: Iterable<string>, otherwise = ''): string {
  const all = [...choices]
  const best = likeliest(word, all)
  if (best !== undefined) return `Did you mean ${quoted(best)}?`
  if (all.length === 0) return 'There are none.'
  return `Choose from: ${all.slice(0, MAX_LISTED).join(', ')}${all.length > MAX_LISTED ? ', …' : '.'} ${otherwise}`.trim()
}

/** The choice that differs from `word` only in letter case or in British or American spelling, if any. */
export function respelt(word: string, choices: readonly string[]): string | undefined {
  return choices.includes(word) ? word : choices.find(choice => plain(choice) === plain(word))
}

function plain(word: string): string {
  return word.toLowerCase().replace(/(?<=col|behavi)our/, 'or')
}

function likeliest(word: string, choices: string[]): string | undefined {
  const wanted = word.slice(-MAX_COMPARED).toLowerCase()
  let best: string | undefined
  let fewest = Math.max(1, Math.min(4, Math.floor(wanted.length / 3))) + 1
  for (const choice of choices) {
    const other = choice.slice(-MAX_COMPARED).toLowerCase()
    if (Math.abs(other.length - wanted.length) >= fewest) continue
    const count = editDistance(wanted, other, fewest)
    if (count < fewest) [best, fewest] = [choice, count]
  }
  if (best !== undefined || wanted.length < 3) return best
  return choices.find(choice => choice.startsWith(wanted) || choice.endsWith(`/${word}`))
}

/** The Damerau–Levenshtein distance, counted no further than `enough`. */
function editDistance(a: string, b: string, enough: number): number {
  let twoBack: number[] = []
  let last = Array.from({ length: b.length + 1 }, (_, j) => j)
  for (let i = 1; i <= a.length; i++) {
    const row = [i]
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1))
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1])
        row[j] = Math.min(row[j], twoBack[j - 2] + 1)
    }
    if (Math.min(...row) >= enough) return enough
    twoBack = last
    last = row
  }
  return last[b.length]
}
