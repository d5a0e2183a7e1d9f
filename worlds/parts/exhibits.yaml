# yaml-language-server: $schema=../scene.schema.json
# Two exhibits that visitors work together. Each takes a floor 12 m wide, and faces +z.
vorld: 1
include: [furniture.yaml]

parts:
  station:
    parameters: { format, idle, low, high }
    children:
      - name: status
        position: [0, 0.55, 0]
        size: [1.3, 1.1, 0.8]
        color: '#39527a'
        behaviours: { type: sign, text: $idle, format: $format }
      - name: send
        part: push-button
        position: [-0.35, 0.75, 0.45]
        color: '#4db2ff'
        on: { pressed: { tell: token, message: send, data: $low } }
      - name: send-urgently
        part: push-button
        position: [0.35, 0.75, 0.45]
        color: '#ff5d5d'
        with: { pitch: 880 }
        on: { pressed: { tell: token, message: send, data: $high } }

  token-ring:
    children:
      - { shape: cylinder, position: [0, 0.02, 0], size: [7.2, 0.04, 7.2], color: '#39527a' }
      - { shape: cylinder, position: [0, 0.025, 0], size: [6.4, 0.05, 6.4], color: '#fff3dc' }
      - position: [0, 3.7, -5]
        size: [6, 1.8, 0.15]
        color: '#39527a'
        text: 'A token ring. Blue sends a frame. Red sends an urgent one: it reserves the next token, and jumps the queue.'
      - name: token
        shape: sphere
        position: [0, 1.5, 0]
        size: 0.6
        glow: true
        behaviours: { type: token-ring, stations: 5, radius: 3.4 }
        on:
          station-1: { tell: station-1/status, message: show }
          station-2: { tell: station-2/status, message: show }
          station-3: { tell: station-3/status, message: show }
          station-4: { tell: station-4/status, message: show }
          station-5: { tell: station-5/status, message: show }
      - {
          name: station-1,
          part: station,
          position: [0, 0, -4.6],
          rotation: 0,
          with: { format: '1: {}', idle: '1: idle', low: [1, 0], high: [1, 4] }
        }
      - {
          name: station-2,
          part: station,
          position: [4.37, 0, -1.42],
          rotation: -72,
          with: { format: '2: {}', idle: '2: idle', low: [2, 0], high: [2, 4] }
        }
      - {
          name: station-3,
          part: station,
          position: [2.7, 0, 3.72],
          rotation: -144,
          with: { format: '3: {}', idle: '3: idle', low: [3, 0], high: [3, 4] }
        }
      - {
          name: station-4,
          part: station,
          position: [-2.7, 0, 3.72],
          rotation: -216,
          with: { format: '4: {}', idle: '4: idle', low: [4, 0], high: [4, 4] }
        }
      - {
          name: station-5,
          part: station,
          position: [-4.37, 0, -1.42],
          rotation: -288,
          with: { format: '5: {}', idle: '5: idle', low: [5, 0], high: [5, 4] }
        }

  frame:
    parameters: { slide }
    # It waits under the floor.
    position: [0, -1, -2]
    size: [4.4, 0.7, 0.3]
    behaviours: [sign, { type: interpolator, slide: $slide, seconds: 0.5 }]

  call-stack:
    children:
      - { part: post, position: [-2.4, 2.6, -2], size: [0.2, 5.2, 0.2], color: '#39527a' }
      - { part: post, position: [2.4, 2.6, -2], size: [0.2, 5.2, 0.2], color: '#39527a' }
      - name: machine
        position: [0, 5.7, -2]
        size: [5, 1.1, 0.3]
        color: '#39527a'
        text: A call stack. Call, then step.
        behaviours: call-stack
        on:
          pushed-1: { tell: frame-1, message: open }
          popped-1: { tell: frame-1, message: close }
          frame-1: { tell: frame-1, message: show }
          pushed-2: { tell: frame-2, message: open }
          popped-2: { tell: frame-2, message: close }
          frame-2: { tell: frame-2, message: show }
          pushed-3: { tell: frame-3, message: open }
          popped-3: { tell: frame-3, message: close }
          frame-3: { tell: frame-3, message: show }
          pushed-4: { tell: frame-4, message: open }
          popped-4: { tell: frame-4, message: close }
          frame-4: { tell: frame-4, message: show }
          pushed-5: { tell: frame-5, message: open }
          popped-5: { tell: frame-5, message: close }
          frame-5: { tell: frame-5, message: show }
          pushed-6: { tell: frame-6, message: open }
          popped-6: { tell: frame-6, message: close }
          frame-6: { tell: frame-6, message: show }
      - { name: frame-1, part: frame, color: '#ffd24a', with: { slide: [0, 1.45, 0] } }
      - { name: frame-2, part: frame, color: '#ffb35c', with: { slide: [0, 2.23, 0] } }
      - { name: frame-3, part: frame, color: '#ff8f70', with: { slide: [0, 3.01, 0] } }
      - { name: frame-4, part: frame, color: '#e879a6', with: { slide: [0, 3.79, 0] } }
      - { name: frame-5, part: frame, color: '#a78bfa', with: { slide: [0, 4.57, 0] } }
      - { name: frame-6, part: frame, color: '#6fb7f0', with: { slide: [0, 5.35, 0] } }
      - { position: [0, 0.3, 2], size: [4.4, 0.6, 0.8], color: '#39527a' }
      - name: call-3
        part: push-button
        position: [-1.5, 0.75, 2]
        color: '#4db2ff'
        text: Call fib(3)
        on: { pressed: { tell: machine, message: call, data: 3 } }
      - name: step
        part: push-button
        position: [0, 0.75, 2]
        color: '#5fd38a'
        text: Step
        with: { pitch: 523 }
        on: { pressed: { tell: machine, message: step } }
      - name: call-6
        part: push-button
        position: [1.5, 0.75, 2]
        color: '#4db2ff'
        text: Call fib(6)
        on: { pressed: { tell: machine, message: call, data: 6 } }
