import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { RfbError, RfbFilter } from '../../server/rfb.ts';
import { rfb } from '../support/viewer.ts';

const handshake = Buffer.concat(rfb.handshake);
const nothing = Buffer.alloc(0);
const bytes = (length: number) => fc.uint8Array({ minLength: length, maxLength: length });
const message = (type: number, length: number) => bytes(length - 1).map((rest) => Buffer.from([type, ...rest]));
const encodings = (list: number[]) => {
  const sent = Buffer.from([2, 0, 0, list.length, ...Array(4 * list.length).fill(0)]);
  list.forEach((encoding, index) => sent.writeInt32BE(encoding, 4 + 4 * index));
  return sent;
};

/** What is sent, and what should pass for a watcher and for the holder. */
const anyMessage = fc.oneof(
  fc.oneof(message(0, 20), message(3, 10)).map((sent) => ({ sent, watcher: sent, holder: sent })),
  fc.oneof(message(4, 8), message(5, 6)).map((sent) => ({ sent, watcher: nothing, holder: sent })),
  fc
    .uint8Array()
    .map((text) => ({ sent: rfb.cutText(Buffer.from(text).toString('latin1')), watcher: nothing, holder: nothing })),
  bytes(16).map((screen) => ({
    sent: Buffer.from([251, 0, 3, 32, 2, 88, 1, 0, ...screen]),
    watcher: nothing,
    holder: nothing,
  })),
  fc.array(fc.constantFrom(7, 16, -239, -258, -316, -1063131698)).map((list) => {
    const passed = encodings(list.filter((encoding) => encoding >= -239));
    return { sent: encodings(list), watcher: passed, holder: passed };
  }),
);

function filtered(stream: Buffer, cuts: number[], mayAct: boolean) {
  const filter = new RfbFilter(() => mayAct);
  const edges = [0, ...cuts.map((cut) => cut % (stream.length + 1)).sort((a, b) => a - b), stream.length];
  return Buffer.concat(edges.slice(1).flatMap((end, index) => filter.push(stream.subarray(edges[index], end))));
}

test('whole messages pass or are dropped, wherever the stream is cut', async () => {
  await fc.assert(
    fc.property(fc.array(anyMessage), fc.array(fc.nat(), { maxLength: 60, size: 'max' }), (messages, cuts) => {
      const stream = Buffer.concat([handshake, ...messages.map(({ sent }) => sent)]);
      expect(filtered(stream, cuts, false)).toEqual(
        Buffer.concat([handshake, ...messages.map(({ watcher }) => watcher)]),
      );
      expect(filtered(stream, cuts, true)).toEqual(Buffer.concat([handshake, ...messages.map(({ holder }) => holder)]));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a watcher's spoiled stream is refused, or passes with no input in it", async () => {
  await fc.assert(
    fc.property(
      fc.array(anyMessage),
      fc.array(fc.tuple(fc.nat(), fc.nat(7)), { maxLength: 3 }),
      fc.array(fc.nat()),
      (messages, spoils, cuts) => {
        const body = Buffer.concat(messages.map(({ sent }) => sent));
        for (const [at, value] of spoils) body[at % body.length] = value;
        let passed: Buffer;
        try {
          passed = filtered(Buffer.concat([handshake, body]), cuts, false);
        } catch (error) {
          expect(error).toBeInstanceOf(RfbError);
          return;
        }
        // Read as a server would.
        let at = handshake.length;
        while (at < passed.length) {
          expect([0, 2, 3]).toContain(passed[at]);
          at += passed[at] === 2 ? 4 + 4 * passed.readUInt16BE(at + 2) : passed[at] === 0 ? 20 : 10;
        }
        expect(at).toBe(passed.length);
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test.each([
  ['another version', Buffer.from('RFB 003.889\n')],
  ['another security type', Buffer.from('RFB 003.008\n\x10')],
  ["QEMU's key message", Buffer.concat([handshake, Buffer.from([255])])],
  ['an extended clipboard', Buffer.concat([handshake, Buffer.from([6, 0, 0, 0, 255, 255, 255, 252])])],
  ['endless encodings', Buffer.concat([handshake, Buffer.from([2, 0, 255, 255])])],
])('%s is refused', (_what, stream) => {
  expect(() => filtered(stream, [], true)).toThrow(RfbError);
});

test('a viewer cannot ask to be the only one, in version 3.3 either', () => {
  expect(filtered(Buffer.from('RFB 003.003\n\0'), [], false)).toEqual(Buffer.from('RFB 003.003\n\x01'));
});
