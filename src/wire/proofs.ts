// Records are signed in batches: a signature outweighs two running states, and checking it outweighs a hundred.
import { concatBytes } from '@noble/hashes/utils.js'
import { equalBytes, Malformed, Reader, type PeerRecord } from '../../overlay/index.js'
import { BoundedMap } from '../model/bounded-map.js'
import { Refusal } from '../model/refusal.js'
import type { WorldHost } from '../model/world.js'
import { BLOCK, unwrap } from './blocks.js'
import { CERTIFICATE, PROPOSAL, readCertificate, readProposal, type Proposal } from './certificates.js'
import type { Verifier } from './configurations.js'
import type { Provenance } from './descent.js'
import * as batch from './excerpts.js'
import { keyOfPerson, personOf } from './ids.js'
import { readRangeTombstone } from './range-tombstone.js'
import { readRecord, writeRecord, type Draft, type Signer } from './record-codec.js'
import type { Content, OwnRecord, Proof, ProofOf, RecordProof, SignedBatch } from './records.js'
import { readSaved } from './saved-values.js'
import { encoded } from './schema.js'
import { RANGE_TOMBSTONE, SAVED, SIGNATURE_BYTES, splitSigned } from './signed.js'
import { checkRules, titlesIn } from './transaction-rules.js'
import { VoteChecker } from './vote-checker.js'

const FORMAT = 1
/** In place of a batch's header, for a receiver that has its signer's peer record. */
const NO_HEADER = 0
const KEY_BYTES = 32
/** One live record keeps its whole batch in memory and on the wire, so a batch is closed at about this size. */
const FULL_BATCH_BYTES = 2400
const MAX_CACHED = 2048
/** In a cache that many peers share. */
const MAX_SHARED = 32_768
/** A batch may hold hundreds, and each takes far more memory than its bytes. */
const MAX_CACHED_RECORDS = 16_384
const MAX_KEYS = 4096

/** By fingerprint. The peers of one process can share it, and so what they have parsed and verified. */
export class ProofCache {
  private records = 0
  private readonly proofs: BoundedMap<number, Proof>

  constructor(capacity = MAX_SHARED) {
    this.proofs = new BoundedMap(capacity, ({ records }) => (this.records -= records.length))
  }

  get(fingerprint: number): Proof | undefined {
    return this.proofs.get(fingerprint)
  }

  add(proof: Proof): void {
    this.records += proof.records.length - (this.get(proof.fingerprint)?.records.length ?? 0)
    this.proofs.set(proof.fingerprint, proof)
    if (this.records - this.proofs.size >= MAX_CACHED_RECORDS)
      this.proofs.evictWhile(() => this.records - this.proofs.size >= MAX_CACHED_RECORDS / 2)
  }
}

const keys = new BoundedMap<string, Uint8Array>(MAX_KEYS)

export class Proofs {
  readonly signer: Signer
  /** Signatures checked, those that a shared cache has spared this peer included. */
  checks = 0
  private readonly cache: ProofCache
  /** With a shared cache: the fingerprints that one of this peer's own would hold. */
  private readonly met: BoundedMap<number, true> | undefined

  constructor(
    peerRecord: PeerRecord,
    private readonly host: Pick<WorldHost, 'sign' | 'verify'>,
    readonly provenance: Provenance,
    private readonly isBanned: (person: string) => boolean,
    shared?: ProofCache
  ) {
    this.cache = shared ?? new ProofCache(MAX_CACHED)
    this.met = shared && new BoundedMap(MAX_CACHED)
    const { person, incarnation } = peerRecord
    this.signer = { header: headerOf(peerRecord), person: personOf(person), incarnation }
  }

  readonly verify: Verifier = (person, body, signature) => {
    const key = keys.ensure(person, () => keyOfPerson(person))
    this.checks++
    return signature.length === SIGNATURE_BYTES && this.host.verify(key, body, signature)
  }

  readonly votes = new VoteChecker(this.verify)

  write<D extends Draft>(draft: D): batch.Written<Extract<OwnRecord, { kind: D['kind'] }>> {
    const bytes = encoded(writer => writeRecord(writer, draft, this.signer))
    if (bytes.length > batch.MAX_CONTENT_BYTES)
      throw new Refusal('too-large', `A record takes over ${batch.MAX_PROOF_BYTES} bytes.`)
    return { record: readRecord(new Reader(bytes), this.signer) as Extract<OwnRecord, { kind: D['kind'] }>, bytes }
  }

  sign(written: readonly batch.Written[]): SignedBatch {
    const { header, incarnation } = this.signer
    const { body, digests } = batch.writeBody(header, written)
    const records = written.map(({ record }) => record)
    const bytes = concatBytes(body, this.host.sign(digests?.signed ?? body))
    return this.bind(bytes, { kind: 'batch', incarnation, records, digests }, 1) as SignedBatch
  }

  /**
   * For news of objects, as its author sent it. Undefined for a banned person's batch; a certificate stands, since the
   * keepers signed it. Throws `Malformed`. The result shares nothing with `input`.
   */
  read(input: Uint8Array): RecordProof | undefined {
    const proof = this.readProof(input)
    if (proof.kind === 'certificate' && proof.records.length > 0) return proof
    if (proof.kind !== 'batch' || proof.records.length === 0) throw new Malformed('a proof about no object')
    if (batch.isExcerpt(proof)) throw new Malformed('an excerpt in place of a batch')
    return this.isBanned(proof.records[0].person) ? undefined : proof
  }

  /** Throws `Malformed`, also for a proof of another kind. */
  readAs<Kind extends Proof['kind']>(kind: Kind, input: Uint8Array, isTrusted = false): ProofOf<Kind> {
    const proof = this.readProof(input, isTrusted)
    if (proof.kind !== kind) throw new Malformed('a proof of another kind')
    return proof as ProofOf<Kind>
  }

