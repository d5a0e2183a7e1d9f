// The WebGL surface and its pace. Drawing shares a thread with the peer, so a slow machine gets fewer pixels.
import { LinearSRGBColorSpace, WebGLRenderer, type PerspectiveCamera, type Scene } from 'three'

const SLOW_FRAME_MS = 55
const QUICK_FRAME_MS = 20
const MIN_RESOLUTION = 0.5
const REVIEW_EVERY_MS = 1500
/** About 30 frames a second, which leaves the processor time for the network. */
const SOFTWARE_FRAME_MS = 30

export interface Screen {
  /** In the page's pixels. */
  readonly width: number
  readonly height: number
  /** In the last frame. */
  readonly drawCalls: number
  render(scene: Scene, camera: PerspectiveCamera): void
  /** Calls `draw` for each frame, with the seconds since the one before. */
  animate(draw: (seconds: number) => void, signal: AbortSignal): void
}

/** Antialiasing is fixed when a context is made, so this asks a spare one. */
function probe(): 'none' | 'software' | 'hardware' {
  const gl = document.createElement('canvas').getContext('webgl2')
  if (!gl) return 'none'
  const driver = gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER
  const isSoftware = /swiftshader|llvmpipe|software|basic render/i.test(String(gl.getParameter(driver)))
  gl.getExtension('WEBGL_lose_context')?.loseContext()
  return isSoftware ? 'software' : 'hardware'
}

/** Undefined where there is no WebGL 2. */
export function openScreen(canvas: HTMLCanvasElement): Screen | undefined {
  const graphics = probe()
  if (graphics === 'none') return undefined
  const renderer = new WebGLRenderer({ canvas, antialias: graphics === 'hardware', stencil: true })
  renderer.outputColorSpace = LinearSRGBColorSpace
  let resolution = 1
  // Asking the page for its size in a frame would make it lay out the labels at once.
  const page = { width: innerWidth, height: innerHeight }
  addEventListener('resize', () => Object.assign(page, { width: innerWidth, height: innerHeight }))

  return {
    get width() {
      return page.width
    },
    get height() {
      return page.height
    },
    get drawCalls() {
      return renderer.info.render.calls
    },

    render(scene, camera) {
      const ratio = Math.min(devicePixelRatio, 2) * resolution
      const [width, height] = [page.width, page.height].map(side => Math.ceil(side * ratio) || 1)
      if (canvas.width !== width || canvas.height !== height) renderer.setSize(width, height, false)
      camera.aspect = width / height
      camera.updateProjectionMatrix()
      renderer.render(scene, camera)
    },

    animate(draw, signal) {
      let drawnMs = performance.now()
      let frameTimes: number[] = []
      let reviewedMs = drawnMs
      renderer.setAnimationLoop(() => {
        const nowMs = performance.now()
        const elapsedMs = nowMs - drawnMs
        if (elapsedMs < (graphics === 'software' ? SOFTWARE_FRAME_MS : 1)) return
        drawnMs = nowMs
        frameTimes.push(elapsedMs)
        if (nowMs - reviewedMs > REVIEW_EVERY_MS && frameTimes.length >= 5) {
          // The median, so that one pause, such as a hidden tab's, changes nothing.
          const medianMs = frameTimes.sort((a, b) => a - b)[frameTimes.length >> 1]
          const quickMs = QUICK_FRAME_MS + (graphics === 'software' ? SOFTWARE_FRAME_MS / 2 : 0)
          if (medianMs > SLOW_FRAME_MS) resolution = Math.max(MIN_RESOLUTION, resolution * 0.8)
          if (medianMs < quickMs) resolution = Math.min(1, resolution * 1.1)
          frameTimes = []
          reviewedMs = nowMs
        }
        draw(elapsedMs / 1000)
      })
      signal.addEventListener('abort', () => renderer.setAnimationLoop(null))
    }
  }
}
