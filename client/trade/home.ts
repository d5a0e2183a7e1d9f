import type { Home, Peer } from '../../src/browser.js'
import { personOf } from '../avatar/looks.js'
import type { Names } from '../people/names.js'
import type { Ride } from '../ride/ride.js'
import { element, fillList, make, makeButton, onPress, setText } from '../ui/element.js'
import { attempt, note } from '../ui/log.js'
import type { OnResume } from '../ui/pauses.js'
import { chosenPartner } from './inventory.js'
import { Latest } from './latest.js'

const UNCHANGED = 'Your guests are as they were'
const WARNING = 'All that they have built at your home will be hidden, until they are your guest again.'

/** Claiming a plot, returning to it, and letting others build there. Returns a function that refreshes the guests' names. */
export function setUpHome(peer: Peer, goTo: Ride['goTo'], names: Names, onResume: OnResume): () => void {
  const buttons = ['home-claim', 'home-go', 'home-guest', 'home-leave'].map(id => element(id, HTMLButtonElement))
  const [claim, go, guest, leave] = buttons
  const [text, list] = [element('home-text'), element('guests')]
  let home: Home | undefined

  const latest = new Latest<Home | undefined>(answer => {
    home = answer
    for (const button of buttons) button.hidden = (button === claim) !== (home === undefined)
    const where =
      home && `${home.size} m wide, around ${home.position[0]}, ${home.position[2]}; guests: ${home.guests.length}`
    setText(text, where ?? 'A plot where only you and your guests build.')
    showNames()
  })

  /** Starts from the ledger's list, since another of this person's browsers may have changed it. */
  const setGuest = async (person: string, isGuest: boolean): Promise<void> => {
    const present = await peer.transact(transaction => transaction.home())
    if (!present) throw new Error('you have no home.')
    const others = present.guests.filter(id => id !== person)
    latest.changed(await peer.claimHome({ position: present.position, guests: isGuest ? [...others, person] : others }))
    note(`${names.of(person)} may ${isGuest ? 'now' : 'no longer'} build at your home.`)
  }

  const addGuest = (): Promise<void> => {
    const partner = chosenPartner()
    names.remember(partner)
    return setGuest(personOf(partner.id), true)
  }

  function rowOf(person: string): HTMLElement {
    const confirm = makeButton('Remove and hide', () => attempt(UNCHANGED, () => setGuest(person, false)))
    const warning = make('p', { role: 'alert', hidden: true }, `${WARNING} `, confirm)
    const remove = makeButton('Remove', () => {
      warning.hidden = !warning.hidden
      setText(remove, warning.hidden ? 'Remove' : 'Keep')
      warning.scrollIntoView({ block: 'nearest' })
    })
    return make('li', {}, make('bdi'), remove, warning)
  }

  function showNames(): void {
    for (const [person, row] of fillList(list, home?.guests ?? [], rowOf))
      setText(row.querySelector('bdi')!, names.of(person))
  }

  const refresh = async (): Promise<void> => {
    try {
      await latest.read(peer.transact(transaction => transaction.home()))
    } catch (error) {
      if (!home) setText(text, 'Your home cannot be looked up just now.')
      throw error
    }
  }

  element('things').addEventListener('open', () => attempt('Your home is not known', refresh))
  onResume(refresh)
  onPress(claim, () => attempt('Not claimed', async () => latest.changed(await peer.claimHome())))
  onPress(leave, () => attempt('Not given up', async () => latest.changed(await peer.claimHome(null))))
  onPress(go, () => attempt('You cannot go home', () => home && goTo(home.position, 0)))
  onPress(guest, () => attempt(UNCHANGED, addGuest))
  return showNames
}
