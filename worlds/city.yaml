# yaml-language-server: $schema=scene.schema.json
# A town square. Streets cross every 56 m, at x and z = 28, 84 and so on; the five middle blocks have no houses.
vorld: 1
land: city
include: [parts/exhibits.yaml]

parts:
  pavilion:
    parameters: { color, title }
    children:
      - { shape: cylinder, position: [0, -0.04, 0], size: [22, 0.1, 22], color: '#efe4d0' }
      - { shape: cone, position: [0, 9.6, 0], size: [23, 4, 23], color: $color }
      - { shape: cylinder, position: [0, 7.3, 0], size: [20, 0.6, 20], color: '#fff8e8' }
      - { position: [0, 6.3, 9.6], size: [7, 1.4, 0.2], color: '#fff8e8', text: $title }
      - { part: column, position: [4.5, 3.5, 7.79] }
      - { part: column, position: [9, 3.5, 0] }
      - { part: column, position: [4.5, 3.5, -7.79] }
      - { part: column, position: [-4.5, 3.5, -7.79] }
      - { part: column, position: [-9, 3.5, 0] }
      - { part: column, position: [-4.5, 3.5, 7.79] }

  column: { shape: cylinder, size: [0.8, 7, 0.8], color: '#fff8e8', body: fixed }

  stall:
    parameters: { color }
    children:
      - { position: [0, 0.5, 0], size: [3.2, 1, 1.2], color: '#c9975b', body: fixed }
      - { part: post, position: [-1.5, 1.5, -0.5], size: [0.1, 3, 0.1] }
      - { part: post, position: [1.5, 1.5, -0.5], size: [0.1, 3, 0.1] }
      - { position: [0, 2.85, 0.2], rotation: [16, 0, 0], size: [3.6, 0.1, 2.2], color: $color }
      - { shape: sphere, position: [-0.8, 1.2, 0], size: 0.5, color: '#ff8a3d' }
      - { shape: sphere, position: [0.1, 1.2, 0.1], size: 0.5, color: '#8ccf5a' }

  tree:
    children:
      - { part: post, position: [0, 1.4, 0], size: [0.45, 2.8, 0.45], body: fixed }
      - { shape: sphere, position: [0, 4, 0], size: 3.8, color: '#f7a8a0' }
      - { shape: sphere, position: [1.3, 3.3, 0.5], size: 2.3, color: '#fbc0a6' }

