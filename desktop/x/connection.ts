// The controller's connection to X, with promises and types. It reads and configures; input goes through xdotool.
import { EventEmitter } from 'node:events';
import x11, { type Callback, type Client, type Display } from 'x11';
import { DeskhandError } from '../../base/errors.ts';
import type { Size } from '../../base/geometry.ts';

type Core = {
  InternAtom(onlyIfExists: boolean, name: string): number;
  GetProperty(remove: 0, window: number, name: number, type: 0, offset: 0, words: number): { data: Buffer };
  DeleteProperty(window: number, name: number): void;
  GetGeometry(window: number): { xPos: number; yPos: number; width: number; height: number };
  GetWindowAttributes(window: number): { mapState: number; overrideRedirect: number };
  TranslateCoordinates(from: number, to: number, x: number, y: number): { destX: number; destY: number };
  QueryTree(window: number): { parent: number; children: number[] };
  QueryPointer(window: number): { rootX: number; rootY: number; keyMask: number };
  QueryKeymap(): Buffer;
  GetInputFocus(): { focus: number };
  GetSelectionOwner(selection: number): number;
  SetSelectionOwner(owner: 0, selection: number, time: 0): void;
  GetKeyboardMapping(first: number, count: number): number[][];
  ChangeKeyboardMapping(first: number, perKey: number, keysyms: number[]): void;
  ChangeKeyboardControl(values: { autoRepeatMode: 0 | 1 }): void;
  ChangeWindowAttributes(window: number, values: { eventMask?: number; backgroundPixel?: number }): void;
  ClearArea(window: number, x: 0, y: 0, width: 0, height: 0, exposures: 0): void;
  SendClientMessage(to: number, about: number, type: number, format: 32, data: number[], mask: number): void;
  GetImage(format: 2, window: number, x: number, y: number, w: number, h: number, planes: number): { data: Buffer };
};

export type SharedSegment = {
  buffer: Buffer;
  getImage(...args: [...area: number[], done: Callback<unknown>]): void;
  detach(): void;
};

/** Four bytes a pixel, of which the last is its opacity. */
export type CursorImage = { width: number; xhot: number; yhot: number; cursorImage: Buffer };

type SegmentProvider = { create(bytes: number): unknown; destroy(segment: unknown): void };

type Extensions = {
  damage: { Create(id: number, window: number, level: number): void };
  fixes: {
    SelectSelectionInput(window: number, selection: number, mask: number): void;
    GetCursorImage(done: Callback<CursorImage>): void;
  };
  shm: { provider?: SegmentProvider | null; createSegment(bytes: number, done: Callback<SharedSegment>): void };
  res: {
    QueryClientIds(specs: { client: number; mask: number }[], done: Callback<{ value: number[] }[]>): void;
  };
  xkb: {
    GetState(device: number, done: Callback<{ lockedMods: number }>): void;
    LatchLockState(...args: (number | boolean)[]): void;
  };
};

export type XEvent =
  | { name: 'DamageNotify'; area: { x: number; y: number; w: number; h: number } }
  | { name: 'CreateNotify' | 'ReparentNotify'; wid: number }
  | { name: 'SelectionNotify'; selection: number }
  | { name: 'ClientMessage'; message_type: number; data: number[] };

/** Apps answer pings to the root window: Qt with the structure mask, the others with the substructure mask. */
const pingAnswerMask = 0x20000 | 0x80000;
const answerLimitMs = 30_000;

export class XConnection extends EventEmitter<{ event: [XEvent] }> {
  readonly root: number;
  readonly size: Size;
  readonly dpi: number;
  readonly #client: Client;
  readonly #waiting = new Set<(error: Error) => void>();
  #lost: DeskhandError | undefined;

  static async open(display: string, cookie: Uint8Array): Promise<XConnection> {
    const auth = { name: 'MIT-MAGIC-COOKIE-1', data: Buffer.from(cookie).toString('latin1') };
    const connection = await new Promise<XConnection>((resolve, reject) => {
      x11.createClient({ display: `unix/${display}`, auth }, (error, opened) => {
        if (error) reject(new DeskhandError('desktop_lost', `Cannot reach the display: ${error.message}.`));
        else resolve(new XConnection(opened));
        return true;
      });
    });
    await connection.request('ChangeWindowAttributes', connection.root, { eventMask: pingAnswerMask });
    return connection;
  }

