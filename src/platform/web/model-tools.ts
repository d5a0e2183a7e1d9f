// Pictures and Draco for the importer, in a browser.
import type { ModelTools, Picture } from '../../formats/models/types.js'

const JPEG_QUALITY = 0.88

async function drawn(
  { bytes, type }: Picture,
  width: number,
  height: number
): Promise<OffscreenCanvasRenderingContext2D> {
  const resizing = { resizeWidth: width, resizeHeight: height, resizeQuality: 'high' } as const
  const bitmap = await createImageBitmap(new Blob([new Uint8Array(bytes)], { type }), resizing)
  const context = new OffscreenCanvas(width, height).getContext('2d')!
  context.drawImage(bitmap, 0, 0)
  bitmap.close()
  return context
}

export const modelTools: ModelTools = {
  async shrink(picture, width, height) {
    const { canvas } = await drawn(picture, width, height)
    const blob = await canvas.convertToBlob({ type: picture.type, quality: JPEG_QUALITY })
    return { type: blob.type, bytes: new Uint8Array(await blob.arrayBuffer()) }
  },
  async pixels(picture, width, height) {
    return new Uint8Array((await drawn(picture, width, height)).getImageData(0, 0, width, height).data)
  },
  dracoDecoder: async () => (await import('./draco.js')).createDecoder()
}
