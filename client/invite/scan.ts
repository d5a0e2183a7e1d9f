const LOOK_EVERY_MS = 200

/** Shows the camera in `video` until it sees a QR code, and resolves to its text; or to nothing, once `isWanted` is false. */
export async function scan(video: HTMLVideoElement, isWanted: () => boolean): Promise<string | undefined> {
  const { decodeQR } = await import('qr/decode.js')
  // At the default 640 pixels, a long code's modules would blur.
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: 'environment', width: 1280 } })
  const read = (): string | undefined => {
    const { videoWidth: width, videoHeight: height } = video
    try {
      const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true })!
      context.drawImage(video, 0, 0)
      return decodeQR(context.getImageData(0, 0, width, height))
    } catch {
      // There is no picture yet, or no QR code in it.
      return undefined
    }
  }
  try {
    video.srcObject = stream
    while (isWanted()) {
      const text = read()
      if (text) return text
      await new Promise(resolve => setTimeout(resolve, LOOK_EVERY_MS))
    }
    return undefined
  } finally {
    video.srcObject = null
    for (const track of stream.getTracks()) track.stop()
  }
}
