import type { Home, Peer } from '../../src/browser.js'
import { nameOf, personOf } from '../looks.js'
import { element, onPress, setText } from '../panels/element.js'
import { attempt, note } from '../panels/log.js'
import type { OnResume } from '../panels/pauses.js'
import type { Ride } from '../ride.js'
import { Latest } from './latest.js'
import { chosenPartner } from './things.js'

/** Claiming a plot, returning to it, and letting others build there. */
export function offerHome(peer: Peer, ride: Ride, onResume: OnResume): void {
  const buttons = ['home-claim', 'home-go', 'home-guest', 'home-leave'].map(id => element(id, HTMLButtonElement))
  const [claim, go, guest, leave] = buttons
  const text = element('home-text', HTMLElement)
  let home: Home | undefined

  const latest = new Latest<Home | undefined>(answer => {
    home = answer
    for (const button of buttons) button.hidden = (button === claim) !== (home === undefined)
    const where =
      home && `${home.size} m wide, around ${home.position[0]}, ${home.position[2]}; guests: ${home.guests.length}`
    setText(text, where ?? 'A plot where only you and your guests build.')
  })

  const toggleGuest = async ({ position, guests }: Home): Promise<void> => {
    const partner = chosenPartner()
    const person = personOf(partner.id)
    const others = guests.filter(id => id !== person)
    const isNew = others.length === guests.length
    latest.changed(await peer.claimHome({ position, guests: isNew ? [...others, person] : others }))
    note(`${nameOf(partner)} may ${isNew ? 'now' : 'no longer'} build at your home.`)
  }

  const refresh = async (): Promise<void> => {
    try {
      await latest.read(peer.transact(transaction => transaction.home()))
    } catch (error) {
      if (!home) setText(text, 'Your home cannot be looked up just now.')
      throw error
    }
  }

  element('things', HTMLElement).addEventListener('open', () => attempt('Your home is not known', refresh))
  onResume(refresh)
  onPress(claim, () => attempt('Not claimed', async () => latest.changed(await peer.claimHome())))
  onPress(leave, () => attempt('Not given up', async () => latest.changed(await peer.claimHome(null))))
  onPress(go, () => attempt('You cannot go home', () => home && ride.goTo(home.position, 0)))
  onPress(guest, () => attempt('Your guests are as they were', () => home && toggleGuest(home)))
}
