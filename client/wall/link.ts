// A screen's link. Its query places the screen. Its fragment, which no host is sent, says whom it follows.

export interface Ticket {
  /** The leader's person id. */
  leader: string
  /** In hex. Whoever has it may follow. */
  key: string
  invite: string
}

export const KEY_BYTES = 32

/** `place` is the part of the query that places the screen. The page's own ICE servers go with it. */
export function linkTo(page: string, place: string, ticket: Ticket): string {
  const url = new URL(page)
  const search = [place, ...(url.search.match(/(?<=[?&])ice=[^&]*/g) ?? [])].join('&')
  return Object.assign(url, { search, hash: new URLSearchParams({ ...ticket }).toString() }).href
}

export function ticketIn(hash: string): Ticket {
  const fields = new URLSearchParams(hash.slice(1))
  const read = (name: keyof Ticket, pattern: RegExp): string => {
    const value = fields.get(name) ?? ''
    if (pattern.test(value)) return value
    throw new Error(`Its "${name}", after the "#", is missing or damaged. Copy the whole link from the leader's page.`)
  }
  return {
    leader: read('leader', /^\w+$/),
    key: read('key', new RegExp(`^[\\da-f]{${2 * KEY_BYTES}}$`)),
    invite: read('invite', /^vorld\d/)
  }
}
