// Pictures and Draco for the importer, in plain JavaScript and WebAssembly.
import { convertIndexedToRgb, decode as decodePng, encode as encodePng } from 'fast-png'
import jpeg from 'jpeg-js'
import type { ModelTools, Picture } from '../../formats/models/types.js'

const JPEG_QUALITY = 88

interface Pixels {
  width: number
  height: number
  channels: number
  data: ArrayLike<number>
  /** The value of a full channel. */
  full: number
}

function pngPixels(bytes: Uint8Array): Pixels {
  const png = decodePng(bytes)
  const { width, height, depth, channels, data, palette } = png
  if (palette && channels === 1)
    return { width, height, channels: palette[0].length, data: convertIndexedToRgb(png), full: 255 }
  if (depth >= 8) return { width, height, channels, data, full: 2 ** depth - 1 }
  const rowBits = 8 * Math.ceil((width * depth) / 8)
  const greys = Uint8Array.from({ length: width * height }, (_, at) => {
    const bit = Math.floor(at / width) * rowBits + (at % width) * depth
    return (data[bit >> 3] >> (8 - depth - (bit & 7))) & (2 ** depth - 1)
  })
  return { width, height, channels, data: greys, full: 2 ** depth - 1 }
}

/** Each new pixel is the mean of those that it covers, as RGBA. */
function averaged({ channels, data, full, ...from }: Pixels, width: number, height: number): Uint8Array {
  const sums = new Float32Array(4 * width * height)
  const counts = new Uint32Array(width * height)
  const [step, hasAlpha] = [channels < 3 ? 0 : 1, channels % 2 === 0]
  for (let y = 0; y < from.height; y++) {
    const row = Math.floor((y * height) / from.height) * width
    for (let x = 0; x < from.width; x++) {
      const source = (y * from.width + x) * channels
      const target = row + Math.floor((x * width) / from.width)
      counts[target]++
      for (let channel = 0; channel < 3; channel++) sums[4 * target + channel] += data[source + step * channel]
      sums[4 * target + 3] += hasAlpha ? data[source + channels - 1] : full
    }
  }
  // `Uint8Array.from` would take seconds over a large picture.
  const means = new Uint8Array(sums.length)
  for (let at = 0; at < sums.length; at++) means[at] = Math.round((255 * sums[at]) / full / counts[at >> 2])
  return means
}

function pixelsOf({ bytes, type }: Picture): Pixels {
  if (type === 'image/png') return pngPixels(bytes)
  return { ...jpeg.decode(bytes, { useTArray: true, maxMemoryUsageInMB: 2048 }), channels: 4, full: 255 }
}

export const modelTools: ModelTools = {
  async shrink(picture, width, height) {
    const [{ type }, image] = [picture, { width, height, data: averaged(pixelsOf(picture), width, height) }]
    return {
      type,
      bytes: type === 'image/png' ? encodePng(image) : new Uint8Array(jpeg.encode(image, JPEG_QUALITY).data)
    }
  },
  pixels: async (picture, width, height) => averaged(pixelsOf(picture), width, height),
  dracoDecoder: async () => (await import('draco3dgltf')).default.createDecoderModule()
}
