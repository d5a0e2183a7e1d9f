// The pictures of ImageTexture and PixelTexture nodes, as PNG or JPEG files.
import { encode } from 'fast-png'
import type { Folder } from '../files/folder.js'
import { pictureTypeOf } from '../models/reduce.js'
import { Sources } from '../models/sources.js'
import { quoted } from '../scene/mistakes.js'
import { chunks } from '../../model/lists.js'
import type { Fields } from './graph/fields.js'
import { pathOf } from './graph/files.js'
import type { Node } from './graph/nodes.js'

/** By a PNG's colour type, or the chunk that makes some of a palette clear. */
export function hasAlpha(picture: Uint8Array): boolean {
  return (
    pictureTypeOf(picture) === 'image/png' &&
    ((picture[25] & 4) !== 0 || String.fromCharCode(...picture.subarray(0, 2048)).includes('tRNS'))
  )
}

/** By a PNG's colour type. Every version of X3D tints such a texture with its shape's colour. */
export function isGrey(picture: Uint8Array): boolean {
  return pictureTypeOf(picture) === 'image/png' && (picture[25] & 2) === 0
}

/** Returns a function that gives a texture's file, or warns why there is none. */
export function createTextures(folder: Folder, fields: Fields): (texture: Node) => Promise<Uint8Array | undefined> {
  const beside = new Map<string, Promise<Sources>>()
  const pictures = new Map<Node | string, Promise<Uint8Array | undefined>>()

  async function sourcesAround(file: string): Promise<Sources> {
    const { files, main } = await folder.around(file)
    return new Sources(files, main)
  }

  async function bytesAt(url: string, file: string): Promise<Uint8Array | undefined> {
    if (/^data:[^,]{0,100};base64,/.test(url)) {
      const text = url.slice(url.indexOf(',')).replace(/[^A-Za-z\d+/]/g, '')
      return Uint8Array.from(atob(text.length % 4 === 1 ? text.slice(0, -1) : text), byte => byte.charCodeAt(0))
    }
    if (!beside.has(file)) beside.set(file, sourcesAround(file))
    const key = `${file} ${url}`
    if (!pictures.has(key)) pictures.set(key, (await beside.get(file)!).read(pathOf(url)))
    return pictures.get(key)
  }

  async function imageOf(node: Node): Promise<Uint8Array | undefined> {
    const urls = fields.texts(node, 'url')
    let problem = `${quoted(urls[0] ?? '')} is missing; it belongs beside this file, and is never fetched`
    for (const url of urls) {
      const bytes = await bytesAt(url, node.fields.get('url')!.place.file)
      if (bytes && pictureTypeOf(bytes)) return bytes
      if (bytes) problem = `${quoted(url)} is left out; save it as PNG or JPEG`
    }
    return fields.report.warn(node.place, `The texture ${problem}.`)
  }

  async function pixelsOf(node: Node): Promise<Uint8Array | undefined> {
    const [width, height, channels, ...pixels] = fields.list(node, 'image', 1, [0, 0, 0])
    if (pixels.length === 0) return undefined
    const isSound = [1, 2, 3, 4].includes(channels) && [width, height].every(Number.isInteger) && width >= 1
    const needs = 'needs a width, a height, 1 to 4 components, and then a number for each pixel'
    if (!isSound || pixels.length !== width * height) return fields.mistake(node, 'image', needs)
    const bytesOf = (pixel: number): number[] => [24, 16, 8, 0].slice(-channels).map(shift => (pixel >>> shift) & 255)
    const data = Uint8Array.from(chunks(pixels, width).reverse().flat().flatMap(bytesOf))
    return encode({ width, height, channels, data })
  }

  return node => {
    if (!pictures.has(node)) pictures.set(node, node.type === 'PixelTexture' ? pixelsOf(node) : imageOf(node))
    return pictures.get(node)!
  }
}
