// Other people's files, with figures that were measured by other programs.
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { diskFolder } from '../../platform/node/disk-folder.js'
import { loadModelTools } from '../../platform/node/load-model-tools.js'
import { lacksSamples, SAMPLES } from '../../testing/samples.js'
import { importFrom } from './import.js'

describe.skipIf(lacksSamples)('sample models', () => {
  test.each([
    ['obj/cube_usemtl.obj', { triangles: 12, area: expect.closeTo(6) }],
    ['obj/box_UTF16BE.obj', { triangles: 12 }],
    ['obj/concave_polygon.obj', { area: expect.closeTo(0.245) }],
    ['obj/spider.obj', { triangles: 1368, notes: expect.not.arrayContaining([expect.stringContaining('missing')]) }],
    ['3ds/fels.3ds', { triangles: 768 }],
    ['gltf/Box.glb', { triangles: 12 }],
    ['gltf/Box_Draco.glb', { triangles: 12 }],
    ['gltf/Fox/Fox.gltf', { triangles: 576, clips: ['Survey', 'Walk', 'Run'] }]
  ])('%s', async (file, figures) => {
    expect(await importFrom(diskFolder, join(SAMPLES, file), {}, loadModelTools)).toMatchObject(figures)
  })
})
