# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Dead reckoning, bytes against error
description: >-
  Each line follows one protocol as its threshold widens. Vorld's and the server's thresholds grow with distance, and
  looseness scales them; the others have one threshold, in metres.
peers: 300
duration: 40
measureFrom: 20
seeds: 3
sweep:
  - { protocol: [vorld, server], parameters.looseness: [0.125, 0.25, 0.5, 1, 2, 4, 8] }
  - { protocol: [multicast, von], parameters.threshold: [0.05, 0.1, 0.2, 0.35, 0.7, 1.5, 3] }
against: drift
plots: [down, downWithHeaders]
quick:
  peers: 40
  duration: 14
  measureFrom: 9
  seeds: 2
  sweep:
    - { protocol: [vorld, server], parameters.looseness: [0.25, 1, 4] }
    - { protocol: [von], parameters.threshold: [0.1, 0.35, 1.5] }
