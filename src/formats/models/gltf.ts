// glTF 2 and GLB. The library is handed every file that a model refers to, so it never looks for one itself.
import { GLB_BUFFER, Logger, WebIO, type Document, type GLTF, type JSONDocument } from '@gltf-transform/core'
import {
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMaterialsUnlit,
  KHRMeshQuantization,
  KHRNodeVisibility,
  KHRTextureTransform,
  type Visibility
} from '@gltf-transform/extensions'
import { MeshoptDecoder } from 'meshoptimizer/decoder'
import { shown } from '../../api/checks.js'
import { VorldError } from '../../api/errors.js'
import { decodeText } from '../text/text.js'
import { rewriteExtensions } from './gltf-rewrite.js'
import { EXTENSIONS, keepSubset } from './gltf-subset.js'
import { badModel, checkLimit, MAX_INPUT_BYTES, MAX_INPUT_MATERIALS, MAX_INPUT_VALUES, MAX_NODES } from './limits.js'
import { baseName, unescaped, type Sources } from './sources.js'
import type { ModelTools } from './types.js'
import { Unread } from './unread.js'

const KEPT = [KHRMaterialsUnlit, KHRMeshQuantization, KHRTextureTransform]
const SPELT_OUT = [KHRDracoMeshCompression, EXTMeshoptCompression, KHRNodeVisibility]
const KNOWN = [...KEPT, ...SPELT_OUT, EXTMeshGPUInstancing]
/** Extensions that a model's shape does not depend on, even if the file requires them. */
const DISPENSABLE = /_(materials?|lights?|texture|animation|xmp|audio|physics)_|^VRM/
const GLB_HEAD_BYTES = 12
const BIN_CHUNK = 0x004e4942

export function createIo(): WebIO {
  return new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(KNOWN)
}

export function isGlb(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, 4)) === 'glTF'
}

export async function readGltf(bytes: Uint8Array, sources: Sources, tools: ModelTools): Promise<Document> {
  const file = baseName(sources.main)
  try {
    const parsed = isGlb(bytes) ? splitGlb(bytes) : { json: JSON.parse(decodeText(bytes)) as GLTF.IGLTF, resources: {} }
    const unread = new Unread(file)
    checkKind(parsed.json, file)
    rewriteExtensions(parsed.json, sources.notes)
    keepSubset(parsed.json, unread)
    unread.noteIn(sources.notes)
    checkClaims(parsed.json)
    await gather(parsed, sources)
    const isPacked = parsed.json.extensionsUsed?.includes(KHRDracoMeshCompression.EXTENSION_NAME)
    await MeshoptDecoder.ready
    const decoders = { 'meshopt.decoder': MeshoptDecoder, 'draco3d.decoder': isPacked && (await tools.dracoDecoder()) }
    return spellOut(await createIo().registerDependencies(decoders).readJSON(parsed), sources.notes)
  } catch (error) {
    if (error instanceof VorldError) throw error
    throw badModel(`${file} is cut short or damaged: ${(error as Error).message?.slice(0, 100)}.`, error)
  }
}

function splitGlb(bytes: Uint8Array): JSONDocument {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  if (view.getUint32(4, true) !== 2) throw badModel('That is glTF 1. Convert it to glTF 2.')
  const chunks: Array<{ type: number; data: Uint8Array<ArrayBuffer> }> = []
  for (let at = GLB_HEAD_BYTES; at < view.getUint32(8, true) && chunks.length < 2;) {
    const end = at + 8 + view.getUint32(at, true)
    if (end > bytes.length) throw new RangeError('a chunk ends after the file')
    chunks.push({ type: view.getUint32(at + 4, true), data: new Uint8Array(bytes.subarray(at + 8, end)) })
    at = end
  }
  const resources = chunks[1]?.type === BIN_CHUNK ? { [GLB_BUFFER]: chunks[1].data } : undefined
  return { json: JSON.parse(decodeText(chunks[0].data)) as GLTF.IGLTF, resources: resources ?? {} }
}

function checkKind(json: GLTF.IGLTF, file: string): void {
  if (!String(json.asset?.version).startsWith('2')) throw badModel(`${file} is not glTF 2.`)
  json.asset.version = '2.0'
  const required = json.extensionsRequired?.splice(0) ?? []
  const lacking = required.find(name => !EXTENSIONS.has(name) && !DISPENSABLE.test(name))
  if (lacking) throw badModel(`${file} needs the extension ${shown(lacking)}; export it without.`)
  json.extensionsUsed = [...(json.extensionsUsed ?? []), ...required]
  json.extensionsRequired = required.filter(name => KEPT.some(({ EXTENSION_NAME }) => EXTENSION_NAME === name))
}

/** Before anything is unpacked, since a small file can claim any size. */
function checkClaims(json: GLTF.IGLTF): void {
  checkLimit(json.nodes?.length ?? 0, MAX_NODES, 'nodes')
  checkLimit(json.materials?.length ?? 0, MAX_INPUT_MATERIALS, 'materials')
  const sum = (counts: number[] = []): number => counts.reduce((total, count) => total + Math.abs(count), 0)
  checkLimit(sum(json.accessors?.map(({ count }) => count)), MAX_INPUT_VALUES, 'values')
  const packed = json.bufferViews?.map(view => view.extensions?.[EXTMeshoptCompression.EXTENSION_NAME] ?? {})
  const unpacked = (packed as Array<{ count?: number; byteStride?: number }> | undefined)?.map(
    ({ count = 0, byteStride = 0 }) => count * byteStride
  )
  checkLimit(sum(unpacked), 2 * MAX_INPUT_BYTES, 'bytes')
}

async function gather({ json, resources }: JSONDocument, sources: Sources): Promise<void> {
  const images = json.images ?? []
  for (const [index, part] of [...images, ...(json.buffers ?? [])].entries()) {
    if (part.uri === undefined || part.uri.startsWith('data:')) continue
    const reference = unescaped(part.uri)
    const isImage = index < images.length
    // Otherwise a model could carry any file beside it into a world.
    const bytes = isImage || /\.(bin|glbin|glbuf)$/i.test(reference) ? await sources.read(reference) : undefined
    if (!bytes && !isImage)
      throw badModel(
        `The model's data, ${shown(baseName(reference))}, is missing; it belongs beside it, as a .bin file.`
      )
    if (!bytes) sources.noteMissing('texture', reference)
    part.name = baseName(reference)
    resources[(part.uri = `file-${index}`)] = new Uint8Array(bytes ?? [])
  }
}

function spellOut(document: Document, notes: Set<string>): Document {
  const root = document.getRoot()
  for (const node of root.listNodes()) {
    if (node.getExtension<Visibility>(KHRNodeVisibility.EXTENSION_NAME)?.getVisible() !== false) continue
    node.traverse(part => part.setMesh(null))
    notes.add('Its hidden parts are left out.')
  }
  for (const extension of root.listExtensionsUsed())
    if (SPELT_OUT.some(kind => extension instanceof kind)) extension.dispose()
  return document
}
