export const PARSE_ERROR = -32700
export const INVALID_REQUEST = -32600
export const METHOD_NOT_FOUND = -32601
export const INVALID_PARAMS = -32602
export const INTERNAL_ERROR = -32603
/** The peer understood the call and refused it; `data.reason` is the library's error code, and `data.why` its `why`. */
export const REFUSED = 1000
export const TIMED_OUT = 1001

export class RpcError extends Error {
  override readonly name = 'RpcError'

  constructor(
    readonly code: number,
    message: string,
    readonly data?: object
  ) {
    super(message)
  }
}
