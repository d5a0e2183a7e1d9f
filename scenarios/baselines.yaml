# yaml-language-server: $schema=scenario.schema.json
vorld: 1
title: Vorld and the baselines in one town
description: The same movement, network and encoding for each. Servers' bytes are in no peer's figures.
peers: 200
duration: 40
measureFrom: 25
seeds: 5
sweep: { protocol: [vorld, mesh, broadcast, ring, server, grid, multicast, von, von-shrinking] }
plots: [recall, drift, updateAge, down, downWithHeaders, busiestUp, links, dials, joinSeconds]
quick: { peers: 30, duration: 14, measureFrom: 10, seeds: 2 }
