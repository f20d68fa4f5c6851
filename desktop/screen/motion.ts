// Learns which parts of the screen move by themselves (a video, a spinner, a caret), so that no step waits for them.
// It judges tile by tile: an area that changed once must not pass for restless because something inside it is.
import { contains, grow, intersection, type Rect, union } from '../../base/geometry.ts';
import { tileSize } from './frame.ts';

type Track = {
  latest: Rect;
  /** The same thin line has come and gone. Only the line is ignored then, not a letter typed beside it. */
  blinks: boolean;
  since: number;
  seenAt: number;
  gapMs: number;
  count: number;
  /** It was restless before the last input, and so is no effect of it. */
  background: boolean;
};

/** A tile is restless once it has changed this often, over this long, with no input in between. */
const restlessCount = 3;
const restlessAfterMs = 600;
const longestGapMs = 1500;
export const caretWidth = 3;
const tilesPerRow = 1000;
const neighbours = [-1, 0, 1].flatMap((row) => [-1, 0, 1].map((column) => row * tilesPerRow + column));

function tileOf({ x, y }: Rect): number {
  return Math.floor(y / tileSize) * tilesPerRow + Math.floor(x / tileSize);
}

function isRestless(track: Track): boolean {
  return track.count >= restlessCount && track.seenAt - track.since >= restlessAfterMs;
}

function areaOf({ latest, blinks }: Track): Rect {
  if (blinks) return latest;
  return {
    x: latest.x - (latest.x % tileSize),
    y: latest.y - (latest.y % tileSize),
    width: tileSize,
    height: tileSize,
  };
}

export class Motion {
  readonly #tiles = new Map<number, Track>();
  /** Areas that a whole wait was spent on in vain, such as the path of something that travels fast. */
  #neverSettled: { area: Rect; seenAt: number }[] = [];
  #wasAnimating = false;

  /** Takes the boxes of one look, each within one tile. */
  record(boxes: Rect[], now: number): void {
    this.#expire(now);
    const changed = new Map<number, Rect>();
    for (const box of boxes) changed.set(tileOf(box), union(box, changed.get(tileOf(box)) ?? box));
    const inherited = this.#inheritance([...changed.keys()].filter((tile) => !this.#tiles.has(tile)));
    for (const [tile, box] of changed) {
      for (const each of this.#neverSettled) if (contains(each.area, box)) each.seenAt = now;
      const track = this.#tiles.get(tile) ?? inherited.get(tile);
      if (!track || (track.blinks && !contains(track.latest, box))) {
        const fresh = { latest: box, since: now, seenAt: now, gapMs: longestGapMs, count: 1 };
        this.#tiles.set(tile, { ...fresh, blinks: false, background: false });
        continue;
      }
      // A tile that has been slow stays slow for a while: a fast look at a slow clock must not end it.
      const gapMs = track.count === 1 ? now - track.seenAt : Math.max(now - track.seenAt, track.gapMs * 0.9);
      const blinks = box.width <= caretWidth && contains(track.latest, box) && contains(box, track.latest);
      const next = { ...track, latest: box, blinks, gapMs, seenAt: now, count: track.count + 1 };
      // On a screen that was animated before the input, more unrest is more of the same, and not worth a whole wait.
      next.background ||= this.#wasAnimating && isRestless(next);
      this.#tiles.set(tile, next);
    }
  }

  /** Input is about to be sent. What changes from here on may be its effect, unless it was restless already. */
  beforeInput(now: number): void {
    this.#wasAnimating = this.isAnimating(now);
    for (const track of this.#tiles.values()) track.background = isRestless(track);
    this.afterInput();
  }

  /** What changed while a drag, a held key or long typing went on did not move by itself. */
  afterInput(): void {
    for (const [tile, track] of this.#tiles) if (!track.background) this.#tiles.delete(tile);
  }

  giveUpOn(area: Rect, now: number): void {
    this.#neverSettled.push({ area, seenAt: now });
  }

  isBackground(box: Rect): boolean {
    const track = this.#tiles.get(tileOf(box));
    if (track?.background && contains(areaOf(track), box)) return true;
    return this.#neverSettled.some(({ area }) => contains(area, box));
  }

  /** One rectangle for each group of restless tiles. */
  restless(now: number): Rect[] {
    this.#expire(now);
    let groups = this.#neverSettled.map(({ area }) => area);
    for (const area of [...this.#tiles.values()].filter(isRestless).map(areaOf)) {
      const touching = groups.filter((group) => intersection(group, grow(area, 1)));
      groups = [...groups.filter((group) => !touching.includes(group)), touching.reduce(union, area)];
    }
    return groups;
  }

  /** Whether anything but a caret is moving by itself. */
  isAnimating(now: number): boolean {
    return this.restless(now).some(({ width }) => width > caretWidth);
  }

  /** Whether an area has changed several times of late. If it is still now, that may be a gap between two frames. */
  isStirring(area: Rect, now: number): boolean {
    this.#expire(now);
    const tracks = [...this.#tiles.values()].filter(({ count, blinks }) => count >= restlessCount && !blinks);
    const stirring = [...tracks.map(areaOf), ...this.#neverSettled.map(({ area: each }) => each)];
    return stirring.some((each) => intersection(each, area));
  }

  /** A new tile beside a moving one is the same thing having moved on, unless it is the edge of something larger. */
  #inheritance(newTiles: number[]): Map<number, Track> {
    const around = (tile: number): number[] => neighbours.map((step) => tile + step);
    const moving = (tile: number): Track | undefined =>
      around(tile)
        .map((near) => this.#tiles.get(near))
        .find((track) => track && track.count > 1 && !track.blinks);
    const strangers = new Set(newTiles.filter((tile) => !moving(tile)));
    return new Map(
      newTiles.flatMap((tile) => {
        const track = strangers.has(tile) ? undefined : moving(tile);
        return track && !around(tile).some((near) => strangers.has(near)) ? [[tile, track] as const] : [];
      }),
    );
  }

  #expire(now: number): void {
    for (const [tile, { seenAt, gapMs }] of this.#tiles) {
      if (now - seenAt > Math.min(gapMs * 2 + 300, longestGapMs)) this.#tiles.delete(tile);
    }
    this.#neverSettled = this.#neverSettled.filter(({ seenAt }) => now - seenAt <= restlessAfterMs);
  }
}
