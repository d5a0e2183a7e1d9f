// What the tests and `vorld stream` both know of Chromium.

export const CHROMIUM_NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']

export const UNWANTED_FEATURES = [
  // These send multicast, or call home.
  ['WebRtcHideLocalIpsWithMdns', 'MediaRouter', 'NetworkTimeServiceQuerying', 'OptimizationHints', 'AimEnabled'],
  // Each window would spend a second of CPU on an address bar that nobody sees.
  ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'SpareRendererForSitePerProcess']
].flat()
