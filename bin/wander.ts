import type { Motion, Vector3, World } from '../src/api.js'

/** Radians a second. */
const MAX_TURN = 1.2
/** A goal is given up after this long, so that one inside the turning circle is not orbited for ever. */
const GOAL_SECONDS = 8

/** A ride in curves from one random goal to the next, well within sight of `home`. Each call advances it. */
export function wander(
  home: Vector3,
  world: Pick<World, 'aoi' | 'maxSpeed'>,
  random: () => number
): (seconds: number) => Motion {
  const range = Math.min(world.aoi * 0.4, 40)
  // Slow enough to turn round within the range.
  const speed = Math.min(world.maxSpeed * 0.5, range * 0.2) * (0.6 + 0.4 * random())
  const somewhere = (): [x: number, z: number] => {
    const [angle, distance] = [2 * Math.PI * random(), range * Math.sqrt(random())]
    return [home[0] + distance * Math.cos(angle), home[2] + distance * Math.sin(angle)]
  }
  let [x, z] = somewhere()
  let heading = 2 * Math.PI * random()
  let goal = somewhere()
  let goalSeconds = 0

  return seconds => {
    goalSeconds += seconds
    if (goalSeconds > GOAL_SECONDS || Math.hypot(goal[0] - x, goal[1] - z) < speed) {
      goal = somewhere()
      goalSeconds = 0
    }
    // Heading 0 faces -z, as in three.js.
    const offCourse = Math.atan2(x - goal[0], z - goal[1]) - heading
    const turn = MAX_TURN * Math.tanh(Math.atan2(Math.sin(offCourse), Math.cos(offCourse)))
    const midway = heading + (turn * seconds) / 2
    x -= speed * Math.sin(midway) * seconds
    z -= speed * Math.cos(midway) * seconds
    heading += turn * seconds
    const [vx, vz] = [-speed * Math.sin(heading), -speed * Math.cos(heading)]
    return {
      position: [x, home[1], z],
      velocity: [vx, 0, vz],
      acceleration: [turn * vz, 0, -turn * vx],
      orientation: [0, Math.sin(heading / 2), 0, Math.cos(heading / 2)],
      angularVelocity: [0, turn, 0]
    }
  }
}
