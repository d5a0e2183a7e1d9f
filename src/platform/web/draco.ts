// Draco's decoder, which only a compressed model needs.
import create from 'draco3dgltf/draco_decoder_gltf_nodejs.js'

export function createDecoder(): Promise<unknown> {
  return create({ locateFile: () => new URL('draco3dgltf/draco_decoder_gltf.wasm', import.meta.url).href })
}
