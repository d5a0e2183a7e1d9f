// What the bundles leave out of their libraries: code that Vorld never reaches, but that tree shaking cannot prove so.
// The page is built with the same, so the tests in browsers run on it.
import { parseSync } from 'rolldown/utils'

/** @typedef {[RegExp, (code: string) => string]} Edit a file's path, and its new code */

/** @param {string} code of a module */
function exportsOf(code) {
  const { staticExports } = parseSync('module.js', code).module
  return staticExports.flatMap(({ entries }) => entries.map(({ exportName }) => exportName.name))
}

/** @param {string} code of a module, whose every export is to throw instead */
function refusing(code) {
  const names = exportsOf(code)
  const refusal = "function leftOut() { throw new Error('Vorld has no use for this in a browser.') }"
  return `${refusal}\nexport { ${names.map(name => `leftOut as ${name}`).join(', ')} }`
}

/** @param {string} code of a module, whose every export is to be an empty class instead */
function inert(code) {
  return exportsOf(code)
    .map(name => `export class ${name} {}`)
    .join('\n')
}

/** Of zod's schemas: the methods that would keep a kind of schema or a parser for which Vorld has no use. */
const SPARE_METHODS =
  'and|catch|prefault|exact\\w+|nonoptional|required|readonly|safeExtend|merge|pick|multipleOf|step|slugify|validate|\\w+Async|safe(?:En|De)code'

