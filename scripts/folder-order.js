// A linter plugin. A file imports only from its own folder and from those before it here, types included, so no circle
// of imports can cross folders. Tests may import anything.
import { dirname, join, relative, sep } from 'node:path'

/** Each row is a folder, and then those in it. A dot is the folder itself. */
const ORDER = [
  'scripts: .',
  'src: model wire crdt sync messaging rendezvous',
  'src/keepers: raft disk shards archive assets ledger decrees saves recovery checkpoints .',
  'src/world: objects replication motion authority physics moderation editing terrain behaviours/built-in behaviours',
  'src/world: persistence persistence/transactions following .',
  'src: api async formats/text formats/files formats/models formats/scene',
  'src: formats/x3d/graph formats/x3d/geometry formats/x3d formats identity members formats/checkpoint',
  'src/net: patches node members links gossip streams webrtc settings rendezvous entry',
  'src: storage platform platform/node platform/web',
  'src/peer: driver events explain entry site bot messages objects .',
  'src: gateways gateways/dis/pdu gateways/dis gateways/dis/captures admin admin/doctor .',
  'sim: kernel models models/gossip models/network models/dht metrics engine',
  'sim: workloads/movement workloads/traces workloads/places workloads/acts baselines replay',
  'sim: storm/overlay storm/objects storm/ledger storm .',
  'testing: .',
  'experiments: version scenario jobs report/drawing report swarm . bench/harness bench/simulated bench/features bench lab',
  'kit: three react voice',
  // A caller speaks to pages through kit/voice.
  'src/gateways/sip: audio phone avatar .',
  'client: offline/worker offline avatar ui hud objects land mission people sound ride scene voice build interaction profile trade invite door wall .',
  'bin: terminal rpc bots peer stream/pages stream/chromium stream commands/dis commands/sip commands/sim commands/recover commands .'
].flatMap(row => {
  const [parent, ...names] = row.split(/:? /)
  return names.map(name => join(parent, name))
})

const ROOT = dirname(import.meta.dirname)
const IS_EXEMPT =
  /^(overlay|test|scripts|examples|starter|src.testing|experiments.lab.colyseus)\b|\.(test|bench)\.ts$|^[^/\\]*$/

const folderOrder = {
  /** @param {{ filename: string, report(problem: object): void }} context */
  create(context) {
    const file = relative(ROOT, context.filename)
    const own = ORDER.indexOf(dirname(file))
    /** @param {{ source?: { value?: unknown } }} node */
    function check({ source }) {
      if (typeof source?.value !== 'string' || !source.value.startsWith('.')) return
      const folder = dirname(join(dirname(file), source.value))
      const theirs = folder.split(sep)[0] === 'overlay' ? 0 : ORDER.indexOf(folder)
      if (theirs >= 0 && theirs <= own) return
      const message = `${folder} does not come before ${dirname(file)} in scripts/folder-order.js.`
      context.report({ node: source, message })
    }
    const kinds = [
      'ImportDeclaration',
      'ImportExpression',
      'TSImportType',
      'ExportNamedDeclaration',
      'ExportAllDeclaration'
    ]
    return IS_EXEMPT.test(file) ? {} : Object.fromEntries(kinds.map(kind => [kind, check]))
  }
}

export default { meta: { name: 'vorld' }, rules: { 'folder-order': folderOrder } }
