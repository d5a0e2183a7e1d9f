// libp2p protocol ids.

/** The same in every world and version, so that a mismatch of either can be named. */
export const WELCOME_PROTOCOL = '/vorld/welcome'
export const ADMISSION_PROTOCOL = '/vorld/admission/2'
export const ROSTER_PROTOCOL = '/vorld/roster/1'
/** Why a peer is kept out. */
export const NOTICE_PROTOCOL = '/vorld/notice/1'
/** Opening a stream is the whole message: this world has a peer beyond the local network. */
export const EXPOSED_PROTOCOL = '/vorld/exposed/1'
export const DIAL_BACK_PROTOCOL = '/vorld/call-back/1'

/** Keepers' streams. */
export const streamProtocol = (worldId: string): string => `/vorld/${worldId}/line/1`
export const linkProtocol = (worldId: string): string => `/vorld/${worldId}/link/1`
export const gossipProtocol = (worldId: string): string => `/vorld/${worldId}/gossip/1`
export const rollCallProtocol = (worldId: string): string => `/vorld/${worldId}/roll-call/1`
export const settingsProtocol = (worldId: string): string => `/vorld/${worldId}/settings/1`
export const revisionProtocol = (worldId: string): string => `/vorld/${worldId}/revision/1`
export const dhtProtocol = (worldId: string): string => `/vorld/${worldId}/kad/1`

export const isLinkProtocol = (protocol: string): boolean => /^\/vorld\/\w+\/link\//.test(protocol)
export const isStreamProtocol = (protocol: string): boolean => /^\/vorld\/\w+\/line\//.test(protocol)
