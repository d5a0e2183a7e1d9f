# Try it with `npx vorld peer --world examples/garden.yaml`.
vorld: 1
include: parts/lamp.yaml

objects:
  - name: mat
    position: [0, 0.01, -6]
    size: [3, 0.02, 3]
    color: tan
    behaviours: { type: trigger, radius: 2.5 }
    on:
      first-in: { tell: gate, message: open }
      last-out: { tell: gate, message: close }

  - name: gate
    position: [0, 0.75, -6]
    size: [2, 1.5, 0.1]
    color: seagreen
    body: fixed
    behaviours: { type: interpolator, turn: 90, hinge: [-1, 0, 0] }

  - { position: [-3, 0.75, -6], size: [4, 1.5, 0.5], color: darkgreen, body: fixed }
  - { position: [3, 0.75, -6], size: [4, 1.5, 0.5], color: darkgreen, body: fixed }
  - { part: lamp, position: [-2, 0, -9] }
  - { part: lamp, position: [2, 0, -9], with: { color: skyblue } }
  - { name: ball, shape: sphere, position: [0, 3, -10], size: 0.6, color: tomato, body: dynamic }
