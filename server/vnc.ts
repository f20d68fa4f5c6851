// Carries RFB between a WebSocket and the VNC server's Unix socket.
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createWebSocketStream, type WebSocket } from 'ws';

export function bridgeVnc(viewer: WebSocket, socketPath: string): void {
  const stream = createWebSocketStream(viewer);
  pipeline(stream, connect(socketPath), stream, () => viewer.terminate());
}
