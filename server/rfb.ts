// Reads what a VNC viewer sends, and passes on only whole messages that it may send. Chunks can split anywhere.
import type { PersonInput } from '../desktop/input/person.ts';

const keyEvent = 4;
const pointerEvent = 5;
const setEncodings = 2;
const cutText = 6;
const setDesktopSize = 251;

/** The fixed part of each known message, by its first byte. */
const headerBytes = new Map([
  [0, 20], // SetPixelFormat
  [setEncodings, 4],
  [3, 10], // FramebufferUpdateRequest
  [keyEvent, 8],
  [pointerEvent, 6],
  [cutText, 8],
  [setDesktopSize, 8],
]);

const maxEncodings = 256;
const maxCutTextBytes = 1 << 20;

/** Pixel encodings, and hints about quality and the cursor. Any other could switch on messages that we do not parse. */
function isHarmless(encoding: number): boolean {
  const isHint = (encoding >= -32 && encoding <= -23) || (encoding >= -256 && encoding <= -247);
  return isHint || [0, 1, 2, 5, 6, 7, 16, -223, -224, -232, -239].includes(encoding);
}

/** What a message from `RfbFilter` does, if it is a key or the pointer. */
export function inputIn(message: Buffer): PersonInput | undefined {
  if (message[0] === keyEvent) return { down: message.readUInt8(1) !== 0, keysym: message.readUInt32BE(4) };
  if (message[0] === pointerEvent)
    return { mask: message.readUInt8(1), x: message.readUInt16BE(2), y: message.readUInt16BE(4) };
  return undefined;
}

export class RfbError extends Error {}

export class RfbFilter {
  readonly #mayAct: () => boolean;
  #stage: 'version' | 'security' | 'init' | 'messages' = 'version';
  #pending = Buffer.alloc(0);
  #toSkip = 0;

  /** `mayAct` is asked at each key and pointer message. */
  constructor(mayAct: () => boolean) {
    this.#mayAct = mayAct;
  }

  /** Gives the messages for the server, and throws an `RfbError` at anything unknown. */
  push(chunk: Buffer): Buffer[] {
    let rest = Buffer.concat([this.#pending, chunk]);
    const passed: Buffer[] = [];
    for (;;) {
      const skipped = Math.min(this.#toSkip, rest.length);
      this.#toSkip -= skipped;
      rest = rest.subarray(skipped);
      const length = rest.length > 0 ? this.#lengthOfNext(rest) : Infinity;
      if (rest.length < length) break;
      const output = this.#judge(rest.subarray(0, length));
      if (output) passed.push(output);
      rest = rest.subarray(length);
    }
    this.#pending = Buffer.from(rest);
    return passed;
  }

  #lengthOfNext(bytes: Buffer): number {
    if (this.#stage !== 'messages') return this.#stage === 'version' ? 12 : 1;
    const type = bytes.readUInt8(0);
    const header = headerBytes.get(type);
    if (header === undefined) throw new RfbError(`unknown message ${type}`);
    if (type !== setEncodings || bytes.length < header) return header;
    if (bytes.readUInt16BE(2) > maxEncodings) throw new RfbError('too many encodings');
    return header + 4 * bytes.readUInt16BE(2);
  }

  #judge(message: Buffer): Buffer | undefined {
    if (this.#stage !== 'messages') return this.#handshake(message);
    switch (message.readUInt8(0)) {
      case keyEvent:
      case pointerEvent:
        return this.#mayAct() ? message : undefined;
      case setEncodings:
        return withHarmlessEncodings(message);
      case cutText:
        // Nobody's passes: VNC's clipboard is Latin-1, and /v1/clipboard replaces it.
        this.#toSkip = message.readUInt32BE(4);
        if (this.#toSkip > maxCutTextBytes) throw new RfbError('clipboard too large');
        return undefined;
      case setDesktopSize:
        this.#toSkip = 16 * message.readUInt8(6);
        return undefined;
      default:
        return message;
    }
  }

  #handshake(message: Buffer): Buffer {
    if (this.#stage === 'version') {
      const minor = /^RFB 003\.00([378])\n$/.exec(message.toString('latin1'))?.[1];
      if (!minor) throw new RfbError('unknown version');
      // In 3.3 the server picks the security type.
      this.#stage = minor === '3' ? 'init' : 'security';
      return message;
    }
    if (this.#stage === 'security') {
      if (message.readUInt8(0) !== 1) throw new RfbError('unknown security type');
      this.#stage = 'init';
      return message;
    }
    this.#stage = 'messages';
    return Buffer.from([1]); // Shared, so that one viewer cannot throw the others out.
  }
}

function withHarmlessEncodings(message: Buffer): Buffer {
  const kept: Buffer[] = [];
  for (let at = 4; at < message.length; at += 4) {
    if (isHarmless(message.readInt32BE(at))) kept.push(message.subarray(at, at + 4));
  }
  return Buffer.concat([Buffer.from([setEncodings, 0, kept.length >> 8, kept.length & 0xff]), ...kept]);
}
