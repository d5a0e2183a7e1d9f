// DIS and X3D in a real page.
import { createSocket } from 'node:dgram'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { writePdu } from '../src/gateways/dis/pdu/encode.js'
import { ORIGIN, stateAt } from '../src/testing/pdus.js'
import { newVisitor, openWorld, patchOf, settledPatchOf } from './pages.js'
import { Running, scratchFolder, VORLD } from './processes.js'

const painted = (colour: string, geometry: string): string =>
  `<Shape><Appearance><Material diffuseColor="${colour}"/></Appearance>${geometry}</Shape>`

test(
  'an X3D shape follows an entity through a gateway, and a dropped file answers a click',
  { tags: 'long' },
  async () => {
    const scene = join(scratchFolder(), 'scene.x3d')
    writeFileSync(
      scene,
      `<X3D><Scene><Viewpoint position="0 2 12"/><PointLight location="0 9 0" intensity="0.1"/>
      <EspduTransform networkMode="networkReader" siteID="7" applicationID="8" entityID="9" translation="-6 3 0">
        ${painted('1 0 0', '<Sphere/>')}
      </EspduTransform></Scene></X3D>`
    )
    const socket = createSocket('udp4').bind(0, '127.0.0.1')
    onTestFinished(() => void socket.close())
    await once(socket, 'listening')
    const gateway = new Running([
      VORLD,
      'dis',
      '--world',
      scene,
      '--origin',
      ORIGIN.join(),
      '--listen',
      '0',
      '--send',
      String(socket.address().port),
      '--timeout',
      '600'
    ])
    const [port, link] = [
      (await gateway.printed(/listening on [\d.]+:\d+/)).split(':')[1],
      await gateway.printed(/http\S+/)
    ]
    const page = await openWorld(await newVisitor(), link)
    expect((await settledPatchOf(page, 'red')).x).toBeLessThan(200)

    // A ship, whose own hull would hide the sphere.
    socket.send(
      writePdu(stateAt([6, 3, 0], undefined, { entityType: [1, 3, 0, 0, 0, 0, 0] })),
      Number(port),
      '127.0.0.1'
    )
    await expect.poll(async () => (await patchOf(page, 'red')).x).toBeGreaterThan(280)

    const dropped = `<X3D><Scene>\n<Fog/><Group><TouchSensor DEF="K"/>${painted('1 0 1', '<Extrusion DEF="E" spine="0 0 0 0 1 0" crossSection="4 0 4 -1 2 -1 2 0 4 0"/>')}</Group>
    <TimeSensor DEF="T"/><CoordinateInterpolator DEF="I" key="0 1" keyValue="0 0 0 0 1 0  0 0 0 0 4 0"/>
    <ROUTE fromNode="K" fromField="touchTime" toNode="T" toField="startTime"/>
    <ROUTE fromNode="T" fromField="fraction_changed" toNode="I" toField="set_fraction"/>
    <ROUTE fromNode="I" fromField="value_changed" toNode="E" toField="set_spine"/></Scene></X3D>`
    await page.setInputFiles('#import-file', {
      name: 'pillar.x3d',
      mimeType: 'model/x3d+xml',
      buffer: Buffer.from(dropped)
    })
    await expect.poll(() => page.textContent('#log')).toContain('pillar.x3d:2:1: warning: "Fog" is not supported')
    await expect.poll(() => page.isVisible('#build')).toBe(true)
    await page.keyboard.press('Escape')
    await expect.poll(() => page.isVisible('#build')).toBe(false)
    const low = await settledPatchOf(page, 'magenta')
    await page.mouse.click(low.x, low.y)
    await expect.poll(async () => (await patchOf(page, 'magenta')).pixels).toBeGreaterThan(2.5 * low.pixels)
  }
)
