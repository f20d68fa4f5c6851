// Carries RFB between a WebSocket and the VNC server's Unix socket. Each side is read only as fast as the other takes it.
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createWebSocketStream, type WebSocket } from 'ws';
import { inputIn, RfbFilter, type ViewerInput } from './rfb.ts';

export type Seat = {
  mayAct: () => boolean;
  /** An input goes on only once this has resolved. */
  beforeInput: (input: ViewerInput) => Promise<void> | undefined;
};

export function bridgeVnc(viewer: WebSocket, socketPath: string, { mayAct, beforeInput }: Seat): void {
  const stream = createWebSocketStream(viewer);
  const filter = new RfbFilter(mayAct);
  async function* filtered(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      for (const message of filter.push(chunk)) {
        const input = inputIn(message);
        if (input) await beforeInput(input);
        if (!input || mayAct()) yield message;
      }
    }
  }
  const server = connect(socketPath);
  const end = (): void => {
    viewer.terminate();
    server.destroy();
  };
  pipeline(stream, filtered, server, end);
  pipeline(server, stream, end);
}
