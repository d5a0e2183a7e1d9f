// Numbers as text, and the room that text takes.
export const FONT_SIZE = 12
export const LINE_HEIGHT = 17

export function figure(value: number, digits: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: digits })
}

/** A share that is nearly whole gets two digits of what it lacks, so that only 1 reads as 100%. */
export function percent(share: number, digits = 3): string {
  const needed = share > 0.9 && share < 1 ? 1 - Math.floor(Math.log10(1 - share + 1e-12)) : 0
  return `${figure(100 * share, Math.max(digits, needed))}%`
}

/** On one line, and without what XML forbids. */
export function plain(text: string): string {
  return text.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, ' ')
}

/** There is no font to ask, so this errs on the wide side. */
export function widthOf(text: string): number {
  const count = (signs: RegExp): number => text.match(signs)?.length ?? 0
  const ems = 0.63 * text.length - 0.28 * count(/[ ,.:()fijlrt]/g) + 0.25 * count(/[%mwMW]/g)
  return FONT_SIZE * (ems + 0.4 * count(/[\u2e80-\ud7ff]/g))
}

export function widestOf(texts: readonly string[]): number {
  return texts.reduce((most, text) => Math.max(most, widthOf(text)), 0)
}

/** Cut short, if it must be. */
export function fitted(text: string, width: number): string {
  const signs = Array.from(plain(text).slice(0, 400))
  if (widthOf(signs.join('')) <= width) return signs.join('')
  while (signs.length > 1 && widthOf(`${signs.join('')}…`) > width) signs.pop()
  return `${signs.join('')}…`
}
