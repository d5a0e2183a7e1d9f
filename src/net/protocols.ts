// libp2p protocol ids.

/** The same in every world and version, so that a mismatch of either can be named. */
export const WELCOME_PROTOCOL = '/vorld/welcome'

export const linkProtocol = (worldId: string): string => `/vorld/${worldId}/link/1`
export const gossipProtocol = (worldId: string): string => `/vorld/${worldId}/gossip/1`
export const dhtProtocol = (worldId: string): string => `/vorld/${worldId}/kad/1`

export const isLinkProtocol = (protocol: string): boolean => /^\/vorld\/\w+\/link\//.test(protocol)
