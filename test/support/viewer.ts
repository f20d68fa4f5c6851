// A bare VNC client that sends whatever it is told to, as no well-behaved viewer would.
import { once } from 'node:events';
import { vi } from 'vitest';
import { WebSocket } from 'ws';
import { keysymOf } from '../../protocol/keys.ts';
import { tokens } from './cli.ts';

export const rfb = {
  handshake: [Buffer.from('RFB 003.008\n'), Buffer.from([1]), Buffer.from([1])],
  key: (keysym: number, down: boolean) =>
    Buffer.from([4, Number(down), 0, 0, keysym >> 24, keysym >> 16, keysym >> 8, keysym]),
  tap: (keysym: number): Buffer => Buffer.concat([rfb.key(keysym, true), rfb.key(keysym, false)]),
  pointer: (x: number, y: number, buttons: number) => Buffer.from([5, buttons, x >> 8, x & 0xff, y >> 8, y & 0xff]),
  cutText: (text: string) =>
    Buffer.concat([Buffer.from([6, 0, 0, 0, 0, 0, text.length >> 8, text.length & 0xff]), Buffer.from(text, 'latin1')]),
  update: (width = 1, height = 1) =>
    Buffer.from([3, 0, 0, 0, 0, 0, width >> 8, width & 0xff, height >> 8, height & 0xff]),
};

export async function openViewer(url: string, id?: string) {
  const socket = new WebSocket(`${url.replace('http', 'ws')}/v1/vnc${id ? `?viewer=${id}` : ''}`, {
    headers: { authorization: `Bearer ${tokens.console}` },
  });
  let received = 0;
  socket.on('message', () => received++).on('error', () => undefined);
  const exchange = async (bytes: Buffer) => {
    const before = received;
    socket.send(bytes);
    await vi.waitUntil(() => received > before, 30_000);
  };
  await once(socket, 'message');
  for (const part of rfb.handshake) await exchange(part);
  return {
    socket,
    /** Resolves once the server has answered a request that was sent after these messages. */
    send: (...messages: Buffer[]) => exchange(Buffer.concat([...messages, rfb.update()])),
    type(text: string) {
      return this.send(...Array.from(text, (letter) => rfb.tap(keysymOf(letter))));
    },
    [Symbol.dispose]: () => socket.terminate(),
  };
}
