// Going to a person, to one of the scene's places, or to a name in the world's directory; and naming a place.
import type { Peer, Vector3 } from '../../src/browser.js'
import { headingOf } from '../../kit/voice/bearing.js'
import { nearestPeople } from '../avatar/nearby.js'
import { isVector } from '../../kit/three/survey.js'
import { element, make, onPress, onSubmit } from '../ui/element.js'
import { attempt, note } from '../ui/log.js'
import type { Ride } from './ride.js'

const MAX_SUGGESTIONS = 60

type Place = [name: string, position: Readonly<Vector3>, heading?: number]

/** The scene's places are the properties of its object `places`. A viewpoint that is in view has a heading too. */
function knownPlaces(peer: Peer): Place[] {
  const places = Object.entries(peer.object('places')?.props ?? {})
  const viewpoints = peer
    .look()
    .objects.flatMap(({ props: { viewpoint }, worldPosition, worldRotation }): Place[] =>
      typeof viewpoint === 'string' ? [[viewpoint, worldPosition, headingOf(worldRotation)]] : []
    )
  return [
    ...viewpoints,
    ...places.filter(
      (place): place is [string, Vector3] => isVector(place[1]) && !viewpoints.some(([name]) => name === place[0])
    ),
    ...nearestPeople(peer).map(({ name, position }): [string, Vector3] => [name, position])
  ]
}

async function lookUp(peer: Peer, path: string): Promise<Readonly<Vector3>> {
  const target = await peer.resolve(path)
  if (!target) throw new Error(`nobody has named anything ${path}.`)
  if ('position' in target) return target.position
  const place =
    'home' in target
      ? (await peer.transact(transaction => transaction.home(target.home)))?.position
      : peer.object(target.object)?.worldPosition
  if (place) return place
  throw new Error(
    `${path} leads to ${'home' in target ? 'a home that was given up' : 'an object that is not in view'}.`
  )
}

export function setUpTravel(peer: Peer, goTo: Ride['goTo']): void {
  const field = element('destination', HTMLInputElement)

  const go = async (wanted: string): Promise<void> => {
    const places = knownPlaces(peer).filter(([name]) => name.toLowerCase().includes(wanted.toLowerCase()))
    const [, known, heading] = places.find(([name]) => name.length === wanted.length) ?? places.at(0) ?? []
    const place = wanted.startsWith('/') ? await lookUp(peer, wanted) : known
    if (!place)
      throw new Error(
        'no place of the scene, and nobody in view, has that name. Names in the directory begin with "/".'
      )
    field.value = ''
    field.blur()
    await (heading === undefined || place !== known ? goTo(place) : goTo(place, 0, heading))
  }

  const name = async (wanted: string): Promise<void> => {
    const [path, { position }] = [wanted.startsWith('/') ? wanted : `/${wanted}`, peer.avatar]
    await peer.transact(transaction => transaction.name(path, { position }))
    note(`Anyone can now go to ${path}.`)
  }

  field.addEventListener('focus', () => {
    const options = knownPlaces(peer)
      .slice(0, MAX_SUGGESTIONS)
      .map(([value]) => make('option', { value }))
    element('destinations').replaceChildren(...options)
  })
  onSubmit('going', () => attempt('You cannot go there', () => go(field.value.trim())))
  onPress(element('name-place'), () => field.reportValidity() && attempt('Not named', () => name(field.value.trim())))
}
