vorld: 1
objects:
  - name: light
    shape: sphere
    position: [0, 2, -5]
    behaviours:
      - { type: palette, colors: [red, orange, green] }
      - { type: timer, seconds: 2 }
    on:
      fired: { message: next }
