// Carries RFB between a WebSocket and the VNC server's Unix socket. Each side is read only as fast as the other takes it.
import { connect } from 'node:net';
import { pipeline, Transform } from 'node:stream';
import { createWebSocketStream, type WebSocket } from 'ws';
import { RfbFilter } from './rfb.ts';

export function bridgeVnc(viewer: WebSocket, socketPath: string, mayAct: () => boolean): void {
  const stream = createWebSocketStream(viewer);
  const filter = new RfbFilter(mayAct);
  const filtered = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      try {
        done(null, filter.push(chunk));
      } catch (error) {
        done(error as Error);
      }
    },
  });
  pipeline(stream, filtered, connect(socketPath), stream, () => viewer.terminate());
}
