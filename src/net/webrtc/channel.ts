// One reliable data channel as the wire of a libp2p connection. @libp2p/webrtc signals only over an existing one.
import { AbstractMultiaddrConnection, type AbstractMultiaddrConnectionInit, type SendResult } from '@libp2p/utils'

/** What every browser takes in one message. */
const MAX_MESSAGE_BYTES = 16_384
const HIGH_WATER_BYTES = 262_144
const LOW_WATER_BYTES = 65_536

export class ChannelConnection extends AbstractMultiaddrConnection {
  /** Rejects if the channel closes first. */
  readonly opened: Promise<void>
  private readonly channel: RTCDataChannel

  /** `peerConnection` is also where links find their unreliable channel. */
  constructor(
    readonly peerConnection: RTCPeerConnection,
    init: AbstractMultiaddrConnectionInit
  ) {
    super({ ...init, maxMessageSize: MAX_MESSAGE_BYTES })
    const channel = (this.channel = peerConnection.createDataChannel('', { negotiated: true, id: 0 }))
    const end = (): void => {
      this.onTransportClosed()
      peerConnection.close()
    }
    channel.binaryType = 'arraybuffer'
    channel.bufferedAmountLowThreshold = LOW_WATER_BYTES
    channel.addEventListener('bufferedamountlow', () => this.safeDispatchEvent('drain'))
    channel.addEventListener('close', end)
    channel.addEventListener('message', ({ data }) => typeof data !== 'string' && this.onData(new Uint8Array(data)))
    // Before the channel opens, Chromium recovers from a failure when the other end's checks begin.
    peerConnection.addEventListener('connectionstatechange', () => {
      if (peerConnection.connectionState === 'failed' && channel.readyState === 'open') end()
    })
    this.opened = new Promise((resolve, reject) => {
      channel.addEventListener('open', () => resolve())
      this.addEventListener('close', () => reject(new Error('the channel closed')))
    })
  }

  sendData(data: Parameters<AbstractMultiaddrConnection['sendData']>[0]): SendResult {
    this.channel.send(data.slice() as Uint8Array<ArrayBuffer>)
    return { sentBytes: data.byteLength, canSendMore: this.channel.bufferedAmount < HIGH_WATER_BYTES }
  }

  async sendClose(): Promise<void> {
    this.peerConnection.close()
  }

  sendReset(): void {
    this.peerConnection.close()
  }

  // A data channel cannot push back, and yamux's windows bound what arrives.
  sendPause(): void {}
  sendResume(): void {}
}