/** @type {Edit[]} */
const FOR_BROWSERS = [
  // Every peer's key is Ed25519.
  [/@libp2p.crypto.dist.src.keys.(rsa|ecdsa|secp256k1).[\w.]+js$/, refusing],
  // 50 kB that aim a refresh at one bucket. A client's table is too small for that to matter, so any key will do.
  [
    /kad-dht.*generated-prefix-list(-browser)?\.js$/,
    () => 'export default new Proxy([], { get: (_, at) => Number(at) })'
  ],
  [/gossipsub.dist.src.metrics\.js$/, code => code.replace(/^export function getMetrics[^]*/m, refusing)],
  [/libp2p.dist.src.connection-monitor\.js$/, refusing],
  // No peer dials a /dnsaddr.
  [/libp2p.dist.src.*resolvers.dnsaddr\.js$/, () => 'export const dnsaddrResolver = { canResolve: () => false }'],
  // No peer is tagged to be kept alive, and nothing asks the node itself for content or for random peers.
  [/libp2p.dist.src.(connection-manager.reconnect-queue|random-walk)\.js$/, inert],
  [/node_modules.libp2p.dist.src.content-routing\.js$/, inert],
  // The peer store's locks are not shared with workers.
  [/mortice.dist.src.mortice\.js$/, code => code.replace(/^(export function getImplementation)[^]*?^\}/m, '$1() {}')],
  // A link stands in for a reservation, so no page seeks relays, reserves a slot or listens on one.
  [/circuit-relay-v2.dist.src.transport.listener\.js$/, refusing],
  [
    /circuit-relay-v2.dist.src.transport.(discovery|reservation-store)\.js$/,
    () => 'class Idle extends EventTarget {}\nexport { Idle as RelayDiscovery, Idle as ReservationStore }'
  ],
  // A page has no public address, so nothing maps to one.
  [
    /libp2p.dist.src.address-manager.(ip|dns)-mappings\.js$/,
    () => 'class None { has = () => false; getAll = () => [] }\nexport { None as IPMappings, None as DNSMappings }'
  ],
  // It only spares repeated work on a few addresses and peers, as a set does.
  [
    /libp2p.utils.dist.src.filters.scalable-cuckoo-filter\.js$/,
    () => `export class ScalableCuckooFilter {
        seen = new Set()
        has = item => this.seen.has(String(item))
        add = item => this.seen.size < 4096 && this.seen.add(String(item))
      }
      export const createScalableCuckooFilter = () => new ScalableCuckooFilter()`
  ],
  // Only commands write and restore checkpoints.
  [/keepers.checkpoints.checkpoints\.ts$/, () => 'export class Checkpoints {}'],
  [/multiformats.dist.src.bases.base256emoji\.js$/, () => 'export {}'],
  // Of d3's drawing, `cellPolygon` needs only `renderCell`, and gives it a context.
  [
    /d3-delaunay\.mjs$/,
    code =>
      code
        .replace(
          /^ {2}\*?(render|renderBounds|render(Points|Hull|Triangle)|(hull|triangle)Polygons?)\([^]*?^ {2}\}/gm,
          ''
        )
        .replaceAll('new Path', 'undefined')
  ],
  // npm installs this version twice.
  [
    /node_modules.libp2p.node_modules.p-event.index\.js$/,
    () => "export * from '../../../@libp2p/utils/node_modules/p-event/index.js'"
  ],
  // libp2p's debugging log.
  [
    /@libp2p.logger.dist.src.index\.js$/,
    () => `const log = Object.assign(() => {}, { enabled: false, newScope: () => log })
      log.error = log.trace = log
      export const logger = () => log
      export const defaultLogger = () => ({ forComponent: logger })`
  ],
  // Its texts, the metrics, which no node has, and each protobuf's second decoder, which streams.
  [
    /node_modules.@?libp2p.*\.js$/,
    code =>
      code
        .replace(/^( *)\}, function\* \(reader[^]*?^\1\}/gm, '$1}')
        .replace(/\b(?:\w+\??\.)*metrics(?=\?\.| [!=]= null)/g, 'undefined')
        .replace(/^ *[A-Z]\w*\.stream = stream;$/gm, '')
        .replace(/^( *)((?:\w+\??\.)*log(?:\.trace|\.error)?\(['"`])/gm, '$1false && $2')
  ],
  // The methods for formats of strings, such as `email`, and for JSON Schema. `z.toJSONSchema` needs none of them.
  // Also the compiler of parsers, which would need `eval`, and the guard that only a recursive schema needs.
  [
    /zod.v4.classic.schemas\.js$/,
    code =>
      code
        .replace(/^import .*json-schema.*/gm, '')
        .replace('$ZodObjectJIT', () => '$ZodObject')
        .replace('core.memoizer()', 'undefined')
        .replace(/create\w+JSONSchemaMethod\(|processors\.aggregateChecks\(/g, 'void (')
        .replace(new RegExp(`^( +)(?:async )?(?:${SPARE_METHODS})[(:].*\\{\\n.*\\n\\1\\},$`, 'gm'), '')
        .replace(/^ *inst\._zod\.processJSONSchema = .*;$/gm, '')
        .replace(/^ {4}\w+\(params\) \{\n +return this\.check\(core\._\w+\(Zod\w+, params\)\);\n {4}\},$/gm, '')
  ],
  // webpack would take these for a reason to act as Node.
  [/draco_decoder_gltf_nodejs\.js$/, code => code.replace(/__(file|dir)name/g, 'undefined')]
]

/** @type {Edit[]} */
const FOR_NODE = [
  // 65,536 numbers, which Node would compile one by one at every start.
  [
    /kad-dht.*generated-prefix-list\.js$/,
    code => `export default JSON.parse('${/\[[\d,\s]+\]/.exec(code)?.[0].replace(/\s/g, '')}')`
  ],
  // A peer brings its own certificate, so the transport's means to make one load only if it dials without. Node has WebCrypto.
  [
    /webrtc.dist.src.private-to-public.transport\.js$/,
    code => code.replace(/^import .*(reflect-metadata|x509).*/gm, '')
  ],
  [
    /webrtc.dist.src.*get-rtcpeerconnection\.js$/,
    code =>
      code
        .replace(/^(import .*(generate-certificates|peculiar.webcrypto).*|const crypto = new Crypto.*)/gm, '')
        .replace(
          'await generateTransportCertificate',
          "await (await import('./generate-certificates.js')).generateTransportCertificate"
        )
  ],
  // A chunk's name has the hash of all that it may import, so the hash of the first chunk covers them.
  [/experiments.version.lazy-files\.ts$/, () => 'export const lazyFiles = () => []']
]

/**
 * @param {Edit[]} edits
 * @returns {import('rolldown').Plugin & { enforce: 'pre' }}
 */
const trim = edits => ({
  name: 'trim',
  enforce: 'pre',
  transform: {
    filter: { id: edits.map(([path]) => path) },
    handler: (code, id) => ({ code: edits.find(([path]) => path.test(id))?.[1](code), map: null })
  }
})

export const trimForNode = () => trim(FOR_NODE)

/** The importer's libraries name these for their use in Node. */
const NODE_MODULES = { id: /^node:(fs|path)$/ }

export const trimForBrowsers = () => ({
  ...trim(FOR_BROWSERS),
  resolveId: { filter: NODE_MODULES, handler: (/** @type {string} */ name) => name },
  load: { filter: NODE_MODULES, handler: () => 'export default {}' }
})
