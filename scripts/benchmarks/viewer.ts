// An RFB client that watches the whole screen, and asks for the next update as soon as one has arrived.
import { createWebSocketStream, WebSocket } from 'ws';

export class Viewer {
  updates = 0;
  /** Why it stopped watching, if it has. */
  failure: unknown;
  readonly #socket: WebSocket;
  readonly #chunks: AsyncIterator<Buffer>;
  #unread: Buffer = Buffer.alloc(0);

  /** Resolves when the first whole screen has arrived. */
  static async open(url: string, token: string): Promise<Viewer> {
    const headers = { authorization: `Bearer ${token}` };
    const viewer = new Viewer(new WebSocket(`${url.replace('http', 'ws')}/v1/vnc`, { headers }));
    const { size, pixelBytes } = await viewer.#shakeHands();
    const update = (incremental: number): Promise<void> =>
      viewer.#update(Buffer.from([3, incremental, 0, 0, 0, 0, ...size]), pixelBytes);
    await update(0);
    const watch = async (): Promise<void> => {
      for (;;) await update(1);
    };
    watch().catch((error: unknown) => {
      viewer.failure = error;
    });
    return viewer;
  }

  private constructor(socket: WebSocket) {
    this.#socket = socket;
    this.#chunks = createWebSocketStream(socket)[Symbol.asyncIterator]();
  }

  [Symbol.dispose](): void {
    this.#socket.terminate();
  }

  async #shakeHands(): Promise<{ size: Buffer; pixelBytes: number }> {
    this.#socket.send(await this.#read(12));
    await this.#read((await this.#read(1)).readUInt8());
    this.#socket.send(Buffer.from([1])); // No further authentication.
    await this.#read(4);
    this.#socket.send(Buffer.from([1])); // Share the screen.
    const screen = await this.#read(24);
    await this.#read(screen.readUInt32BE(20));
    return { size: screen.subarray(0, 4), pixelBytes: screen.readUInt8(4) / 8 };
  }

  /** With no encoding asked for, every rectangle is raw pixels: the most that the bridge can be made to carry. */
  async #update(request: Buffer, pixelBytes: number): Promise<void> {
    this.#socket.send(request);
    const header = await this.#read(4);
    if (header[0] !== 0) throw new Error(`The VNC server sent a message of type ${header[0]}.`);
    for (let left = header.readUInt16BE(2); left > 0; left--) {
      const rectangle = await this.#read(12);
      let bytes = rectangle.readUInt16BE(4) * rectangle.readUInt16BE(6) * pixelBytes;
      while (bytes > 0) bytes -= (await this.#take(bytes)).length;
    }
    this.updates++;
  }

  async #read(bytes: number): Promise<Buffer> {
    let read = Buffer.alloc(0);
    while (read.length < bytes) read = Buffer.concat([read, await this.#take(bytes - read.length)]);
    return read;
  }

  async #take(most: number): Promise<Buffer> {
    if (this.#unread.length === 0) {
      const next = await this.#chunks.next();
      if (next.done) throw new Error('The viewer was disconnected.');
      this.#unread = next.value;
    }
    const taken = this.#unread.subarray(0, most);
    this.#unread = this.#unread.subarray(most);
    return taken;
  }
}
