// The shared world as its drivers call it.
import { checkedObjectMotion, checkKey } from '../model/blueprint.js'
import { SLACK_MS } from '../model/clock.js'
import { checkedData } from '../model/json.js'
import { Refusal } from '../model/refusal.js'
import { createDiagnosis } from './diagnosis.js'
import { createKeeping } from './keeping.js'
import { describe } from './objects/family.js'
import type { LiveObject } from './objects/live-object.js'
import { revise } from './reviser.js'
import type { Terrain } from './terrain/terrain.js'
import type { SharedWorld, SharedWorldOptions } from './types.js'
import { Wiring } from './wiring.js'

export function createSharedWorld(options: SharedWorldOptions): SharedWorld {
  const wiring = new Wiring(options)
  const { scheduler, store, views, editor, hands, surroundings, runs, peerId } = wiring
  let farewell: Refusal | undefined

  /** Moves the clock; false once the peer has left. */
  function reach(now: number): boolean {
    if (!farewell) scheduler.reach(now)
    return !farewell
  }

  function objectOf(now: number, id: string): LiveObject {
    if (!reach(now)) throw farewell
    return editor.objectOf(id)
  }

  function terrainAt(now: number): Terrain {
    if (!reach(now)) throw farewell
    return wiring.terrain!
  }

  // Tests reach the parts through `wiring`.
  const world: SharedWorld & { wiring: Wiring } = {
    wiring,
    keeping: createKeeping(wiring, now => (reach(now) ? undefined : farewell)),
    diagnosis: createDiagnosis(wiring, reach),
    get deadline() {
      return farewell ? Infinity : Math.max(wiring.now, scheduler.deadline(0))
    },
    get lastDeadline() {
      return farewell ? Infinity : Math.max(wiring.now, scheduler.deadline(SLACK_MS))
    },
    get stats() {
      let held = 0
      for (const { objects } of store.stocked)
        for (const object of objects) if (object.hash !== 0 && !object.isDead) held++
      return { held, running: runs.size, topics: wiring.topics.count, ...wiring.stats }
    },
    get signatureChecks() {
      return wiring.proofs.checks
    },
    get riding() {
      return wiring.avatar.seat?.id ?? null
    },
    get terrain() {
      return wiring.terrain
    },
    advance(now) {
      if (reach(now)) scheduler.advance()
    },
    leave(now) {
      if (!reach(now)) return
      const refusal = new Refusal('left', 'This peer has left the world.')
      scheduler.leave(refusal)
      farewell = refusal
    },

    deliver: message => wiring.messenger.deliver(message),
    gossiped(now, _topic, data) {
      if (!reach(now)) return 'ignore'
      const verdict = wiring.multicast.gossiped(data)
      scheduler.hurry()
      return verdict
    },
    usePhysics(now, engine) {
      if (reach(now)) wiring.bodies.use(engine)
    },
    useTerrain(now, Terrain) {
      if (!reach(now)) return
      wiring.terrain ??= new Terrain(wiring)
      scheduler.hurry()
    },
    setEagerness(now, eagerness) {
      if (!reach(now)) return
      surroundings.eagerness = eagerness
      surroundings.tick()
      scheduler.hurry(true)
    },
    revise(now, edition) {
      if (!reach(now)) return
      wiring.overlay.setRules(now, edition.rules)
      revise(wiring, edition)
      scheduler.hurry(true)
    },
    setBehaviours(now, behaviours) {
      if (!reach(now)) return
      wiring.behaviours = behaviours
      wiring.runner.recast()
      scheduler.hurry(true)
    },
    moveAvatar(now, motion) {
      if (!reach(now)) return
      if (store.objects.size === 0) wiring.overlay.move(now, motion)
      else wiring.avatar.move(motion)
    },

    look: now => (reach(now) && store.objects.size > 0 ? views.look() : []),
    find(now, idOrName) {
      const object = reach(now) ? views.resolve(idOrName) : undefined
      return object && views.of(object)
    },
    holdings(now, withHandedOn) {
      const isHeld = (object: LiveObject): boolean =>
        !object.isParked || (!!withHandedOn && wiring.handoff.isInDoubt(object) && !object.hasVanished)
      return (reach(now) ? [...store.objects.values()] : []).filter(isHeld).map(object => ({
        view: views.of(object),
        isRemoved: object.isDead,
        authority: wiring.stewards.authorityOf(object),
        isRunning: runs.has(object),
        epoch: object.state?.epoch ?? 0,
        hash: object.hash,
        lagMs: wiring.tracks.get(object)?.lagMs ?? 0
      }))
    },
    latestPose: (now, id) => wiring.poses.latest(objectOf(now, id)),
    isWatched: (now, position, metres) => reach(now) && wiring.lookout.isWatched(position, metres),
    whenLoaded(now, done) {
      if (!reach(now)) return done()
      wiring.arrival.await(done)
      scheduler.hurry(true)
    },
    follow(now, idOrName, done) {
      if (!reach(now)) throw farewell
      wiring.keeperCalls.track('follow', 'archive', done, done => wiring.subscriptions.add(idOrName, done))
    },
    unfollow(now, idOrName) {
      if (reach(now)) wiring.subscriptions.delete(idOrName)
    },
    followed: now => (reach(now) ? wiring.subscriptions.objects.map(object => views.of(object)) : []),
    describe: (now, id) => describe(objectOf(now, id)),

    spawn(now, options, done) {
      if (!reach(now)) throw farewell
      return editor.spawn(options, done).id
    },
    set: (now, id, changes, done) => editor.set(objectOf(now, id), changes, done),
    remove: (now, id, done) => editor.remove(objectOf(now, id), done),
    stroke: (now, kind, stroke, done) => terrainAt(now).stroke(kind, stroke, done),
    undoStroke: (now, done) => terrainAt(now).undo(done),

    tell(now, id, message, data, done) {
      const object = objectOf(now, id)
      checkKey('A message', message)
      editor.checkRoom()
      if (!object.hasBehaviours) throw new Refusal('bad-option', 'The object has no behaviours to tell anything.')
      wiring.requestQueue.ask(object, { verb: 'tell', message, data: checkedData(data), by: peerId }, done)
    },
    emit(now, id, event, data) {
      const object = objectOf(now, id)
      checkKey('An event', event)
      editor.checkRoom()
      wiring.eventOrder.emit(object, event, checkedData(data), peerId, false)
    },

    grab: (now, id, done) => hands.grab(objectOf(now, id), done),
    pin: (now, id) => hands.pin(objectOf(now, id)),
    move: (now, id, motion) => hands.move(objectOf(now, id), checkedObjectMotion(motion)),
    release: (now, id, motion) =>
      hands.release(objectOf(now, id), motion === undefined ? undefined : checkedObjectMotion(motion))
  }
  return world
}
