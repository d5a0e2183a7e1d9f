# yaml-language-server: $schema=scene.schema.json
# A village in a valley. The valley's floor and the summit, 24 m up at z = -130, are alike for every seed.
vorld: 1
land: snow
include: [parts/exhibits.yaml]

parts:
  logs: { color: '#b07a52', body: fixed }

  # Its doorway faces +z, and its room hides those inside.
  hut:
    parameters: { roof, title }
    children:
      - { position: [0, 0.02, 0], size: [8, 0.04, 7], color: '#d9b48a' }
      - { part: logs, position: [0, 1.7, -3.5], size: [8.3, 3.4, 0.3], color: '#6e4a30' }
      - { part: logs, position: [-4, 1.7, 0], size: [0.3, 3.4, 6.7] }
      - { part: logs, position: [4, 1.7, 0], size: [0.3, 3.4, 6.7] }
      - { part: logs, position: [-2.65, 1.7, 3.5], size: [3, 3.4, 0.3] }
      - { part: logs, position: [2.65, 1.7, 3.5], size: [3, 3.4, 0.3] }
      - { part: logs, position: [0, 3.05, 3.5], size: [2.3, 0.7, 0.3] }
      - { position: [0, 3.6, 0], size: [7, 0.6, 7.3], color: '#96633f' }
      - { position: [0, 4.2, 0], size: [5.2, 0.6, 7.3], color: '#96633f' }
      - { position: [0, 4.8, 0], size: [3.4, 0.6, 7.3], color: '#96633f' }
      - { position: [0, 5.4, 0], size: [1.6, 0.6, 7.3], color: '#96633f' }
      - { position: [-2.35, 4.55, 0], rotation: [0, 0, 34], size: [5.9, 0.5, 8.4], color: $roof }
      - { position: [2.35, 4.55, 0], rotation: [0, 0, -34], size: [5.9, 0.5, 8.4], color: $roof }
      - { position: [-2.35, 5, 0], rotation: [0, 0, 34], size: [5.7, 0.3, 8.2], color: white }
      - { position: [2.35, 5, 0], rotation: [0, 0, -34], size: [5.7, 0.3, 8.2], color: white }
      - { position: [2.4, 5.8, -1.5], size: [0.8, 2, 0.8], color: '#8d8a99' }
      - { position: [-2.65, 1.8, 3.5], size: [1.3, 1.1, 0.36], color: '#ffd98a', glow: true }
      - { position: [2.65, 1.8, 3.5], size: [1.3, 1.1, 0.36], color: '#ffd98a', glow: true }
      - { position: [0, 3.9, 3.7], size: [3.4, 0.8, 0.1], color: '#fff8e8', text: $title }
      - container: true
        position: [0, 1.6, 0]
        size: [7.7, 3.4, 6.7]
        children:
          - { position: [0, -0.6, -3], size: [2.2, 2, 0.8], color: '#8d8a99' }
          - {
              name: fire,
              shape: cone,
              position: [0, -1.1, -2.55],
              size: 0.9,
              color: '#ff8a3d',
              behaviours: { type: switch, on: true }
            }
          - { part: bench, position: [-2.8, -1.6, -0.5], rotation: -90 }
          - { part: bench, position: [2.8, -1.6, -0.5], rotation: 90 }

  cable:
    parameters: { size }
    children:
      - { position: [-2, 0, 0], size: $size, color: '#39424e' }
      - { position: [2, 0, 0], size: $size, color: '#39424e' }

  pylon:
    children:
      - { size: [4.8, 0.25, 0.3], color: '#5b6880' }
      - { shape: cylinder, position: [0, -5, 0], size: [0.45, 10, 0.45], color: '#5b6880', body: fixed }

  bullwheel:
    children:
      - { shape: cylinder, size: [4.2, 0.25, 4.2], color: '#39424e' }
      - { shape: cone, position: [0, 1, 0], size: [7, 1.6, 7], color: '#e5484d' }
      - { shape: cylinder, position: [0, -2, 0], size: [0.7, 4, 0.7], color: '#5b6880', body: fixed }

  chair:
    parameters: { phase }
    position: [14, 0.75, -18]
    size: [2, 0.14, 0.8]
    props: { seated: true }
    behaviours:
      - { type: seat, capacity: 2, offset: [0, -0.5, 0] }
      - type: path
        speed: 4
        phase: $phase
        points:
          - [0, 0, -7]
          - [0, 7.55, -32]
          - [0, 17.44, -57]
          - [0, 25.31, -82]
          - [0, 24, -99]
          - [0, 24, -105]
          - [-4, 24, -105]
          - [-4, 24, -99]
          - [-4, 25.31, -82]
          - [-4, 17.44, -57]
          - [-4, 7.55, -32]
          - [-4, 0, -7]
          - [-4, 0, 0]
    children:
      - { position: [0, 0.42, 0.42], size: [2, 0.5, 0.08], color: '#5b6880' }
      - { position: [0, 1.45, 0.45], size: [0.08, 2.9, 0.08], color: '#39424e' }
      - { position: [0, 2.9, 0.2], size: [0.14, 0.14, 0.7], color: '#39424e' }

  flag:
    parameters: { color }
    children:
      - { part: post, position: [0, 0.8, 0], size: [0.08, 2.6, 0.08], color: '#39424e' }
      - { position: [0.4, 1.8, 0], size: [0.8, 0.55, 0.04], color: $color }

