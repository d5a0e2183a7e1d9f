// What must hold between what peers were told and how things ended. Each check returns one line for each violation.
import { distance } from '../../../src/model/maths.js'
import { modelCopy, type Copy, type ObjectsSnapshot } from './census.js'
import { editOf, isUndone, lineageOf, type Change, type Tracked, type History, type Numbered } from './history.js'

const TOLERANCE_METRES = 0.01

export function checkChanges(history: History, { census, watchers }: ObjectsSnapshot): string[] {
  const living = new Set(watchers.map(({ name }) => name))
  const isOrphan = ({ isLasting, creator }: Tracked): boolean => !isLasting && !living.has(creator)
  return [...history.objects.values()].flatMap(tracked => {
    const label = `${tracked.kind} ${tracked.id}`
    const lineage = lineageOf(history, tracked)
    const copy = modelCopy(census, tracked.id)
    if (copy === undefined) {
      // A creator that was frozen or cut off may have been taken for gone.
      const mayGo = (each: Tracked): boolean =>
        !isBinding(each) || each.removal !== undefined || isOrphan(each) || (!each.isLasting && !history.isClean)
      return lineage.some(mayGo) ? [] : [`${label} has vanished, though not with its holders`]
    }
    if (lineage.some(({ removal }) => removal && isBinding(removal))) {
      return [`${label} outlives an acknowledged removal, in ${copy.peer}`]
    }
    if (lineage.some(isOrphan)) return [`${label} outlives the creator whose fate it shared, in ${copy.peer}`]
    return checkEdits(tracked, copy).map(problem => `${label} ${problem}, in ${copy.peer}`)
  })
}

function checkEdits(tracked: Tracked, { view }: Copy): string[] {
  const keys = new Set(tracked.edits.map(({ key }) => key))
  return [...keys].flatMap(key => {
    const shown = editOf(tracked, view.props[key])
    const undone = tracked.edits.findLast(edit => edit.key === key && isBinding(edit) && isUndone(edit, shown))
    if (undone !== undefined) return [`has lost the acknowledged edit ${key}=${undone.value} to ${shown?.value}`]
    if (shown?.position === undefined || tracked.wasHandled || tracked.kind === 'body') return []
    const metres = distance(shown.position, view.position)
    return metres <= TOLERANCE_METRES ? [] : [`is ${metres.toFixed(3)} m from where its last edit put it`]
  })
}

export function checkCounts({ isClean, objects }: History, { census }: ObjectsSnapshot): string[] {
  if (!isClean) return []
  return [...objects.values()].flatMap(({ id, kind, adds: { acknowledged, unanswered } }) => {
    const copy = modelCopy(census, id)
    if (kind !== 'counter' || copy === undefined) return []
    const count = Number(copy.view.props.count ?? 0)
    if (count >= acknowledged && count <= acknowledged + unanswered) return []
    return [`counter ${id} shows ${count} after ${acknowledged} acknowledged adds and ${unanswered} unanswered`]
  })
}

export function checkRaces({ isClean, races }: History): string[] {
  return races.flatMap(({ object, atMs, racers }) => {
    const living = racers.filter(({ isAlive }) => isAlive)
    const granted = racers.filter(({ answer }) => answer === 'granted').length
    const problems = [
      living.filter(({ isHolding }) => isHolding).length > 1 && 'leaves more than one holder',
      living.some(racer => racer.answer === undefined && !racer.wasToldLost) && 'leaves a racer unanswered',
      living.some(racer => racer.answer === 'granted' && !racer.isHolding && !racer.wasToldLost) &&
        'takes it from a winner without a word',
      // The grab that won may be that of a racer who left before its answer came.
      isClean && (granted > 1 || (granted === 0 && living.length === racers.length)) && `has ${granted} winners`
    ]
    const outcome = racers.map(({ name, answer }) => `${name} ${answer ?? 'unanswered'}`).join(', ')
    return problems.flatMap(problem => (problem ? [`the race for ${object} at ${atMs} ms ${problem}: ${outcome}`] : []))
  })
}

export function checkAnswers({ calls, failures }: History, { watchers }: ObjectsSnapshot): string[] {
  const living = new Set(watchers.map(({ name }) => name))
  const wrong = calls.filter(({ by, answers }) => answers > 1 || (answers === 0 && living.has(by)))
  return [...failures, ...wrong.map(({ by, what, answers }) => `${by} got ${answers} answers to its ${what}`)]
}

export function checkEvents({ heard, owed }: History): string[] {
  const violations: string[] = []
  const arrived = new Set<string>()
  const describe = ({ sender, number, object }: Numbered): string => `event ${number} of ${sender} on ${object}`
  for (const [receiver, events] of heard) {
    const latest = new Map<string, Numbered>()
    for (const event of events) {
      const line = `${receiver} got ${describe(event)}`
      const before = latest.get(event.sender)
      if (arrived.has(line)) violations.push(`${line} twice`)
      else if (before !== undefined && before.number > event.number)
        violations.push(`${line} after ${describe(before)}`)
      else latest.set(event.sender, event)
      arrived.add(line)
    }
  }
  for (const event of owed) {
    if (!arrived.has(`${event.receiver} got ${describe(event)}`))
      violations.push(`${event.receiver} missed ${describe(event)}`)
  }
  return violations
}

function isBinding({ isAcknowledged, isForfeit }: Change): boolean {
  return isAcknowledged && !isForfeit
}
