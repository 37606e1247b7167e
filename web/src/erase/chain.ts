import * as ed25519 from "@noble/ed25519";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";

// The browser's own cryptography is there only over TLS and on loopback.
ed25519.hashes.sha512 = sha512;

interface Entry {
  sequence: number;
  previous: string;
  key: string;
  handovers?: { from: string; to: string; signature: string }[];
  signature: string;
}

function isSignedBy(key: string, text: string, signature: string): boolean {
  try {
    return ed25519.verify(hexToBytes(signature), utf8ToBytes(text), hexToBytes(key), { zip215: false });
  } catch {
    return false; // it is no key, or no signature
  }
}

/** Checks the entries of a chain in turn, as docs/formats.md describes them. */
export class Chain {
  /** The keys that have signed it, oldest first. */
  readonly keys: string[] = [];
  length = 0;
  #lastHash = "";

  /** Takes the next line, and returns what is wrong with it, if anything is. */
  add(line: string): string | undefined {
    this.length++;
    const [, unsigned, signature] = line.match(/^(\{.*),"signature":"(\w+)"\}$/s) ?? [];
    if (!unsigned || !signature) return "is not a signed receipt";
    const signed = `${unsigned}}`;
    let entry: Entry;
    try {
      entry = JSON.parse(signed);
    } catch {
      return "is not a receipt";
    }
    const handovers = Array.isArray(entry.handovers) ? entry.handovers : [];
    if (this.keys.length === 0) this.keys.push(handovers[0]?.from ?? entry.key);
    for (const handover of handovers) {
      const { from, to, signature } = handover ?? {};
      const isGenuine = from === this.keys.at(-1) && !this.keys.includes(to) && isSignedBy(from, `handover ${from} ${to}`, signature);
      if (!isGenuine) return "is signed with a key that none before has handed over to";
      this.keys.push(to);
    }

    if (entry.key !== this.keys.at(-1)) return "is signed with another key";
    if (!isSignedBy(entry.key, signed, signature)) return "was altered: its signature does not fit";
    if (entry.sequence !== this.length) return `was dropped or moved: entry ${entry.sequence} stands in its place`;
    if (entry.previous !== this.#lastHash) return "follows another entry than the one before it";
    this.#lastHash = bytesToHex(sha256(utf8ToBytes(signed)));
    return undefined;
  }
}
