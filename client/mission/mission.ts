// Plays the scene's mission. The levels that are done are a count in the world's ledger, so they follow the person.
import type { Peer, Vector3 } from '../../src/browser.js'
import { personOf } from '../looks.js'
import { element, onPress, setText } from '../panels/element.js'
import { attempt, note } from '../panels/log.js'
import { afterStep, levelsOf, type Level, type Progress } from './levels.js'

export interface Mission {
  /** Call it with the avatar's position in each frame. Returns the gates that are left. */
  step(position: Vector3): readonly Vector3[]
  showProgress(): void
}

export function offerMission(peer: Peer): Mission {
  const levels = levelsOf(peer.object('mission')?.props.levels)
  const counter = `${personOf(peer.id)}/mission`
  const [line, button] = [element('mission-text', HTMLElement), element('mission-play', HTMLButtonElement)]
  let playing: { index: number; level: Level; progress: Progress } | undefined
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
    attempt('Your progress is not saved', () =>
      peer.transact(transaction => {
        const gain = index + 1 - transaction.count(counter)
        if (gain > 0) transaction.issue(counter, gain)
      })
    )
  }

  const resume = async (): Promise<void> => {
    const done = await peer.transact(transaction => transaction.count(counter))
    if (done >= levels.length) note('You have completed this mission before. Here it is again.')
    play(done < levels.length ? done : 0)
  }

  element('mission', HTMLElement).hidden = levels.length === 0
  onPress(button, () => (playing ? play() : attempt('Your progress is not known', resume)))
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
    showProgress() {
      if (!playing) return
      const { index, level, progress } = playing
      const gate = level.gates.at(progress.passed)
      const metres = gate && Math.round(Math.hypot(gate[0] - position[0], gate[2] - position[2]))
      const left = level.seconds - (now() - (progress.since ?? now()))
      const way = gate ? ` Ring ${progress.passed + 1} of ${level.gates.length}: ${metres} m.` : ''
      setText(
        line,
        `Level ${index + 1} of ${levels.length}: ${level.task}${way}${gate && left < Infinity ? ` ${Math.ceil(left)} s left.` : ''}`
      )
    }
  }
}