objects:
  - name: square
    children:
      - { position: [0, -0.045, 0], size: [40, 0.1, 7], color: '#efe4d0' }
      - { position: [0, -0.045, 0], size: [7, 0.1, 40], color: '#efe4d0' }
      - { shape: cylinder, position: [0, -0.035, 0], size: [22, 0.1, 22], color: '#efe4d0' }
      - { shape: cylinder, position: [0, -0.025, 0], size: [7, 0.1, 7], color: '#e9b79a' }
      - { part: signpost, position: [-6, 0, -7], rotation: 30, with: { text: 'Welcome! Say "guide" for a tour.' } }
      - { part: stall, position: [9, 0, -9], rotation: -40, with: { color: '#e5484d' } }
      - { part: stall, position: [12.5, 0, -5.5], rotation: -55, with: { color: '#3e8ed0' } }
      - { part: bench, position: [7, 0, 7], rotation: 45 }
      - { part: bench, position: [-7, 0, 7], rotation: -45 }
      - { part: tree, position: [-14, 0, -13] }
      - { part: tree, position: [-14, 0, 14], rotation: 120 }
      - { part: tree, position: [14, 0, 14], rotation: 240 }

  - name: town-hall
    position: [0, 0, -50]
    children:
      - { position: [0, 4.5, 0], size: [32, 9, 12], color: '#f6e2b8', body: fixed }
      - { position: [0, 9.3, 0], size: [33, 0.6, 13], color: '#fff8e8' }
      - { position: [0, 10.2, 0], size: [31, 1.2, 10], color: '#c8654f' }
      - { position: [0, 9, 3.5], size: [7, 18, 7], color: '#f2b79a', body: fixed }
      - { shape: cone, position: [0, 21, 3.5], size: [10.4, 6, 10.4], color: '#3fb39b' }
      - { shape: cylinder, position: [0, 14.5, 7], rotation: [90, 0, 0], size: [4.4, 0.3, 4.4], color: '#fff8e8' }
      - position: [0, 14.5, 7.2]
        behaviours: { type: spinner, speed: -6, axis: [0, 0, 1] }
        children: [{ position: [0, 0.8, 0], size: [0.25, 2, 0.1], color: '#39424e' }]
      - { position: [0, 2.2, 7], size: [3, 4.4, 0.2], color: '#39527a' }
      - { position: [0, 6, 7], size: [5.6, 1.3, 0.2], color: '#fff8e8', text: Town hall }
      - { position: [-13.5, 4.6, 6], size: [1.8, 5, 0.2], color: '#5d7aa3' }
      - { position: [-10, 4.6, 6], size: [1.8, 5, 0.2], color: '#5d7aa3' }
      - { position: [-6.5, 4.6, 6], size: [1.8, 5, 0.2], color: '#5d7aa3' }
      - { position: [6.5, 4.6, 6], size: [1.8, 5, 0.2], color: '#5d7aa3' }
      - { position: [10, 4.6, 6], size: [1.8, 5, 0.2], color: '#5d7aa3' }
      - { position: [13.5, 4.6, 6], size: [1.8, 5, 0.2], color: '#5d7aa3' }

  - { part: pavilion, position: [-52, 0, 0], rotation: 90, with: { color: '#f08a6c', title: Token ring } }
  - { name: ring, part: token-ring, position: [-52, 0, 0], rotation: 90 }
  - { part: pavilion, position: [52, 0, 0], rotation: -90, with: { color: '#8f86e0', title: Call stack } }
  - { name: stack, part: call-stack, position: [52, 0, 0], rotation: -90 }
  - { part: signpost, position: [0, 0, 38], rotation: 180, with: { text: This green is free. Build on it! } }

  - name: tram
    position: [-40, 0.45, -26]
    size: [7, 0.4, 2.4]
    color: '#e5484d'
    behaviours:
      - { type: seat, capacity: 5, spacing: [1.2, 0, 0] }
      - { type: path, speed: 6, mode: back-and-forth, pause: 3, points: [[40, 0, 0], [80, 0, 0]] }
    children:
      - { position: [0, 3.1, 0], size: [7.2, 0.25, 2.6], color: '#fff8e8' }
      - { position: [-3.4, 0.7, 0], size: [0.2, 1, 2.4], color: '#e5484d' }
      - { position: [3.4, 0.7, 0], size: [0.2, 1, 2.4], color: '#e5484d' }
      - { position: [-3.4, 2.1, 0], size: [0.1, 1.8, 2.3], color: '#bfe3f5', opacity: 0.5 }
      - { position: [3.4, 2.1, 0], size: [0.1, 1.8, 2.3], color: '#bfe3f5', opacity: 0.5 }

  - name: places
    shape: none
    props:
      token ring: [-45, 0, 0]
      call stack: [46, 0, 0]
      town hall: [0, 0, -38]
      green: [0, 0, 50]
      square: [0, 0, 0]

  - name: mission
    shape: none
    props:
      levels:
        - task: Cycle through the rings.
          gates: [[0, 0, -16], [-14, 0, -28], [-28, 0, -14]]
        - { task: Send a frame round the token ring., gates: [[-38, 0, 0]], event: pressed, object: ring/ }
        - { task: Work the call stack., gates: [[38, 0, 0]], event: pressed, object: stack/ }
        - task: Once round the square, against the clock.
          seconds: 18
          gates: [[28, 0, 0], [26, 0, -26], [-26, 0, -26], [-26, 0, 26], [26, 0, 26], [28, 0, 4]]
