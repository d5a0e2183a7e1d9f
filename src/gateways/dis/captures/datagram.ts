/** One datagram of a recording. */
export interface Captured {
  /** By the recording's own clock. */
  ms: number
  bytes: Uint8Array
}

/** A recording is damaged from here on. What came before is sound. */
export class BadRecording extends Error {
  override readonly name = 'BadRecording'
}
