const LINE_FEED = 0x0a

/**
 * Returns a function that splits bytes at line feeds, and is given nothing at their end. A line of more than `maxBytes`
 * is never held: it comes out as one `null`.
 */
export function lineSplitter(maxBytes: number, take: (line: Buffer | null) => void): (chunk?: Buffer) => void {
  let pieces: Buffer[] = []
  let length = 0
  function endLine(): void {
    if (length > 0 && length <= maxBytes) take(pieces.length === 1 ? pieces[0] : Buffer.concat(pieces))
    pieces = []
    length = 0
  }
  return chunk => {
    if (!chunk) return endLine()
    for (let start = 0; start < chunk.length;) {
      const found = chunk.indexOf(LINE_FEED, start)
      const end = found < 0 ? chunk.length : found
      const fitted = length <= maxBytes
      length += end - start
      if (length <= maxBytes) pieces.push(chunk.subarray(start, end))
      else if (fitted) take(null)
      if (found >= 0) endLine()
      start = end + 1
    }
  }
}
