// The Build panel: what is selected, and the buttons that make, change and save it.
import type { ObjectOptions, Peer, Vector3, WorldObject } from '../../src/browser.js'
import { rotationAlong } from '../avatar/board.js'
import { placeAhead } from '../avatar/body.js'
import { isAssetId } from '../avatar/looks.js'
import { lineageOf, mayEdit } from '../objects/family.js'
import type { Surroundings } from '../objects/surroundings.js'
import { titleOf } from '../objects/title.js'
import type { Stage } from '../scene/stage.js'
import { commitFieldIn, element, makeButton, onPress, setText } from '../ui/element.js'
import { isTyping, onKey } from '../ui/keys.js'
import { attempt, note } from '../ui/log.js'
import { isOpen, showPanel } from '../ui/panels.js'
import type { Brush } from './brush.js'
import { Edits } from './edits.js'
import { showFields } from './fields.js'
import type { FileSet } from './file-sets.js'
import type { Gizmo, Mode } from './gizmo.js'
import { grouped, ungrouped } from './groups.js'
import { readChosen, readDropped, spawnFileSets } from './import.js'

const PRESETS: Array<ObjectOptions & { name: string; size: Vector3 }> = [
  { name: 'box', size: [1, 1, 1], body: 'fixed', props: { color: '#e9c46a' } },
  { name: 'wall', size: [4, 3, 0.25], body: 'fixed', props: { color: '#f0dfc0' } },
  { name: 'sphere', shape: 'sphere', size: [1, 1, 1], body: 'fixed', props: { color: '#e58f65' } },
  { name: 'cylinder', shape: 'cylinder', size: [1, 2, 1], body: 'fixed', props: { color: '#7fb7be' } },
  { name: 'cone', shape: 'cone', size: [1.5, 2, 1.5], body: 'fixed', props: { color: '#b79ad6' } },
  { name: 'sign', size: [3, 1.5, 0.1], props: { color: '#fff8e8', text: 'Hello' } },
  {
    name: 'bench',
    size: [1.8, 0.45, 0.6],
    props: { color: '#a9825f', seated: true },
    behaviours: [{ type: 'seat', capacity: 2, offset: [0, -0.3, 0] }]
  }
]
const MODES: Array<[Mode, caption: string, code: string]> = [
  ['translate', 'Move', 'KeyG'],
  ['rotate', 'Turn', 'KeyR'],
  ['scale', 'Scale', 'KeyT']
]

interface BuildPanel {
  /** While the panel is open, a click selects rather than uses. With `adds` it joins the selection, or leaves it. */
  select: (object: WorldObject | undefined, adds?: boolean) => void
  /** Call it before each frame is drawn. Returns the selected objects. */
  follow(): WorldObject[]
  showSelected(): void
}

interface Parts {
  peer: Peer
  around: Surroundings
  surface: HTMLElement
  stage: Stage | undefined
  wear: (model: string) => void
}

