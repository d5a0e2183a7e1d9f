// Plays the scene's mission.
import type { Peer, Vector3 } from '../../src/browser.js'
import { element, onPress, setText } from '../ui/element.js'
import { attempt, note } from '../ui/log.js'
import type { OnResume } from '../ui/pauses.js'
import { afterStep, bearingOf, levelsOf, type Level, type Progress } from './levels.js'
import { SavedProgress } from './saved-progress.js'

/** How long to wait for the saved progress. Then the mission starts from what is known, and catches up later. */
const PATIENCE_MS = 2000

interface Mission {
  /** Call it with the avatar's position in each frame. Returns the gates that are left. */
  step(position: Vector3): readonly Vector3[]
  /** Returns the next gate. */
  showProgress(heading: number): Vector3 | undefined
}

export function setUpMission(peer: Peer, onResume: OnResume): Mission {
  const levelsNow = (): Level[] => levelsOf(peer.object('mission')?.props.levels)
  let levels = levelsNow()
  let record = new SavedProgress(peer, levels.length)
  const [line, button] = [element('mission-text'), element('mission-play', HTMLButtonElement)]
  const arrow = element('mission-way')
  let playing: { index: number; level: Level; progress: Progress } | undefined
  let isStarting = false
  let position = peer.avatar.position
  const now = (): number => performance.now() / 1000

  const play = (index?: number): void => {
    playing = index === undefined ? undefined : { index, level: levels[index], progress: { passed: 0 } }
    setText(button, playing ? 'Stop' : 'Mission')
    setText(line, '')
  }

  const finish = (index: number): void => {
    const isLast = index + 1 === levels.length
    note(isLast ? 'The mission is complete. Well ridden!' : `Level ${index + 1} is done.`)
    play(isLast ? undefined : index + 1)
    attempt('Your progress is not saved', () => record.reach(index + 1))
  }

  const resume = (): void => {
    if (record.done === levels.length) note('You have completed this mission before. Here it is again.')
    play(record.done % levels.length)
  }

  const start = async (): Promise<void> => {
    if (isStarting) return
    isStarting = true
    setText(line, 'Starting…')
    const reading = record.read()
    await Promise.race([reading, new Promise(resolve => setTimeout(resolve, PATIENCE_MS))])
    isStarting = false
    if (levels.length === 0) return
    resume()
    const [begun, assumed] = [playing, record.done]
    const isKnown = await reading
    if (playing !== begun) return
    if (record.done > assumed && playing?.progress.passed === 0) resume()
    else if (!isKnown && assumed === 0) note('Your earlier progress cannot be looked up just now. None of it is lost.')
  }

  const offer = (): void => {
    element('mission').hidden = levels.length === 0
    if (levels.length > 0) void record.read()
  }

  offer()
  onPress(button, () => (playing ? play() : void start()))
  onResume(async () => levels.length > 0 && record.read())
  peer.on('revise', () => {
    if (JSON.stringify(levelsNow()) === JSON.stringify(levels)) return
    levels = levelsNow()
    record = new SavedProgress(peer, levels.length)
    play()
    offer()
  })
  peer.on('event', ({ object, name, by, source }) => {
    if (!playing || playing.progress.passed < playing.level.gates.length || by !== peer.id || source !== 'behaviour')
      return
    const { event } = playing.level
    if (name === event?.name && object.name.startsWith(event.object)) finish(playing.index)
  })

  return {
    step(next) {
      if (playing) playing.progress = afterStep(playing.level, playing.progress, position, next, now())
      if (playing && playing.progress.passed === playing.level.gates.length && !playing.level.event)
        finish(playing.index)
      position = next
      return playing?.level.gates.slice(playing.progress.passed) ?? []
    },
    showProgress(heading) {
      const gate = playing?.level.gates.at(playing.progress.passed)
      arrow.hidden = !gate
      if (gate) arrow.style.rotate = `${bearingOf(gate, position, heading).toFixed(2)}rad`
      if (!playing) return undefined
      const { index, level, progress } = playing
      const metres = gate && Math.round(Math.hypot(gate[0] - position[0], gate[2] - position[2]))
      const left = level.seconds - (now() - (progress.since ?? now()))
      const way = gate ? ` Ring ${progress.passed + 1} of ${level.gates.length}: ${metres} m.` : ''
      setText(
        line,
        `Level ${index + 1} of ${levels.length}: ${level.task}${way}${gate && left < Infinity ? ` ${Math.ceil(left)} s left.` : ''}`
      )
      return gate
    }
  }
}