  private constructor({ client, screen: [screen] }: Display) {
    super();
    this.#client = client;
    this.root = screen?.root ?? 0;
    this.size = { width: screen?.pixel_width ?? 0, height: screen?.pixel_height ?? 0 };
    this.dpi = (this.size.height * 25.4) / (screen?.mm_height ?? 1);
    // The library shares one atom cache among all connections, but each display numbers its atoms differently.
    client.atoms = { ...client.atoms };
    client.on('event', (event: XEvent) => this.emit('event', event));
    client.on('error', () => undefined); // A request reports its own error, and a broken socket closes.
    client.stream.on('close', () => {
      this.#lost = new DeskhandError('desktop_lost', "The desktop's Xvfb has ended. Start the desktop again.");
      for (const reject of this.#waiting) reject(this.#lost);
    });
  }

  request<Name extends keyof Core>(name: Name, ...args: Parameters<Core[Name]>): Promise<ReturnType<Core[Name]>> {
    const client = this.#client as unknown as Record<Name, (...args: unknown[]) => void>;
    return this.reply((done) => client[name](...args, done));
  }

  /** Turns a request with a callback into a promise that also fails when the display goes away or stalls. */
  reply<Reply>(send: (done: Callback<Reply>) => void): Promise<Reply> {
    if (this.#lost) return Promise.reject(this.#lost);
    const { promise, resolve, reject } = Promise.withResolvers<Reply>();
    const stalled = (): void => reject(new DeskhandError('desktop_lost', "The desktop's Xvfb has stopped answering."));
    const timer = setTimeout(stalled, answerLimitMs);
    this.#waiting.add(reject);
    send((error, reply) => {
      if (error) reject(error);
      else resolve(reply);
      return true;
    });
    return promise.finally(() => {
      clearTimeout(timer);
      this.#waiting.delete(reject);
    });
  }

  async extension<Name extends keyof Extensions>(name: Name): Promise<Extensions[Name]> {
    const extension = await this.reply<Extensions[Name]>((done) => this.#client.require(name, done));
    if (name === 'shm') this.#freeSegmentsOnClose(extension as Extensions['shm']);
    return extension;
  }

  /** The library frees a segment only when X confirms its detachment, which a closed connection never hears. */
  #freeSegmentsOnClose(shm: Extensions['shm']): void {
    const { provider } = shm;
    if (!provider) return;
    shm.provider = {
      ...provider,
      create: (bytes) => {
        const segment = provider.create(bytes);
        this.#client.stream.once('close', () => provider.destroy(segment));
        return segment;
      },
    };
  }

  newId(): number {
    return this.#client.AllocID();
  }

  /** A round trip. When it ends, every event that X sent before it has been emitted. */
  async sync(): Promise<void> {
    await this.request('GetInputFocus');
  }

  atom(name: string): Promise<number> {
    return this.request('InternAtom', false, name);
  }

  /** A property's bytes; none if it is unset, or if the window has just closed. */
  async property(window: number, name: string): Promise<Buffer> {
    const reply = await ifStillThere(this.request('GetProperty', 0, window, await this.atom(name), 0, 0, 4096));
    return reply?.data ?? Buffer.alloc(0);
  }

  async numbers(window: number, name: string): Promise<number[]> {
    const bytes = await this.property(window, name);
    return Array.from({ length: bytes.length >> 2 }, (_, index) => bytes.readUInt32LE(index * 4));
  }

  /** The process behind a window, or those of all clients, as the kernel reported them to X. */
  async pids(window = 0): Promise<number[]> {
    const res = await this.extension('res');
    const ids = await ifStillThere(
      this.reply<{ value: number[] }[]>((done) => res.QueryClientIds([{ client: window, mask: 2 }], done)),
    );
    return ids?.flatMap(({ value }) => value) ?? [];
  }

  close(): void {
    this.#client.stream.destroy();
  }
}

/** A window can close at any moment, which makes a request about it fail. That is no fault of the desktop's. */
export function ifStillThere<Reply>(request: Promise<Reply>): Promise<Reply | undefined> {
  return request.catch((error: unknown) => {
    if (error instanceof DeskhandError) throw error;
    return undefined;
  });
}
