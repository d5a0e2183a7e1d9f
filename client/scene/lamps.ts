// Objects that give light, which adds to the daylight on shapes and models.
import { MathUtils, Quaternion, Vector3, Vector4, type Camera } from 'three'
import type { Vector3 as Position } from '../../src/browser.js'
import { MAX_LAMPS } from '../../kit/three/lights.js'
import { nearestFirst, type Piece } from '../../kit/three/survey.js'

/** At full strength a lamp would bleach what the sun has lit already. */
const STRENGTH = 0.45

const vectors = (): Vector4[] => Array.from({ length: MAX_LAMPS }, () => new Vector4())

/** In view space. A position's w is the lamp's range, or 0 for a sun; a direction's w is the cosine of its cone. */
export const LAMP_UNIFORMS = {
  lampCount: { value: 0 },
  lampPlaces: { value: vectors() },
  lampWays: { value: vectors() },
  lampColours: { value: vectors() }
}

export const LAMPLIGHT = `
  uniform int lampCount;
  uniform vec4 lampPlaces[${MAX_LAMPS}], lampWays[${MAX_LAMPS}], lampColours[${MAX_LAMPS}];
  vec3 lamplight(vec3 place, vec3 facing) {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < lampCount; i++) {
      vec3 toLamp = lampPlaces[i].w > 0.0 ? lampPlaces[i].xyz - place : -lampWays[i].xyz;
      float reach = lampPlaces[i].w > 0.0 ? 1.0 - smoothstep(0.0, lampPlaces[i].w, length(toLamp)) : 1.0;
      float cone = smoothstep(lampWays[i].w - 0.03, lampWays[i].w, dot(normalize(toLamp), -lampWays[i].xyz));
      sum += lampColours[i].rgb * reach * cone * max(0.0, dot(facing, normalize(toLamp)));
    }
    return sum;
  }
`

const [point, turn] = [new Vector3(), new Quaternion()]

/** Only the nearest lamps give light. */
export function showLamps(lamps: Piece[], [x, , z]: Readonly<Position>, camera: Camera): void {
  const { lampCount, lampPlaces, lampWays, lampColours } = LAMP_UNIFORMS
  lampCount.value = Math.min(MAX_LAMPS, lamps.length)
  if (lamps.length > 0) camera.updateMatrixWorld()
  for (const [index, { position, rotation, appearance }] of lamps.sort(nearestFirst).slice(0, MAX_LAMPS).entries()) {
    const [{ intensity, range, angle }, [red, green, blue]] = [appearance.light!, appearance.colour]
    point.set(position[0] - x, position[1], position[2] - z).applyMatrix4(camera.matrixWorldInverse)
    lampPlaces.value[index].set(point.x, point.y, point.z, range)
    point.set(0, 0, -1).applyQuaternion(turn.fromArray(rotation)).transformDirection(camera.matrixWorldInverse)
    lampWays.value[index].set(point.x, point.y, point.z, Math.cos(MathUtils.degToRad(angle)))
    lampColours.value[index].set(red, green, blue, 0).multiplyScalar(STRENGTH * intensity)
  }
}
