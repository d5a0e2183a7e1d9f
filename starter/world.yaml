# yaml-language-server: $schema=node_modules/vorld/worlds/scene.schema.json
vorld: 1

parts:
  wall: { size: [8, 2, 1], color: slategray, body: fixed }
  gem: { shape: cone, size: 0.8, color: gold, glow: true, behaviours: gem }

objects:
  - { name: north-wall, part: wall, position: [0, 1, -7] }
  - { name: east-wall, part: wall, position: [8, 1, 1], rotation: 90 }
  - { name: west-wall, part: wall, position: [-8, 1, 1], rotation: 90 }

  - { name: first-gem, part: gem, position: [-6, 0.6, -3] }
  - { name: second-gem, part: gem, position: [6.5, 0.6, 3] }

  - name: ghost
    shape: sphere
    size: 1.4
    position: [0, 1, -20]
    color: white
    opacity: 0.8
    behaviours: { type: ghost, speed: 3 }
