vorld: 1
parts:
  lamp:
    parameters: { color: gold }
    behaviours: { type: trigger, radius: 3 }
    on:
      first-in: { tell: bulb, message: turn-on }
      last-out: { tell: bulb, message: turn-off }
    children:
      - { shape: cylinder, position: [0, 1.5, 0], size: [0.15, 3, 0.15], color: gray }
      - { name: bulb, shape: sphere, position: [0, 3.2, 0], size: 0.5, color: $color, behaviours: switch }
