// A copy of the screen in this process. Only rows that X reports as drawn on are fetched again.
import { EventEmitter } from 'node:events';
import type { Rect } from '../../base/geometry.ts';
import { Queue } from '../../base/poll.ts';
import type { SharedSegment, XConnection } from '../x/connection.ts';
import { differences, type Frame, packRgb } from './frame.ts';

// Rows come in strips of this size, so that a 4K screen needs no more of a small /dev/shm than any other.
const stripPixels = 1 << 18;
const rawRectangles = 0;
const allPlanes = 0xffffffff;

export class Mirror extends EventEmitter<{ drawn: []; changed: [boxes: Rect[]] }> {
  /** When X last reported drawing. A change that `refresh` finds was made by then. */
  drawnAt = 0;
  readonly #x: XConnection;
  readonly #segment: SharedSegment | undefined;
  readonly #queue = new Queue();
  readonly #rgb: Buffer;
  readonly #strip = Buffer.alloc(stripPixels * 3);
  readonly #dirtyRows: Uint8Array;
  #frame: Frame | undefined;

  static async open(x: XConnection): Promise<Mirror> {
    const [damage, shm] = await Promise.all([x.extension('damage'), x.extension('shm')]);
    // Without shared memory, the pixels come over the socket.
    const segment = await x
      .reply<SharedSegment>((done) => shm.createSegment(stripPixels * 4, done))
      .catch(() => undefined);
    const mirror = new Mirror(x, segment);
    damage.Create(x.newId(), x.root, rawRectangles);
    return mirror;
  }

  private constructor(x: XConnection, segment: SharedSegment | undefined) {
    super();
    this.#x = x;
    this.#segment = segment;
    this.#rgb = Buffer.alloc(x.size.width * x.size.height * 3);
    this.#dirtyRows = new Uint8Array(x.size.height).fill(1);
    x.on('event', (event) => {
      if (event.name !== 'DamageNotify') return;
      this.#dirtyRows.fill(1, Math.max(event.area.y, 0), Math.max(event.area.y + event.area.h, 0));
      this.drawnAt = performance.now();
      this.emit('drawn');
    });
  }

  /** Catches up with the screen, and gives the areas whose pixels really differ. */
  refresh(): Promise<Rect[]> {
    return this.#queue.add(() => this.#refresh());
  }

  /** The screen as it is now. While nothing changes, it is the same object each time. */
  frame(): Promise<Frame> {
    return this.#queue.add(async () => {
      await this.#refresh();
      this.#frame ??= { ...this.#x.size, rgb: Buffer.from(this.#rgb) };
      return this.#frame;
    });
  }

  /** The areas in which the screen now differs from an earlier frame. */
  changesSince(before: Frame): Promise<Rect[]> {
    return this.#queue.add(async () => {
      await this.#refresh();
      return before === this.#frame ? [] : differences(before.rgb, this.#rgb, before.width);
    });
  }

  close(): void {
    this.#segment?.detach();
  }

  async #refresh(): Promise<Rect[]> {
    await this.#x.sync();
    const { width, height } = this.#x.size;
    const dirty = this.#dirtyRows;
    const boxes: Rect[] = [];
    for (let top = dirty.indexOf(1); top !== -1; ) {
      const clean = dirty.indexOf(0, top);
      const bottom = Math.min(clean === -1 ? height : clean, top + Math.floor(stripPixels / width));
      dirty.fill(0, top, bottom);
      const pixels = (bottom - top) * width;
      packRgb(await this.#fetch(top, bottom - top), this.#strip, pixels);
      const fresh = this.#strip.subarray(0, pixels * 3);
      const old = this.#rgb.subarray(top * width * 3, bottom * width * 3);
      boxes.push(...differences(old, fresh, width, top));
      fresh.copy(old);
      top = dirty.indexOf(1, bottom);
    }
    if (boxes.length > 0) {
      this.#frame = undefined;
      this.emit('changed', boxes);
    }
    return boxes;
  }

  async #fetch(top: number, rows: number): Promise<Buffer> {
    const { root, size } = this.#x;
    const segment = this.#segment;
    if (!segment) return (await this.#x.request('GetImage', 2, root, 0, top, size.width, rows, allPlanes)).data;
    await this.#x.reply((done) => segment.getImage(root, 0, top, size.width, rows, allPlanes, 2, 0, done));
    return segment.buffer;
  }
}
