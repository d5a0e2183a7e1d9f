// The options of `enterWorld` and `importIdentity`. They are public, as all in types.ts is.
import type { Behaviour, Json, KeeperPolicy, Vector3 } from '../model/objects.js'

/**
 * A built-in scene's name, or in Node a path; a scene's text in YAML, JSON or X3D; the object that such YAML parses to;
 * or a scene's files by path, with its parts and models.
 */
export type SceneSource = string | object

export interface WorldOptions {
  /** Default `empty`. */
  scene?: SceneSource
  /** Radius of the area of interest, in metres. Default 100. */
  aoi?: number
  /** Speed limit, in metres a second. Default 20. */
  maxSpeed?: number
  /** Whether avatars may jump further than their speed allows. Default true. */
  teleports?: boolean
  /** Admit only members, and those who bring a member's invite. Default false. */
  private?: boolean
  /**
   * Who may vote in the ledger: the founder and the keepers that `decree` names, or any peer. Default `named` if the
   * founder has a lasting disk (`data`, and in a browser a secure context), else `anyone`.
   */
  keepers?: KeeperPolicy
}

/** How strangers reach a world's peers. Its founder signs this, and everyone who is let in can read it. */
export interface NetworkOptions {
  /** Nostr relays, as `wss://` URLs, through which newcomers find those who are in the world. */
  rendezvous?: string[]
  /** STUN and TURN servers for all its peers, written as in the option `iceServers`. */
  iceServers?: string[]
}

export interface EnterOptions {
  /** An invite or a link, to join a world; or a code from `createCode`. */
  invite?: string
  /**
   * The address of a folder that `vorld site` wrote, to enter its world even if nobody is there. In a page it may be relative.
   * With an `invite` to another world, it is ignored.
   */
  site?: string
  /** With a code: gets the answer, which its maker must pass to `acceptAnswer` within ten minutes. */
  onAnswer?: (answer: string) => void
  /** For the founder: the world's relays and servers. If they differ from those in force, this revises them. */
  network?: NetworkOptions
  /**
   * Found a new world, or revise the one that this person founded in `data`. With neither this nor `invite`: reopen the
   * world kept there, or found a default one.
   */
  world?: WorldOptions
  /** The avatar's display name. Default `guest-` and four characters of the id. */
  name?: string
  /** As for `dress`. */
  outfit?: string
  /** The avatar's first properties, as for `setProps`. */
  props?: Record<string, Json | undefined>
  /**
   * False: nobody sees this peer, and no trigger, seat or body notices it. It still has a position, from which it sees,
   * keeps objects and runs behaviours. Default true.
   */
  avatar?: boolean
  /** Default: 4 m from the peer that gave the invite (a quarter of the radius, if that is less), else the origin. */
  at?: Vector3
  /**
   * Where identity, world, objects and ports are kept: a folder in Node, the name of a store in a browser. Left out, nothing
   * is kept and this is a new person.
   */
  data?: string
  /** Node only: the IP address to listen on. Default `127.0.0.1`. */
  host?: string
  /**
   * Node only: the TCP port of the page and of WebSockets, and if it is free the UDP port of WebRTC-direct; 0 picks
   * free ones. Default: the one kept in `data`, else a free one.
   */
  port?: number
  /** Node only: serve the browser client, so that `url` is set. Default true. */
  servePage?: boolean
  /** Node only: serve it over HTTPS too, under a certificate of the peer's own, and give that `url`. Default false. */
  https?: boolean
  /** Node only: the public IP address from which `port` is forwarded here, for TCP and UDP. Needs `host` and `port`. */
  announce?: string
  /** Node only: have the home router forward the port by UPnP, and announce its address. Needs `host`. Default false. */
  upnp?: boolean
  /**
   * Node only: the `https:` URL at which others reach `port`, through a reverse proxy or with `tls`. It may have a path.
   * Invites carry it, and `url` begins with it. Needs `port`.
   */
  publicUrl?: string
  /** Node only: the PEM files of a certificate for `publicUrl`, which are read again when they change. Needs `host`. */
  tls?: { cert: string; key: string }
  /** Node only: the IP address from which a reverse proxy connects that sets `X-Forwarded-For`. Default none. */
  trustProxy?: string
  /** For WebRTC: `stun:HOST:PORT` or `turn:USER:PASSWORD@HOST:PORT`, also `stuns:` and `turns:`. Default none. */
  iceServers?: string[]
  /** Bytes a second that poses and messages may take, before transport headers. Default unlimited. */
  uploadBudget?: number
  /** The application's own behaviours, by type. A peer runs only those that it was given here, and the built-in ones. */
  behaviours?: Record<string, Behaviour<unknown, unknown>>
  /** Volunteer to run the behaviours and physics of all that is near, as a headless peer in a busy place may. */
  carry?: boolean
  /** Run only the behaviours and physics that nobody else can, as a hidden page does. It overrides `carry`. */
  shed?: boolean
  /** Store a copy of the whole world in `data`, and not only this peer's share. */
  keep?: boolean
  /** Bytes of the world that this peer stores at most. Default 128 MiB. */
  quota?: number
  /** Gives up entering. It has no effect afterwards. */
  signal?: AbortSignal
}

export interface IdentityOptions {
  /** Take the place of another person, or of damaged keys, which are set aside. Default false: that is refused. */
  replace?: boolean
}
