# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Vorld with each mechanism off
description: >-
  The network and the people of `internet`, with one mechanism switched off in each case. Nobody lies here, and there is
  no partition, so spot checks and partition repair show only what they cost.
peers: 200
duration: 80
measureFrom: 25
movement: { model: players, speed: 5 }
churn: { stay: 120, sessions: weibull, shape: 0.5, crashes: 0.5 }
network: { latency: cities, access: mixed, transport: webrtc }
seeds: 3
sweep:
  - {}
  - parameters.relays: [0]
  - parameters.hints: [0]
  - parameters.eagerness: [1]
  - parameters.turns: [0]
  - parameters.distanceScaling: [0]
  - parameters.piggyback: [0]
  - parameters.quietLinks: [0]
  - parameters.routedJoins: [0]
  - parameters.partitionRepair: [0]
  - parameters.congestionControl: [0]
  - parameters.spotChecks: [0]
  - network.dht: [false]
labels:
  default: all on
  parameters.relays=0: no relays
  parameters.hints=0: no hints
  parameters.eagerness=1: no more links for delay
  parameters.turns=0: no turn prediction
  parameters.distanceScaling=0: no scaling by distance
  parameters.piggyback=0: no piggybacking
  parameters.quietLinks=0: no quiet links
  parameters.routedJoins=0: no routed joins
  parameters.partitionRepair=0: no partition repair
  parameters.congestionControl=0: no congestion control
  parameters.spotChecks=0: no spot checks
  network.dht=false: no DHT
plots: [recall, drift, discovery, up, upWithHeaders, links, joinSeconds]
quick: { peers: 25, duration: 14, measureFrom: 8, seeds: 1 }