  /** With the records of the other too, if both are of one batch. */
  join(proof: Proof, other: Proof | undefined): Proof {
    if (!other || !batch.isExcerpt(proof) || !batch.isSameBatch(proof, other)) return proof
    return this.readProof(batch.excerptOf([...proof.records, ...other.records]), true)
  }

  /** Reads any kind, and excerpts too. `isTrusted` skips verification, for what this peer has made or verified before. */
  readProof(input: Uint8Array, isTrusted = false): Proof {
    if (input[0] === BLOCK) {
      const bytes = new Uint8Array(input)
      return { ...unwrap(bytes, isTrusted), bytes, fingerprint: fingerprintOf(bytes), records: [], checks: 0 }
    }
    if (input.length <= this.signer.header.length + SIGNATURE_BYTES) throw new Malformed('an empty proof')
    const known = this.cache.get(fingerprintOf(input))
    if (known && equalBytes(known.bytes, input)) {
      if (this.meet(known.fingerprint) && !isTrusted) this.checks += known.checks
      return known
    }
    const bytes = new Uint8Array(input)
    let checks = 0
    const check = bytes[0] === CERTIFICATE ? this.votes.verify : this.verify
    const verify: Verifier = (...given) => ++checks > 0 && (isTrusted || check(...given))
    const content = this.decode(bytes, verify, isTrusted)
    return this.bind(bytes, content, checks)
  }

  private decode(bytes: Uint8Array, verify: Verifier, isTrusted: boolean): Content<Proof> {
    if (bytes[0] === SAVED) return readSaved(bytes, verify)
    if (bytes[0] === RANGE_TOMBSTONE) return readRangeTombstone(bytes, verify)
    if (bytes[0] === PROPOSAL) {
      const proposal = readProposal(bytes, verify)
      checkRules(proposal)
      return { kind: 'proposal', proposal }
    }
    if (bytes[0] !== CERTIFICATE) return this.readBatch(bytes, verify)
    const proposalOf = (inner: Uint8Array): Proposal => {
      // Before it is read, or certificates could nest without end.
      if (inner[0] !== PROPOSAL) throw new Malformed('a certificate of no transaction')
      return this.readAs('proposal', inner, isTrusted).proposal
    }
    const read = readCertificate(bytes, proposalOf, verify, this.provenance)
    return { kind: 'certificate', incarnation: 0, records: titlesIn(read.proposal), ...read }
  }

  private readBatch(bytes: Uint8Array, verify: Verifier): Content<SignedBatch> {
    if (bytes.length > batch.MAX_PROOF_BYTES) throw new Malformed('a batch that is too long')
    const { signed: body, signature } = splitSigned(bytes)
    const reader = new Reader(body)
    if (reader.u8() !== FORMAT) throw new Malformed('a batch of another format')
    const [person, incarnation] = [personOf(reader.raw(KEY_BYTES)), reader.u48()]
    const signer = { header: body.subarray(0, reader.offset), person, incarnation }
    try {
      const { records, digests } = batch.readBody(body, signer)
      if (!verify(person, digests?.signed ?? body, signature)) throw new Malformed('a wrong signature')
      return { kind: 'batch', incarnation, records, digests }
    } catch (error) {
      throw error instanceof Refusal ? new Malformed(error.message) : error
    }
  }

  private bind(bytes: Uint8Array, content: Content<Proof>, checks: number): Proof {
    const proof: Proof = { records: [], ...content, bytes, fingerprint: fingerprintOf(bytes), checks }
    for (const record of proof.records) record.proof = proof
    this.cache.add(proof)
    this.meet(proof.fingerprint)
    return proof
  }

  /** True if only the shared cache knew it. */
  private meet(fingerprint: number): boolean {
    if (!this.met || this.met.has(fingerprint)) return false
    this.met.set(fingerprint, true)
    return true
  }
}

function headerOf({ person, incarnation }: PeerRecord): Uint8Array {
  return encoded(writer => {
    writer.u8(FORMAT)
    writer.raw(person)
    writer.u48(incarnation)
  })
}

/** Only for the wire. A proof that is not this signer's batch stays as it is. */
export function withoutHeader(bytes: Uint8Array, { header }: Signer): Uint8Array {
  if (!equalBytes(bytes.subarray(0, header.length), header)) return bytes
  return concatBytes(Uint8Array.of(NO_HEADER), bytes.subarray(header.length))
}

/** Undefined if it lacks its header, and its signer is not known. */
export function withHeader(bytes: Uint8Array, signer: PeerRecord | undefined): Uint8Array | undefined {
  if (bytes[0] !== NO_HEADER) return bytes
  return signer && concatBytes(headerOf(signer), bytes.subarray(1))
}

/** Cuts records into batches, in their order. */
export function batchesOf<W extends batch.Written>(written: readonly W[]): W[][] {
  const batches: W[][] = []
  let size = Infinity
  for (const one of written) {
    if (size + one.bytes.length > FULL_BATCH_BYTES) {
      batches.push([])
      size = 0
    }
    batches.at(-1)!.push(one)
    size += one.bytes.length
  }
  return batches
}

/** Whether records can be left out of a proof. */
export function isDivisible(bytes: Uint8Array): boolean {
  return bytes[0] === FORMAT && batch.hasDigests(bytes)
}

/** A certificate ends in its proposal's signature, and must not be taken for that. */
export function fingerprintOf(bytes: Uint8Array): number {
  if (bytes[0] === BLOCK) return new Reader(bytes.subarray(1)).u48()
  return (new Reader(bytes.subarray(-SIGNATURE_BYTES)).u48() + Number(bytes[0] === CERTIFICATE)) % 2 ** 48
}
