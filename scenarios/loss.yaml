# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Lost packets
description: A lost frame stalls its link on TCP. On WebRTC's unreliable channel a lost pose is gone, and the next replaces it.
peers: 300
duration: 40
measureFrom: 20
seeds: 5
sweep: { network.transport: [tcp, webrtc], network.loss: [0, 0.01, 0.05, 0.1, 0.2, 0.3] }
plots: [recall, drift, driftP99, updateAge, up]
quick:
  peers: 40
  duration: 14
  measureFrom: 9
  seeds: 2
  sweep: { network.transport: [tcp, webrtc], network.loss: [0, 0.1, 0.2] }
