// Which stored copies may be shown without asking anyone.
import { expect, test } from 'vitest'
import { keyOfObject } from '../../src/keepers/disk/object-keys.js'
import { wiringOf, inSight } from '../objects/stage.js'
import { Bank } from './bank.js'

test.each([true, false])("a copy from outside its object's home waits for the home's word (removed: %s)", isRemoved => {
  const bank = new Bank(7)
  const [ann] = bank.peers
  const id = bank.spawn(ann, { position: [-5, 1, -5] })
  ann.world.set(ann.now, id, { position: [5, 1, 5] })
  bank.wait(5)
  const object = wiringOf(ann).store.objects.get(id)!
  const [key, { proofs }] = [keyOfObject(wiringOf(ann).tileMetres, object, '0,0'), object]
  expect(key).not.toBe(keyOfObject(wiringOf(ann).tileMetres, object))
  if (isRemoved) ann.world.remove(ann.now, id)
  bank.wait(25)
  const late = bank.join([6, 6], 5)
  const { store, keepers, restorer } = wiringOf(late)
  if (store.objects.has(id)) store.evict(store.objects.get(id)!)

  restorer.refresh(keepers.intake.merge(key, proofs, true)!)
  expect(inSight(late)).toEqual([])
  bank.wait(5)
  expect(inSight(late)).toEqual(isRemoved ? [] : [id])
})
