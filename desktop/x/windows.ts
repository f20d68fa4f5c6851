// What the window manager knows about the apps' windows.
import type { Point, Rect } from '../../base/geometry.ts';
import { sleep } from '../../base/poll.ts';
import { ifStillThere, type XConnection } from './connection.ts';

export type WindowInfo = { id: number; title: string; className: string };

export const viewable = 2;
const managerMask = 0x80000 | 0x100000;
/** Marks a request as the user's own, which the window manager does not second-guess. */
const fromPager = 2;
const keptTitles = 5000;
/** How long a new window may take from being made to getting the focus. */
const arrivalMs = 150;

export class Windows {
  /** The latest titles that windows have had, so that one which has closed can be told from one that never was. */
  readonly titlesSeen = new Set<string>();
  readonly #x: XConnection;

  #lastArrivalAt = -Infinity;

  constructor(x: XConnection) {
    this.#x = x;
    x.on('event', (event) => {
      if (event.name === 'CreateNotify' || event.name === 'ReparentNotify') this.#lastArrivalAt = performance.now();
      // It may be gone again before anybody looks.
      if (event.name === 'ReparentNotify') this.info(event.wid).catch(() => undefined);
    });
  }

  /** The window that has the keyboard once any that is just being made has had time to take it. */
  async activeAfterArrivals(): Promise<number> {
    for (const deadline = performance.now() + 4 * arrivalMs; ; ) {
      const active = await this.active();
      const leftMs = Math.min(this.#lastArrivalAt + arrivalMs, deadline) - performance.now();
      if (leftMs <= 0) return active;
      await sleep(leftMs);
    }
  }

  /** The apps' windows and dialogs, bottom first, without the panel and splash screens. */
  async list(): Promise<WindowInfo[]> {
    const ids = await this.#x.numbers(this.#x.root, '_NET_CLIENT_LIST_STACKING');
    const windows = await Promise.all(
      ids.map(async (id) => ((await this.hasType(id, 'DOCK', 'DESKTOP', 'SPLASH')) ? [] : [await this.info(id)])),
    );
    return windows.flat();
  }

  /** The window that has the keyboard, or 0. */
  async active(): Promise<number> {
    const [id = 0] = await this.#x.numbers(this.#x.root, '_NET_ACTIVE_WINDOW');
    return id;
  }

  /** Where the panel is. */
  async docks(): Promise<Rect[]> {
    const ids = await this.#x.numbers(this.#x.root, '_NET_CLIENT_LIST');
    return this.#boundsOfThose(ids, (id) => this.hasType(id, 'DOCK'));
  }

  isDialog(id: number): Promise<boolean> {
    return this.hasType(id, 'DIALOG');
  }

  async isShown(id: number): Promise<boolean> {
    return (await ifStillThere(this.#x.request('GetWindowAttributes', id)))?.mapState === viewable;
  }

  /** Where the window's content is on the screen, unless it has closed. */
  async bounds(id: number): Promise<Rect | undefined> {
    const [size, origin] = await Promise.all([
      ifStillThere(this.#x.request('GetGeometry', id)),
      ifStillThere(this.#x.request('TranslateCoordinates', id, this.#x.root, 0, 0)),
    ]);
    return size && origin && { x: origin.destX, y: origin.destY, width: size.width, height: size.height };
  }

  /** Asks as the close button does, so the app can save its state, or object. */
  close(id: number): Promise<void> {
    return this.#askManager(id, '_NET_CLOSE_WINDOW', [0, fromPager]);
  }

  activate(id: number): Promise<void> {
    return this.#askManager(id, '_NET_ACTIVE_WINDOW', [fromPager, 0]);
  }

  /** Puts the corner of its content there, also beyond the screen's edge. */
  move(id: number, { x, y }: Point): Promise<void> {
    const [staticGravity, givesXAndY] = [10, 0x300];
    return this.#askManager(id, '_NET_MOVERESIZE_WINDOW', [
      staticGravity | givesXAndY | (fromPager << 12),
      x >>> 0,
      y >>> 0,
    ]);
  }

  async tooltips(): Promise<Rect[]> {
    const { children } = await this.#x.request('QueryTree', this.#x.root);
    return this.#boundsOfThose(children, async (id) => (await this.isShown(id)) && this.hasType(id, 'TOOLTIP'));
  }

  async #boundsOfThose(ids: number[], isWanted: (id: number) => Promise<boolean>): Promise<Rect[]> {
    const found = await Promise.all(ids.map(async (id) => ((await isWanted(id)) ? this.bounds(id) : undefined)));
    return found.filter((rect) => rect !== undefined);
  }

  async #askManager(id: number, request: string, data: number[]): Promise<void> {
    const x = this.#x;
    await x.request('SendClientMessage', x.root, id, await x.atom(request), 32, data, managerMask);
  }

  async info(id: number): Promise<WindowInfo> {
    const [title, oldTitle, classes] = await Promise.all([
      this.#x.property(id, '_NET_WM_NAME'),
      this.#x.property(id, 'WM_NAME'),
      this.#x.property(id, 'WM_CLASS'),
    ]);
    const name = title.length > 0 ? title.toString('utf8') : oldTitle.toString('latin1');
    this.titlesSeen.delete(name);
    this.titlesSeen.add(name);
    if (this.titlesSeen.size > keptTitles) this.titlesSeen.delete(this.titlesSeen.values().next().value ?? '');
    return { id, title: name, className: classes.toString('latin1').split('\0')[1] ?? '' };
  }

  async hasType(id: number, ...kinds: string[]): Promise<boolean> {
    const wanted = await Promise.all(kinds.map((kind) => this.#x.atom(`_NET_WM_WINDOW_TYPE_${kind}`)));
    return (await this.#x.numbers(id, '_NET_WM_WINDOW_TYPE')).some((type) => wanted.includes(type));
  }
}
