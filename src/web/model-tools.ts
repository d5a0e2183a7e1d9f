// Pictures and Draco for the importer, in a browser.
import type { ModelTools } from '../models/types.js'

const JPEG_QUALITY = 0.88

export const modelTools: ModelTools = {
  async shrink({ bytes, type }, width, height) {
    const resizing = { resizeWidth: width, resizeHeight: height, resizeQuality: 'high' } as const
    const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)], { type }), resizing)
    const canvas = new OffscreenCanvas(width, height)
    canvas.getContext('2d')?.drawImage(bitmap, 0, 0)
    bitmap.close()
    const blob = await canvas.convertToBlob({ type, quality: JPEG_QUALITY })
    return { type: blob.type, bytes: new Uint8Array(await blob.arrayBuffer()) }
  },
  async dracoDecoder() {
    const { default: create } = await import('draco3dgltf/draco_decoder_gltf_nodejs.js')
    return create({ locateFile: () => new URL('draco3dgltf/draco_decoder_gltf.wasm', import.meta.url).href })
  }
}
