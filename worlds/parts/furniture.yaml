# yaml-language-server: $schema=../scene.schema.json
vorld: 1

parts:
  post: { shape: cylinder, color: '#7a5539' }

  signpost:
    parameters: { text }
    children:
      - { part: post, position: [0, 0.7, 0], size: [0.14, 1.4, 0.14] }
      - { position: [0, 1.95, 0], size: [3, 1.1, 0.14], color: '#fff8e8', text: $text }

  bench:
    children:
      - name: seat
        position: [0, 0.45, 0]
        size: [2.2, 0.14, 0.7]
        color: '#c9975b'
        props: { seated: true }
        behaviours: { type: seat, capacity: 2, offset: [0, -0.5, 0] }
      - { position: [-0.85, 0.19, 0], size: [0.16, 0.38, 0.6], color: '#7a5539' }
      - { position: [0.85, 0.19, 0], size: [0.16, 0.38, 0.6], color: '#7a5539' }

  push-button:
    parameters: { pitch: 660 }
    shape: sphere
    size: 0.5
    behaviours: [button, { type: sound, pitch: $pitch, seconds: 0.12 }]
