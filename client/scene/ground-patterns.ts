// What each land's ground looks like, as the shader function `paint(place, range)`.
import type { Land } from '../../src/browser.js'
import { BLOCK, PAVEMENT, ROAD } from '../land/streets.js'

/** The side of a meadow's triangle, in metres, and how many make its pattern. */
const [SIDE, TRIANGLES] = [3, 256]
const SKEW = 1 / Math.sqrt(3)
const SEA_METRES = 512
const PANE = 2

/** Metres in x and z after which a pattern repeats, so that a shader only ever meets small numbers. */
export const PERIOD: Record<Land, [x: number, z: number]> = {
  meadow: [SIDE * TRIANGLES, (SIDE * TRIANGLES) / SKEW],
  ocean: [SEA_METRES, SEA_METRES],
  snow: [SEA_METRES, SEA_METRES],
  city: [BLOCK, BLOCK],
  glass: [PANE, PANE]
}

/** The sea's height. Its crests stay under the boards. */
export const SWELL = `
  float swell(vec2 place, float time) {
    vec2 p = place * ${(2 * Math.PI) / SEA_METRES};
    return -0.42 + 0.24 * sin(19.0 * p.x + 27.0 * p.y + 1.1 * time) + 0.15 * sin(41.0 * p.x - 23.0 * p.y + 1.5 * time)
      + 0.09 * sin(-13.0 * p.x + 53.0 * p.y + 1.9 * time);
  }`

const FACING = 'vec3 facing = normalize(cross(dFdx(local), dFdy(local)));'

const meadow = `
  // A smooth wave from 0 to 1, with period 1; cheaper in software than a sine.
  vec2 wave(vec2 phase) {
    return smoothstep(0.0, 0.5, abs(fract(phase) - 0.5));
  }
  vec3 paint(vec2 place, float range) {
    vec2 lattice = vec2(place.x - ${SKEW} * place.y, ${2 * SKEW} * place.y) / ${SIDE}.0;
    vec2 within = fract(lattice);
    vec2 facet = mod(floor(lattice), ${TRIANGLES}.0) + (within.x + within.y > 1.0 ? 0.667 : 0.333);
    vec2 noise = fract(facet * vec2(0.7549, 0.5698));
    // Far facets are smaller than a pixel, and would sparkle.
    float grain = (fract((noise.x + 3.1) * (noise.y + 7.3) * 43.7) - 0.5) * (1.0 - smoothstep(30.0, 120.0, range));
    vec2 meadows = wave(facet / 32.0 + 0.35 * wave(facet.yx * ${11 / TRIANGLES}));
    return mix(vec3(0.27, 0.62, 0.52), vec3(0.62, 0.78, 0.47), 0.5 * (meadows.x + meadows.y) + 0.2 * grain) + 0.035 * grain;
  }`

const ocean = `
  vec3 paint(vec2 place, float range) {
    ${FACING}
    vec3 view = normalize(cameraPosition - local);
    float tilt = dot(facing.xz, vec2(-2.2, -3.6));
    vec3 water = mix(vec3(0.09, 0.5, 0.66), vec3(0.24, 0.74, 0.78), clamp(0.95 + 1.1 * local.y + 0.9 * tilt, 0.0, 1.0));
    float grazing = 1.0 - max(0.0, dot(view, facing));
    grazing *= grazing;
    water = mix(water, vec3(0.66, 0.87, 0.93), 0.5 * grazing * grazing * grazing);
    return mix(water, vec3(0.94, 0.99, 1.0), 0.55 * smoothstep(-0.07, -0.05, local.y));
  }`

const snow = `
  vec3 paint(vec2 place, float range) {
    ${FACING}
    vec2 within = fract(place / 4.0);
    vec2 facet = mod(floor(place / 4.0), ${SEA_METRES / 4}.0) + (within.x + within.y > 1.0 ? 0.667 : 0.333);
    vec2 noise = fract(facet * vec2(0.7549, 0.5698));
    float grain = fract((noise.x + 3.1) * (noise.y + 7.3) * 43.7) - 0.5;
    float light = clamp(0.74 + 1.6 * dot(facing.xz, vec2(-0.8, -0.4)) + 0.3 * grain, 0.0, 1.0);
    return mix(vec3(0.6, 0.72, 0.93), vec3(1.0, 0.99, 0.98), light);
  }`

