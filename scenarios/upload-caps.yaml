# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: A crowd on thin uplinks
description: >-
  The square is sized for 50 players in a radius, and every peer's uplink carries so many bytes of payload. No protocol is told of
  the cap. The server has none.
peers: 100
duration: 50
measureFrom: 30
world: { neighbours: 50 }
movement: { model: players, speed: 5 }
seeds: 3
sweep:
  protocol: [vorld, von, psense, quon, donnybrook, server]
  network.uploadCap: [2000, 4000, 8000, 64000]
labels: { server: one server, network.uploadCap: upload cap (B/s) }
plots: [recall, drift, driftP99, updateAge, up]
quick:
  peers: 25
  duration: 14
  measureFrom: 9
  seeds: 2
  sweep: { protocol: [vorld, von, server], network.uploadCap: [1000, 4000, 64000] }
