// Patches @libp2p/noise 17.0.3. Its decoder finds the end of what has arrived by an exception, whose stack trace costs more
// than decrypting a frame.
import type { ConnectionEncrypter, SecuredConnection } from '@libp2p/interface'
import { noise } from '@libp2p/noise'

interface Insides {
  decoder: { lengthDecoder: (bytes: { byteLength: number }) => number }
}

function withoutThrowing(secured: SecuredConnection): SecuredConnection {
  const { decoder } = secured.connection as unknown as Insides
  const { lengthDecoder } = decoder
  // Any length makes it wait for more.
  decoder.lengthDecoder = bytes => (bytes.byteLength < 2 ? 1 : lengthDecoder(bytes))
  return secured
}

export function encryption(components: Parameters<ReturnType<typeof noise>>[0]): ConnectionEncrypter {
  const encrypter = noise()(components)
  return {
    protocol: encrypter.protocol,
    secureInbound: (wire, options) => encrypter.secureInbound(wire, options).then(withoutThrowing),
    secureOutbound: (wire, options) => encrypter.secureOutbound(wire, options).then(withoutThrowing)
  }
}
