// Invites, codes and answers, as people pass them on: alone, or after a link's `#`.

/** Mail may have wrapped it. */
export const tokenIn = (text: string): string => text.slice(text.lastIndexOf('#') + 1).replace(/\s+/g, '')

export const isCode = (token: string): boolean => token.startsWith('vorldcode')
export const isAnswer = (token: string): boolean => token.startsWith('vorldanswer')

/** This page's address with that token, or with none if it is empty. */
export function linkTo(token: string, page: { href: string } = location): string {
  return Object.assign(new URL(page.href), { hash: token }).href
}
