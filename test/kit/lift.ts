import { Document, NodeIO } from '@gltf-transform/core'

/** A blue square, 2 m across. With clips, `rest` leaves it where it is, and `raised` holds it 3 m higher. */
export function liftModel(hasClips: boolean): Promise<Uint8Array> {
  const file = new Document()
  const buffer = file.createBuffer()
  const numbers = (type: 'VEC3' | 'SCALAR', values: number[]) =>
    file.createAccessor().setType(type).setArray(Float32Array.from(values)).setBuffer(buffer)
  const corners = numbers('VEC3', [-1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, -1])
  const paint = file.createMaterial().setBaseColorFactor([0, 0, 1, 1]).setMetallicFactor(0)
  const square = file.createPrimitive().setAttribute('POSITION', corners).setMaterial(paint)
  const node = file.createNode('lift').setMesh(file.createMesh().addPrimitive(square))
  file.getRoot().setDefaultScene(file.createScene().addChild(node))
  for (const [name, y] of Object.entries(hasClips ? { rest: 0, raised: 3 } : {})) {
    const sampler = file
      .createAnimationSampler()
      .setInput(numbers('SCALAR', [0, 1]))
      .setOutput(numbers('VEC3', [0, y, 0, 0, y, 0]))
    const channel = file.createAnimationChannel().setSampler(sampler).setTargetNode(node).setTargetPath('translation')
    file.createAnimation(name).addSampler(sampler).addChannel(channel)
  }
  return new NodeIO().writeBinary(file)
}
