# yaml-language-server: $schema=scene.schema.json
# A little park that shows each everyday behaviour. People arrive at the origin, which stays clear.
vorld: 1

parts:
  tree:
    parameters: { leaves: '#4f9d69' }
    children:
      - { shape: cylinder, position: [0, 0.9, 0], size: [0.5, 1.8, 0.5], color: '#7a5539', body: fixed }
      - { shape: cone, position: [0, 3, 0], size: [3, 2.8, 3], color: $leaves }
      - { shape: cone, position: [0, 4.4, 0], size: [2.1, 2.2, 2.1], color: $leaves }

  lamp:
    children:
      - { shape: cylinder, position: [0, 1.5, 0], size: [0.14, 3, 0.14], color: '#39424e' }
      - { name: bulb, shape: sphere, position: [0, 3.2, 0], size: 0.55, color: '#ffd98a', behaviours: switch }

  signpost:
    parameters: { text }
    children:
      - { shape: cylinder, position: [0, 0.7, 0], size: [0.12, 1.4, 0.12], color: '#7a5539' }
      - { position: [0, 1.85, 0], size: [2.6, 0.9, 0.14], color: '#fff8e8', text: $text }

  wall: { color: '#f0dfc0', body: fixed }
  crate: { size: 0.8, color: '#c9975b', body: dynamic, mass: 4 }
  ball: { shape: sphere, size: 0.6, body: dynamic, bounce: 0.6 }

  chime:
    parameters: { pitch: 440 }
    size: [0.4, 1.2, 0.15]
    behaviours:
      - button
      - { type: sound, pitch: $pitch, seconds: 0.8, wave: triangle }

  pad:
    parameters: { to }
    shape: cylinder
    size: [2, 0.1, 2]
    color: '#a78bfa'
    glow: true
    behaviours:
      - { type: trigger, radius: 1 }
      - { type: teleporter, to: $to }
    on:
      entered: { message: teleport }

