// Carries RFB between a WebSocket and the VNC server's Unix socket. Each side is read only as fast as the other takes it.
// The VNC server only shows the screen: keys and the pointer are taken out here.
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createWebSocketStream, type WebSocket } from 'ws';
import { messageOf } from '../base/errors.ts';
import { isForDesktop, type Person, type PersonInput } from '../desktop/input/person.ts';
import type { Paster } from './paste.ts';
import { inputIn, RfbFilter } from './rfb.ts';

export type Seat = {
  person: Person;
  mayAct: () => boolean;
  /** If this gives a promise, the input goes on only once that has resolved, and before the next is read. */
  beforeInput: (input: PersonInput) => Promise<void> | undefined;
  /** For the console's page, whose text messages are about pasting. It is sent the reason when one fails. */
  paster?: Paster;
};

/** Input is read ahead of the desktop, so that what was typed just before a hand-back still counts. */
const maxBacklog = 1000;

export function bridgeVnc(viewer: WebSocket, socketPath: string, { person, mayAct, beforeInput, paster }: Seat): void {
  const stream = createWebSocketStream(viewer, { readableObjectMode: paster !== undefined });
  const filter = new RfbFilter(mayAct);
  const server = connect(socketPath);
  const end = (): void => {
    viewer.terminate();
    server.destroy();
  };
  const isSeated = (): boolean => mayAct() && !server.destroyed;
  async function deliver(input: PersonInput): Promise<void> {
    const looking = beforeInput(input);
    if (looking) await looking;
    if (!isSeated()) return;
    const sent = person.send(input, viewer).catch(end);
    if (looking || person.backlog > maxBacklog) await sent;
  }
  async function* filtered(chunks: AsyncIterable<Buffer | string>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      if (typeof chunk === 'string') {
        if (isSeated()) await paster?.take(chunk, deliver, isSeated).catch((error) => viewer.send(messageOf(error)));
        continue;
      }
      for (const message of filter.push(chunk)) {
        const input = inputIn(message);
        if (!input) yield message;
        else if (isForDesktop(input)) await deliver(input);
      }
    }
  }
  // After a network fault, the connection that this one replaces may stay open for minutes.
  if (mayAct()) person.letGo().catch(end);
  server.once('close', () => void person.letGo(viewer).catch(end));
  pipeline(stream, filtered, server, end);
  pipeline(server, stream, end);
}
