// The WebGL surface and its pace. Drawing shares a thread with the peer, so a slow machine gets fewer pixels.
import { LinearSRGBColorSpace, WebGLRenderer, type PerspectiveCamera, type Scene } from 'three'

const SLOW_FRAME_MS = 55
const QUICK_FRAME_MS = 20
const MIN_RESOLUTION = 0.5
const REVIEW_EVERY_MS = 1500
/** About 30 frames a second, which leaves the processor time for the network. */
const SOFTWARE_FRAME_MS = 30

/** Antialiasing is fixed when a context is made, so this queries a throwaway context. */
function probe(): 'none' | 'software' | 'hardware' {
  const gl = document.createElement('canvas').getContext('webgl2')
  if (!gl) return 'none'
  const driver = gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER
  const isSoftware = /swiftshader|llvmpipe|software|basic render/i.test(String(gl.getParameter(driver)))
  gl.getExtension('WEBGL_lose_context')?.loseContext()
  return isSoftware ? 'software' : 'hardware'
}

export class Screen {
  /** In the page's pixels. They are cached, since reading them during a frame would force a layout of the labels. */
  width = innerWidth
  height = innerHeight
  readonly #renderer: WebGLRenderer
  #resolution = 1

  /** Undefined where there is no WebGL 2. */
  static open(canvas: HTMLCanvasElement): Screen | undefined {
    const graphics = probe()
    return graphics === 'none' ? undefined : new Screen(canvas, graphics === 'software')
  }

  private constructor(
    canvas: HTMLCanvasElement,
    private readonly isSoftware: boolean
  ) {
    this.#renderer = new WebGLRenderer({ canvas, antialias: !isSoftware, stencil: true })
    this.#renderer.outputColorSpace = LinearSRGBColorSpace
    addEventListener('resize', () => Object.assign(this, { width: innerWidth, height: innerHeight }))
  }

  /** In the last frame. */
  get drawCalls(): number {
    return this.#renderer.info.render.calls
  }

  render(scene: Scene, camera: PerspectiveCamera): void {
    const canvas = this.#renderer.domElement
    const ratio = Math.min(devicePixelRatio, 2) * this.#resolution
    const [width, height] = [this.width, this.height].map(side => Math.ceil(side * ratio) || 1)
    if (canvas.width !== width || canvas.height !== height) this.#renderer.setSize(width, height, false)
    camera.aspect = width / height
    camera.updateProjectionMatrix()
    this.#renderer.render(scene, camera)
  }

  /** Calls `draw` for each frame, with the seconds since the one before. */
  animate(draw: (seconds: number) => void, signal: AbortSignal): void {
    let drawnMs = performance.now()
    let frameTimes: number[] = []
    let reviewedMs = drawnMs
    this.#renderer.setAnimationLoop(() => {
      const nowMs = performance.now()
      const elapsedMs = nowMs - drawnMs
      if (elapsedMs < (this.isSoftware ? SOFTWARE_FRAME_MS : 1)) return
      drawnMs = nowMs
      frameTimes.push(elapsedMs)
      if (nowMs - reviewedMs > REVIEW_EVERY_MS && frameTimes.length >= 5) {
        // The median, so that one pause, such as a hidden tab's, changes nothing.
        const medianMs = frameTimes.sort((a, b) => a - b)[frameTimes.length >> 1]
        const quickMs = QUICK_FRAME_MS + (this.isSoftware ? SOFTWARE_FRAME_MS / 2 : 0)
        if (medianMs > SLOW_FRAME_MS) this.#resolution = Math.max(MIN_RESOLUTION, this.#resolution * 0.8)
        if (medianMs < quickMs) this.#resolution = Math.min(1, this.#resolution * 1.1)
        frameTimes = []
        reviewedMs = nowMs
      }
      draw(elapsedMs / 1000)
    })
    signal.addEventListener('abort', () => this.#renderer.setAnimationLoop(null))
  }
}
