const LINE_FEED = 0x0a

/** Splits bytes at line feeds. A line of more than `maxBytes` is never held: it comes out as one `null`. */
export async function* readLines(input: AsyncIterable<Uint8Array>, maxBytes: number): AsyncGenerator<Buffer | null> {
  let pieces: Uint8Array[] = []
  let length = 0
  for await (const chunk of input) {
    for (let start = 0; start < chunk.length;) {
      const found = chunk.indexOf(LINE_FEED, start)
      const end = found < 0 ? chunk.length : found
      const fitted = length <= maxBytes
      length += end - start
      if (length <= maxBytes) pieces.push(chunk.subarray(start, end))
      else if (fitted) yield null
      if (found >= 0) {
        if (length <= maxBytes) yield Buffer.concat(pieces)
        pieces = []
        length = 0
      }
      start = end + 1
    }
  }
  if (length > 0 && length <= maxBytes) yield Buffer.concat(pieces)
}