export function setUpBuildPanel({ peer, around, surface, stage, wear }: Parts): BuildPanel {
  let selected: WorldObject[] = []
  let mode: Mode = 'translate'
  let gizmo: Gizmo | undefined
  let brush: Brush | undefined
  const [snap, several] = ['snap', 'several'].map(id => element(id, HTMLInputElement))
  const editing = element('editing', HTMLFieldSetElement)
  const chosen = (): WorldObject[] => (isOpen('build') ? selected.flatMap(({ id }) => peer.object(id) ?? []) : [])
  const current = (): WorldObject | undefined => (chosen().length === 1 ? chosen()[0] : undefined)
  const choose = (objects: WorldObject[]): void => {
    commitFieldIn(editing)
    selected = objects
    if (objects.length > 0) brush?.putAway()
    showSelected()
  }
  const edits = new Edits(peer, object => choose([object]))
  const placeFor = (metres: number, aside = 0): Vector3 =>
    placeAhead(peer, around.board, 3.5 + metres / 2, aside).toArray()

  const place = (options: ObjectOptions): void => attempt('Not placed', () => edits.place(options))
  const placePreset = (options: (typeof PRESETS)[number]): void => {
    const [x, y, z] = placeFor(options.size[2])
    const squared = (Math.PI / 2) * Math.round(around.board.heading / (Math.PI / 2))
    const position: Vector3 = [Math.round(2 * x) / 2, y + options.size[1] / 2, Math.round(2 * z) / 2]
    place({ ...options, position, rotation: rotationAlong(squared) })
  }
  const bring = (reading: Promise<FileSet[]>): void =>
    attempt('Not imported', async () => {
      choose([])
      await spawnFileSets(peer, await reading, { placeFor, place, made: objects => edits.noteMade(objects) })
      if (selected.length > 0) showPanel('build')
    })
  const group = async (members: WorldObject[]): Promise<void> => {
    several.checked = false
    choose([])
    await edits.replace(members, () => grouped(peer, members))
  }
  const withSelected = (failure: string, act: (object: WorldObject) => unknown) => (): void => {
    const object = current()
    if (object) attempt(failure, () => act(object))
  }

  const undo = (): void => attempt('Not undone', () => edits.history.run('undo'))
  const redo = (): void => attempt('Not redone', () => edits.history.run('redo'))
  const remove = (): void => attempt('Not deleted', () => chosen().length > 0 && edits.remove(chosen()))
  const file = element('import-file', HTMLInputElement)
  const buttons: Record<string, () => void> = {
    undo,
    redo,
    delete: remove,
    import: () => file.click(),
    group: () => attempt('Not grouped', () => group(chosen())),
    ungroup: withSelected('Not ungrouped', object => edits.replace([object], () => ungrouped(peer, object))),
    take: withSelected('Not taken', async object => {
      await edits.take(object, () => note(`You put ${titleOf(object)} back.`))
      note(`You put ${titleOf(object)} among your things.`)
    }),
    wear: withSelected('Not worn', ({ props }) => isAssetId(props.model) && wear(props.model)),
    'save-glb': withSelected('Not saved', async object => (await import('./export.js')).saveGlb(peer, object)),
    'save-fragment': withSelected('Not saved', async object => (await import('./export.js')).saveFragment(peer, object))
  }
  for (const [id, action] of Object.entries(buttons)) onPress(element(id), action)
  for (const options of PRESETS) element('pieces').append(makeButton(options.name, () => placePreset(options)))
  const modeButtons = MODES.map(([wanted, caption, code]) => {
    onKey(code, () => (mode = wanted))
    return makeButton(caption, () => (mode = wanted), { title: `Key ${code.at(-1)}` })
  })
  element('modes').prepend(...modeButtons)
  const fill = showFields(changesOf => withSelected('Not changed', object => edits.change(object, changesOf(object)))())

  for (const code of ['Delete', 'Backspace']) onKey(code, remove)
  addEventListener('keydown', event => {
    const key = isOpen('build') && (event.ctrlKey || event.metaKey) && !isTyping(event) ? event.key.toLowerCase() : ''
    if (key !== 'z' && key !== 'y') return
    event.preventDefault()
    if (key === 'y' || event.shiftKey) redo()
    else undo()
  })
  file.addEventListener('change', () => bring(readChosen(file)))
  addEventListener('dragover', event => event.preventDefault())
  addEventListener('drop', event => {
    event.preventDefault()
    if (event.dataTransfer?.files.length) bring(readDropped(event.dataTransfer))
  })
  const loadGizmo = async (): Promise<void> => {
    gizmo = stage && (await import('./gizmo.js')).createGizmo(stage, surface, edits)
  }
  const loadBrush = async (): Promise<void> => {
    const parts = { peer, around, surface, history: edits.history, taken: () => choose([]) }
    brush = stage && (await import('./brush.js')).createBrush({ ...parts, stage })
    element('brush', HTMLFieldSetElement).disabled = false
  }
  element('build').addEventListener('open', () => attempt('No gizmo', loadGizmo), { once: true })
  element('build').addEventListener('open', () => attempt('No brush', loadBrush), { once: true })
  element('build').addEventListener('open', showSelected)

  /** What does not apply is disabled, never hidden: no button may move under a pointer that is about to press again. */
  function showSelected(): void {
    if (!isOpen('build')) return
    const [objects, object] = [chosen(), current()]
    const isEditable = object !== undefined && mayEdit(peer, object)
    const isGroup =
      isEditable &&
      object.shape === 'none' &&
      object.behaviours.length === 0 &&
      peer.look().objects.some(({ parent }) => parent === object.id)
    const usable = {
      group: objects.length > 1,
      ungroup: isGroup,
      take: isEditable,
      delete: objects.length > 0 && objects.every(one => mayEdit(peer, one)),
      wear: isAssetId(object?.props.model),
      'save-glb': object,
      'save-fragment': object
    }
    for (const [id, isUsable] of Object.entries(usable)) element(id, HTMLButtonElement).disabled = !isUsable
    editing.disabled = !isEditable
    element('brush').hidden = !stage || !peer.world.sculpting
    const title = `${objects.map(titleOf).join(', ')}${object && !isEditable ? ': not yours, but you can save a copy' : ''}`
    setText(element('selection'), title || 'Select a thing, or drop a model on the page.')
    for (const [index, button] of modeButtons.entries()) button.ariaPressed = String(MODES[index][0] === mode)
    fill(object)
  }

  return {
    select(object, adds = false) {
      const root = object && lineageOf(peer, object).at(-1)
      const kept = adds || several.checked ? chosen() : []
      choose(root && !kept.includes(root) ? [...kept, root] : kept.filter(other => other !== root))
    },
    follow() {
      const object = current()
      gizmo?.(object && mayEdit(peer, object) ? object : undefined, mode, snap.checked)
      brush?.follow()
      return chosen()
    },
    showSelected
  }
}
