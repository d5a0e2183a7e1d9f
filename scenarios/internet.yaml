# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Vorld and its rivals on the internet
description: >-
  Players who stop, start and steer, in a square sized for 15 in a radius. They sit in cities round the world, on home and mobile
  links, and on WebRTC, whose unreliable channel only Vorld uses. Sessions are Weibull with a mean of two minutes, and half end in a crash. The
  server has no limits and never fails, and its bytes are in no peer's figures.
peers: 200
duration: 90
measureFrom: 30
movement: { model: players, speed: 5 }
churn: { stay: 120, sessions: weibull, shape: 0.5, crashes: 0.5 }
network: { latency: cities, access: mixed, transport: webrtc }
seeds: 3
sweep: { protocol: [vorld, von, psense, quon, donnybrook, server] }
labels: { server: one server }
plots:
  - { plot: recall, overview: true }
  - { plot: drift, overview: true }
  - { plot: discovery, overview: true }
  - { plot: links, overview: true }
  - { plot: upWithHeaders, overview: true }
  - { plot: busiestUp, overview: true, y: { label: 'payload of the busiest peer or server (B/s)' } }
  - { plot: recall, against: upWithHeaders }
  - ghosts
  - driftP99
  - islands
  - up
  - joinSeconds
quick: { peers: 30, duration: 16, measureFrom: 8, seeds: 2 }
