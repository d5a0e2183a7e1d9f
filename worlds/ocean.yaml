# yaml-language-server: $schema=scene.schema.json
# A campus on the open sea. People arrive on the raft at the origin.
vorld: 1
land: ocean
include: [parts/exhibits.yaml]

parts:
  tetrahedron: { shape: cone, rotation: 180, props: { sides: 3 } }

  pier:
    parameters: { color }
    children:
      - { part: tetrahedron, position: [0, 3.53, 0], size: [18.48, 13.06, 18.48], color: $color }
      - { part: tetrahedron, position: [0, 8.49, 0], size: [4.72, 3.34, 4.72], color: '#fff8e8' }
      # A cone stops people as if it were round, so these follow its faces.
      - { position: [0, 1.5, 3], rotation: 0, size: [10.4, 3, 0.4], body: fixed, visible: false }
      - { position: [2.6, 1.5, -1.5], rotation: 120, size: [10.4, 3, 0.4], body: fixed, visible: false }
      - { position: [-2.6, 1.5, -1.5], rotation: 240, size: [10.4, 3, 0.4], body: fixed, visible: false }

  # A tetrahedron made of four. The space between them is a hall, with a way in on each side; one faces +z.
  hall:
    parameters: { color, light, title }
    children:
      - { shape: cylinder, position: [0, -0.5, 0], size: [27, 1, 27], color: '#f6e7c8' }
      - { shape: cylinder, position: [0, -0.55, 0], size: [28, 0.9, 28], color: $color }
      - { part: pier, position: [0, 0, -9.24], with: { color: $color } }
      - { part: pier, position: [8, 0, 4.62], with: { color: $color } }
      - { part: pier, position: [-8, 0, 4.62], with: { color: $color } }
      - { part: tetrahedron, position: [0, 13.33, -4.62], size: [9.24, 6.53, 9.24], color: $light }
      - { part: tetrahedron, position: [4, 13.33, 2.31], size: [9.24, 6.53, 9.24], color: $light }
      - { part: tetrahedron, position: [-4, 13.33, 2.31], size: [9.24, 6.53, 9.24], color: $light }
      - { part: tetrahedron, position: [0, 19.86, 0], size: [9.24, 6.53, 9.24], color: '#fff8e8' }
      - { shape: sphere, position: [0, 13.33, 0], size: 2.6, color: '#ffe08a', glow: true }
      - { position: [0, 8.96, 4.72], size: [8, 1.7, 0.2], color: '#fff8e8', text: $title }

  kite:
    part: tetrahedron
    size: [4, 2.83, 4]
    behaviours: { type: spinner, speed: 12 }

objects:
  - name: raft
    children:
      - { shape: cylinder, position: [0, -0.5, 0], size: [17, 1, 17], color: '#f6e7c8' }
      - { shape: cylinder, position: [0, -0.55, 0], size: [18, 0.9, 18], color: '#c9975b' }
      - { part: tetrahedron, position: [0, 0.01, 0], size: [7, 0.02, 7], color: '#f4a27c' }
      - { part: signpost, position: [-6.6, 0, -3], rotation: 40, with: { text: 'Welcome! Say "guide" for a tour.' } }
      - { part: bench, position: [6.6, 0, 2], rotation: 75 }
      - { part: bench, position: [-6.6, 0, 2], rotation: -75 }

  - {
      part: hall,
      position: [-36, 0, -34],
      rotation: 45,
      scale: 1.35,
      with: { color: '#f08a6c', light: '#ffc09a', title: Token ring }
    }
  - { name: ring, part: token-ring, position: [-36, 0, -34], rotation: 45 }
  - {
      part: hall,
      position: [36, 0, -34],
      rotation: -45,
      scale: 1.35,
      with: { color: '#8f86e0', light: '#c4b8fa', title: Call stack }
    }
  - { name: stack, part: call-stack, position: [36, 0, -34], rotation: -45 }

  - name: forum
    part: hall
    position: [0, 0, -62]
    with: { color: '#f5b942', light: '#ffe08a', title: Forum }
    children:
      - { part: bench, position: [0, 0, -3.2], rotation: 180 }
      - { part: bench, position: [2.8, 0, 1.6], rotation: 60 }
      - { part: bench, position: [-2.8, 0, 1.6], rotation: -60 }

  - name: workshop
    part: hall
    position: [-30, 0, 42]
    rotation: 145
    with: { color: '#3fb39b', light: '#9be3cf', title: Workshop }
    children:
      - name: ball-machine
        shape: cylinder
        position: [0, 0.5, -2.5]
        color: '#f08a6c'
        text: Click for a ball
        behaviours:
          type: spawner
          offset: [0, 2, 1.5]
          object: { name: ball, shape: sphere, size: 0.9, color: '#ff6b6b', bounce: 0.7 }

  - name: ferry
    shape: cylinder
    position: [13, -0.1, 6]
    size: [4.4, 0.4, 4.4]
    color: '#fff8e8'
    behaviours:
      - { type: seat, capacity: 3 }
      - { type: path, speed: 4, pause: 2, points: [[27, 0, 14], [20, 12, 44], [-20, 0, 20]] }
    children:
      - { part: post, position: [0, 2, 1.4], size: [0.12, 4, 0.12] }
      - { part: tetrahedron, position: [0, 2.7, 1.4], size: [3.4, 3.2, 0.3], color: '#ff6b6b' }

  - { part: kite, position: [-12, 15, -38], color: '#fff8e8' }
  - { part: kite, position: [15, 19, -46], color: '#ffc09a' }
  - { part: kite, position: [34, 12, 22], color: '#9be3cf' }

  - name: places
    shape: none
    props:
      token ring: [-31, 0, -29]
      call stack: [31, 0, -29]
      forum: [0, 0, -59]
      workshop: [-28, 0, 39]
      raft: [0, 0, 0]

  - name: mission
    shape: none
    props:
      levels:
        - task: Surf through the rings.
          gates: [[0, 0, -18], [10, 0, -32], [0, 0, -44]]
        - { task: Send a frame round the token ring., gates: [[-24, 0, -22]], event: pressed, object: ring/ }
        - { task: Work the call stack., gates: [[24, 0, -22]], event: pressed, object: stack/ }
        - task: Round the forum against the clock.
          seconds: 16
          gates: [[0, 0, -30], [16, 0, -54], [12, 0, -84], [-16, 0, -82], [-17, 0, -54], [0, 0, -24]]