const city = `
  vec3 paint(vec2 place, float range) {
    vec2 off = abs(mod(place, ${BLOCK}.0) - ${BLOCK / 2}.0);
    float across = min(off.x, off.y), along = max(off.x, off.y);
    // Lines blur with distance, or they would flicker.
    float blur = 0.02 + 0.004 * range, sharp = 1.0 - smoothstep(25.0, 70.0, range);
    vec2 slab = floor(place / 1.75);
    vec3 pavement = vec3(0.86, 0.82, 0.77) + 0.025 * sharp * mod(slab.x + slab.y, 2.0);
    vec3 lawn = vec3(0.47, 0.72, 0.5) + 0.025 * sharp * mod(floor(place.x / 3.5), 2.0);
    vec3 colour = mix(pavement, lawn, smoothstep(-blur, blur, across - ${(ROAD / 2 + PAVEMENT).toFixed(1)}));
    float dash = step(across, 0.1) * step(11.0, along) * step(fract(along / 4.0), 0.55);
    float zebra = step(abs(along - 7.0), 1.4) * step(abs(fract(across / 1.2) - 0.5), 0.25);
    vec3 road = mix(vec3(0.39, 0.42, 0.52), vec3(0.96, 0.94, 0.88), sharp * max(dash, zebra));
    return mix(road, colour, smoothstep(-blur, blur, across - ${(ROAD / 2).toFixed(1)}));
  }`

const glass = `
  vec3 paint(vec2 place, float range) {
    vec2 toSeam = (0.5 - abs(fract(place / ${PANE}.0) - 0.5)) * ${PANE}.0 / fwidth(place);
    float seam = (1.0 - smoothstep(0.3, 1.3, min(toSeam.x, toSeam.y))) * (1.0 - smoothstep(15.0, 70.0, range));
    return mix(vec3(0.62, 0.72, 0.84), vec3(0.84, 0.9, 0.97), seam);
  }`

export const PATTERNS: Record<Land, string> = { meadow, ocean, snow, city, glass }

/**
 * `bare` is a statement that may change `colour`, by `steep` from 0 to 1 and by `height`. It may set `lit` to 0 where the
 * pattern has its own light. Level ground at 0 must come out as it went in, or a changed tile would show its outline.
 */
const shaping = (bare: string): string => `
  varying vec4 painted;
  varying float covered;
  varying float height;
  vec3 shaped(vec3 colour) {
    ${FACING}
    float steep = 1.0 - facing.y, lit = 1.0;
    float light = 1.0 + 0.3 * dot(facing.xz, vec2(-0.85, 0.2)) - 0.3 * steep;
    ${bare}
    return mix(colour * mix(1.0, light, lit), light * painted.rgb / max(painted.a, 0.01), smoothstep(0.48, 0.52, covered));
  }`

const EARTH = `
  colour = mix(colour, vec3(0.76, 0.62, 0.47), max(smoothstep(0.14, 0.36, steep), smoothstep(0.3, 1.2, -height)));
  colour *= 1.0 + 0.25 * height / (3.0 + abs(height));`

/** How changed land differs, as the shader function `shaped(colour)`. */
export const SHAPED: Record<Land, string> = {
  meadow: shaping(EARTH),
  city: shaping(EARTH),
  glass: shaping(''),
  // The scene's own hills are never this steep.
  snow: shaping('lit = smoothstep(0.3, 0.45, steep); colour = mix(colour, vec3(0.62, 0.66, 0.78), lit);'),
  ocean: shaping(`
    lit = smoothstep(0.16, 0.2, height);
    vec3 sand = mix(vec3(0.88, 0.78, 0.6), vec3(0.97, 0.9, 0.73), smoothstep(0.2, 0.7, height));
    vec3 island = mix(sand, vec3(0.42, 0.72, 0.5), smoothstep(1.6, 2.4, height));
    island = mix(island, vec3(0.72, 0.68, 0.74), smoothstep(0.25, 0.45, steep));
    colour = mix(colour, vec3(0.94, 0.99, 1.0), 0.7 * smoothstep(0.03, 0.12, height));
    colour = mix(colour * (1.0 + 0.4 * min(0.0, height) / (2.0 + abs(height))), island, lit);`)
}
