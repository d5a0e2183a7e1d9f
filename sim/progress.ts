const WIDTH = 30
const CLEAR_LINE = '\r\x1b[K'

interface Terminal {
  isTTY?: boolean
  write(text: string): unknown
}

/** Draws only on a terminal, and only when the figure changes. */
export class ProgressBar {
  private shown = -1

  constructor(
    private readonly terminal: Terminal,
    private readonly label: string
  ) {}

  update(share: number): void {
    const percent = Math.floor(100 * share)
    if (!this.terminal.isTTY || percent === this.shown) return
    this.shown = percent
    const bar = '#'.repeat(Math.floor(WIDTH * share)).padEnd(WIDTH, '.')
    this.terminal.write(`${CLEAR_LINE}${this.label} [${bar}] ${percent}%`)
  }

  clear(): void {
    if (this.shown >= 0) this.terminal.write(CLEAR_LINE)
    this.shown = -1
  }
}