objects:
  - { name: plaza, shape: cylinder, position: [0, 0.01, 0], size: [12, 0.02, 12], color: '#d9d2c3' }
  - { name: welcome, part: signpost, position: [-5.5, 0, -4], rotation: 30, with: { text: 'Click, grab and throw!' } }

  # The room hides its inside. Its walls stand beside it in one group, so that they show from both sides.
  - name: house
    position: [0, 0, -15]
    children:
      - { position: [0, 0.02, 0], size: [8, 0.04, 6], color: '#b08968' }
      - { part: wall, position: [0, 1.6, -3], size: [8.3, 3.2, 0.3], color: '#c9a27a' }
      - { part: wall, position: [-4, 1.6, 0], size: [0.3, 3.2, 5.7] }
      - { part: wall, position: [4, 1.6, 0], size: [0.3, 3.2, 5.7] }
      - { part: wall, position: [-2.575, 1.6, 3], size: [3.15, 3.2, 0.3] }
      - { part: wall, position: [2.575, 1.6, 3], size: [3.15, 3.2, 0.3] }
      - { part: wall, position: [0, 2.9, 3], size: [2, 0.6, 0.3] }
      - { position: [0, 4, 1.75], rotation: [25, 0, 0], size: [9.2, 0.2, 3.95], color: '#b5523b' }
      - { position: [0, 4, -1.75], rotation: [-25, 0, 0], size: [9.2, 0.2, 3.95], color: '#b5523b' }
      - { position: [0, 3.15, 0], size: [7.7, 0.1, 5.7], color: '#fff8e8' }
      - { part: wall, position: [0, 3.4, 0], size: [8.3, 0.4, 4.6] }
      - { part: wall, position: [0, 3.8, 0], size: [8.3, 0.4, 3] }
      - { part: wall, position: [0, 4.2, 0], size: [8.3, 0.4, 1.4] }
      - name: door
        position: [0, 1.3, 3]
        size: [2, 2.6, 0.15]
        color: '#2f6f8f'
        body: fixed
        behaviours: { type: interpolator, slide: [-1.9, 0, 0], seconds: 1 }
      - name: button
        shape: sphere
        position: [1.9, 1.4, 3.3]
        size: 0.5
        color: '#e5484d'
        text: Press
        behaviours: [button, { type: sound, pitch: 660, seconds: 0.15 }]
        on:
          pressed: { tell: door, message: toggle }
      - name: room
        container: true
        position: [0, 1.5, 0]
        size: [7.7, 3.4, 5.7]
        children:
          - name: inner-button
            shape: sphere
            position: [1.7, -0.1, 2.65]
            size: 0.4
            color: '#e5484d'
            text: Door
            behaviours: button
            on:
              pressed: { tell: door, message: toggle }
          - { position: [0, 0.6, -2.75], size: [3.4, 0.9, 0.1], color: '#2f6f8f', text: 'Nobody outside can see you.' }
          - { name: table, position: [-2.4, -1.1, -1.5], size: [1.8, 0.8, 1.2], color: '#7a5539', body: fixed }
          - { name: treasure, part: crate, position: [-2.4, -0.5, -1.5], size: 0.4, color: gold }
          - name: sofa
            position: [2.3, -1.3, -2]
            size: [2.2, 0.4, 1]
            color: '#8f3f65'
            behaviours: { type: seat, capacity: 2 }
            children:
              - { position: [0, 0.35, -0.6], size: [2.2, 1.1, 0.25], color: '#7a3455' }

  # The porch lights its lamps for whoever comes, and counts them.
  - name: porch
    shape: none
    position: [0, 0, -10]
    behaviours: { type: trigger, radius: 3 }
    on:
      entered: { tell: visitors, message: add }
      first-in:
        - { tell: left-lamp/bulb, message: turn-on }
        - { tell: right-lamp/bulb, message: turn-on }
      last-out:
        - { tell: left-lamp/bulb, message: turn-off }
        - { tell: right-lamp/bulb, message: turn-off }
    children:
      - { name: left-lamp, part: lamp, position: [-3.4, 0, 0] }
      - { name: right-lamp, part: lamp, position: [3.4, 0, 0] }
      - name: visitors
        position: [-2.5, 1.9, -1.8]
        size: [2, 0.7, 0.08]
        color: '#39424e'
        behaviours: [counter, { type: sign, text: 'No visitors yet', format: 'Visitors: {}' }]
        on:
          changed: { message: show }

  - name: stack
    position: [10, 0, -5]
    rotation: -50
    children:
      - { part: crate, position: [-0.85, 0.4, 0] }
      - { part: crate, position: [0, 0.4, 0], color: '#b5834a' }
      - { part: crate, position: [0.85, 0.4, 0] }
      - { part: crate, position: [-0.425, 1.2, 0], color: '#b5834a' }
      - { part: crate, position: [0.425, 1.2, 0] }
      - { name: top-crate, part: crate, position: [0, 2, 0], color: '#e0b075' }
  - { name: crate, part: crate, position: [6, 0.4, -7], rotation: 20 }
  - { name: red-ball, part: ball, position: [5.5, 0.3, -2.5], color: '#e5484d' }
  - { name: blue-ball, part: ball, position: [6.5, 0.3, -1.2], color: '#3e8ed0' }

  - name: fountain
    shape: cylinder
    position: [11, 0.5, 2]
    size: [1.2, 1, 1.2]
    color: '#2ab7a9'
    text: Click for a ball
    body: fixed
    behaviours:
      type: spawner
      max: 8
      offset: [-1.2, 2, 0]
      object: { name: marble, shape: sphere, size: 0.5, color: '#ffc53d', bounce: 0.7 }

  - name: carousel
    position: [-13, 0, -3]
    behaviours: { type: spinner, speed: 25 }
    children:
      - { shape: cylinder, position: [0, 0.1, 0], size: [7, 0.2, 7], color: '#f6ecd6' }
      - { shape: cylinder, position: [0, 2, 0], size: [0.4, 4, 0.4], color: '#ffc53d' }
      - { shape: cone, position: [0, 4.7, 0], size: [7.6, 1.6, 7.6], color: '#e5484d' }
      - { name: blue-seat, position: [2.5, 0.45, 0], size: [1, 0.5, 1], color: '#3e8ed0', behaviours: seat }
      - { name: green-seat, position: [-2.5, 0.45, 0], size: [1, 0.5, 1], color: '#4f9d69', behaviours: seat }
      - { name: pink-seat, position: [0, 0.45, 2.5], size: [1, 0.5, 1], color: '#e879a6', behaviours: seat }
      - { name: teal-seat, position: [0, 0.45, -2.5], size: [1, 0.5, 1], color: '#2ab7a9', behaviours: seat }

  - name: carpet
    position: [-7, 0.2, 8]
    size: [3, 0.15, 2]
    color: '#8f3f65'
    behaviours:
      - { type: seat, capacity: 3 }
      - { type: path, speed: 4, mode: back-and-forth, pause: 3, points: [[14, 7, 8]] }
  - { part: signpost, position: [-9.5, 0, 7], rotation: 130, with: { text: 'Click the carpet to ride' } }

  - name: chimes
    position: [7, 0, 8]
    rotation: 40
    children:
      - { position: [0, 2.1, 0], size: [3.4, 0.15, 0.2], color: '#7a5539' }
      - { shape: cylinder, position: [-1.6, 1.05, 0], size: [0.14, 2.1, 0.14], color: '#7a5539' }
      - { shape: cylinder, position: [1.6, 1.05, 0], size: [0.14, 2.1, 0.14], color: '#7a5539' }
      - { part: chime, position: [-1.1, 1.4, 0], color: '#e5484d', with: { pitch: 523 } }
      - { part: chime, position: [-0.55, 1.4, 0], color: '#ffc53d', with: { pitch: 587 } }
      - { part: chime, position: [0, 1.4, 0], color: '#4f9d69', with: { pitch: 659 } }
      - { part: chime, position: [0.55, 1.4, 0], color: '#3e8ed0', with: { pitch: 784 } }
      - { part: chime, position: [1.1, 1.4, 0], color: '#a78bfa', with: { pitch: 880 } }

  - name: lighthouse
    position: [24, 0, -30]
    children:
      - { shape: cylinder, position: [0, 2, 0], size: [3, 4, 3], color: '#f6ecd6', body: fixed }
      - { shape: cylinder, position: [0, 5.5, 0], size: [2.6, 3, 2.6], color: '#e5484d' }
      - { shape: cylinder, position: [0, 8.5, 0], size: [2.2, 3, 2.2], color: '#f6ecd6' }
      - { shape: cone, position: [0, 12.1, 0], size: [2.8, 1.2, 2.8], color: '#39424e' }
      - name: beacon
        shape: sphere
        position: [0, 10.8, 0]
        size: 1.6
        color: '#ffd98a'
        behaviours: [switch, { type: timer, seconds: 4 }]
        on:
          fired: { message: toggle }
  - { name: pad-out, part: pad, position: [-8, 0.05, -10], with: { to: [20, 0, -24] } }
  - { name: pad-home, part: pad, position: [25, 0.05, -24], with: { to: [0, 0, 0] } }
  - { part: signpost, position: [-10.3, 0, -11], rotation: 30, with: { text: 'To the lighthouse' } }

  - { part: tree, position: [-8, 0, -18] }
  - { part: tree, position: [8, 0, -17], scale: 1.3, with: { leaves: '#3d8361' } }
  - { part: tree, position: [15, 0, -11], scale: 0.9 }
  - { part: tree, position: [-18, 0, -12], scale: 1.2, with: { leaves: '#3d8361' } }
  - { part: tree, position: [-17, 0, 8], with: { leaves: '#d9913d' } }
  - { part: tree, position: [17, 0, 8], scale: 1.1 }
