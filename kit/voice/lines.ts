// One end of a call's WebRTC connection. A page has the browser's, and `vorld sip` has its own.

/** A description goes out with the candidates that have been found by then. */
export const GATHER_MS = 2000

interface Line {
  /** As an `RTCPeerConnection`'s `connectionState`. */
  readonly state: string
  close(): void
}

export interface OutgoingLine extends Line {
  offer(): Promise<string>
  accept(answer: string): Promise<void>
}

export interface IncomingLine extends Line {
  answer(offer: string): Promise<string>
}