objects:
  - { part: signpost, position: [-5, 0, -6], rotation: 25, with: { text: 'Welcome! Say "guide" for a tour.' } }
  - {
      part: signpost,
      position: [18, 0, -15],
      rotation: -35,
      with: { text: Click a chair to ride. Push on to get off. }
    }
  - { name: lodge, part: hut, position: [-15, 0, -15], rotation: 35, with: { roof: '#b5523b', title: Lodge } }
  - { name: cabin, part: hut, position: [0, 0, 24], rotation: 180, with: { roof: '#4f9d69', title: Cabin } }
  - { name: refuge, part: hut, position: [-6, 24, -136], rotation: 15, with: { roof: '#2f6f8f', title: Summit } }
  - { name: ring, part: token-ring, position: [-24, 0, 6], rotation: 100 }
  - { name: stack, part: call-stack, position: [24, 0, 6], rotation: -100 }

  - name: snowman
    position: [-8.5, 0, -3]
    rotation: 50
    children:
      - { shape: sphere, position: [0, 0.6, 0], size: 1.5, color: white, body: fixed }
      - name: snowball-maker
        shape: sphere
        position: [0, 1.65, 0]
        color: white
        behaviours:
          { type: spawner, offset: [0, 0.5, 1.6], object: { name: snowball, shape: sphere, size: 0.45, color: white } }
      - { shape: cone, position: [0, 1.65, 0.65], rotation: [90, 0, 0], size: [0.16, 0.5, 0.16], color: '#ff8a3d' }
      - { shape: cylinder, position: [0, 2.3, 0], size: [0.6, 0.5, 0.6], color: '#39424e' }

  - name: lift
    position: [12, 0, 0]
    children:
      - { part: cable, position: [0, 3.65, -21.5], rotation: [0, 0, 0], with: { size: [0.07, 0.07, 7] } }
      - { part: cable, position: [0, 7.43, -37.5], rotation: [16.81, 0, 0], with: { size: [0.07, 0.07, 26.12] } }
      - { part: cable, position: [0, 16.14, -62.5], rotation: [21.57, 0, 0], with: { size: [0.07, 0.07, 26.88] } }
      - { part: cable, position: [0, 25.02, -87.5], rotation: [17.49, 0, 0], with: { size: [0.07, 0.07, 26.21] } }
      - { part: cable, position: [0, 28.31, -108.5], rotation: [-4.41, 0, 0], with: { size: [0.07, 0.07, 17.05] } }
      - { part: cable, position: [0, 27.65, -120], rotation: [0, 0, 0], with: { size: [0.07, 0.07, 6] } }
      - { part: pylon, position: [0, 11.3, -50] }
      - { part: pylon, position: [0, 21.19, -75] }
      - { part: pylon, position: [0, 29.06, -100] }
      - { part: bullwheel, position: [0, 3.65, -18] }
      - { part: bullwheel, position: [0, 27.65, -123] }
  - { name: chair-1, part: chair, color: '#e5484d', with: { phase: 0.0 } }
  - { name: chair-2, part: chair, color: '#ffc53d', with: { phase: 0.125 } }
  - { name: chair-3, part: chair, color: '#3e8ed0', with: { phase: 0.25 } }
  - { name: chair-4, part: chair, color: '#4f9d69', with: { phase: 0.375 } }
  - { name: chair-5, part: chair, color: '#e5484d', with: { phase: 0.5 } }
  - { name: chair-6, part: chair, color: '#ffc53d', with: { phase: 0.625 } }
  - { name: chair-7, part: chair, color: '#3e8ed0', with: { phase: 0.75 } }
  - { name: chair-8, part: chair, color: '#4f9d69', with: { phase: 0.875 } }

  - { part: flag, position: [-13, 21.96, -100], with: { color: '#e5484d' } }
  - { part: flag, position: [5, 16.61, -82], with: { color: '#3e8ed0' } }
  - { part: flag, position: [-13, 8.42, -64], with: { color: '#e5484d' } }
  - { part: flag, position: [5, 2.31, -46], with: { color: '#3e8ed0' } }

  - name: places
    shape: none
    props:
      chairlift: [15, 0, -14]
      lodge: [-11, 0, -9]
      summit: [0, 24, -122]
      token ring: [-17, 0, 5]
      call stack: [18, 0, 5]
      village: [0, 0, 0]

  - name: mission
    shape: none
    props:
      levels:
        - task: Ride through the rings.
          gates: [[0, 0, -14], [-6, 0.18, -36], [5, 0, -28]]
        - { task: Send a frame round the token ring., gates: [[-15, 0, 4]], event: pressed, object: ring/ }
        - { task: Work the call stack., gates: [[15, 0, 4]], event: pressed, object: stack/ }
        - task: Take the lift, and slalom down.
          seconds: 12
          gates: [[0, 24, -116], [-9, 22.31, -100], [1, 16.71, -82], [-9, 8.7, -64], [1, 2.34, -46], [-3, 0, -24]]
