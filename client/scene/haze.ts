// The scene's origin is the ground under the visitor's own avatar, and haze thickens with distance from there.
import { Color, ColorManagement, MathUtils, MeshLambertMaterial, type MeshLambertMaterialParameters } from 'three'
import { LAMP_UNIFORMS, LAMPLIGHT } from './lamps.js'

// Colours are picked by eye and mixed as they are, which saves a power function at every pixel. It must be
// set before the first colour is made.
ColorManagement.enabled = false

export const HAZE_COLOUR = new Color('#f7e4d2')
/** The share of the sight at which haze begins. */
export const HAZE_START = 0.35
/** The share at which things begin to shrink. */
export const PRESENCE_START = 0.88

/** Falls from 1 to 0 at the edge of sight. Things shrink by it, or they would pop up as pale shapes against the sky. */
export function presence(distance: number, sight: number): number {
  return 1 - MathUtils.smoothstep(distance, PRESENCE_START * sight, sight)
}

const HAZE_DEPTH = `
  #ifdef USE_INSTANCING
    vFogDepth = length(instanceMatrix[3].xz);
  #else
    vFogDepth = length((modelMatrix * vec4(transformed, 1.0)).xz);
  #endif`

const LAMPS_ADDED = 'outgoingLight += diffuseColor.rgb * lamplight(-vViewPosition, normal);\n'

/** Plain fog goes by depth, and would leave the edge of sight bare at the picture's sides. */
export function hazyMaterial(paint: MeshLambertMaterialParameters = { vertexColors: true }): MeshLambertMaterial {
  const material = new MeshLambertMaterial(paint)
  material.onBeforeCompile = shader => {
    shader.vertexShader = shader.vertexShader.replace('#include <fog_vertex>', HAZE_DEPTH)
    shader.fragmentShader = LAMPLIGHT + shader.fragmentShader.replace('#include <opaque_fragment>', `${LAMPS_ADDED} $&`)
    Object.assign(shader.uniforms, LAMP_UNIFORMS)
  }
  return material
}
