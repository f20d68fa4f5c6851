// Learns which parts of the screen move by themselves (a video, a spinner, a caret), so that no step waits for them.
import { area, contains, grow, intersection, type Rect, union } from '../geometry.ts';

type Track = { covered: Rect; latest: Rect; since: number; seenAt: number; gapMs: number; count: number };

/** An area is restless once it has changed this often, over this long, with no input in between. */
const restlessCount = 3;
const restlessAfterMs = 600;
const longestGapMs = 1500;
const maxTracks = 64;

function isCaret({ width, height }: Rect): boolean {
  return width <= 3 && height <= 64;
}

function isRestless(track: Track): boolean {
  return track.count >= restlessCount && track.seenAt - track.since >= restlessAfterMs;
}

/** A box belongs to a track if it lies where the track has been, or looks like the same thing having moved on. */
function explains(track: Track, box: Rect): boolean {
  if (contains(track.covered, box)) return true;
  if (isCaret(track.covered)) return false; // Or it would hide the letter typed beside it.
  return intersection(grow(track.latest, 32), box) !== undefined && area(box) <= 4 * area(track.latest);
}

export class Motion {
  #tracks: Track[] = [];
  /** The tracks that were restless before the last input, and so are no effect of it. */
  #background: Track[] = [];

  record(boxes: Rect[], now: number): void {
    this.#expire(now);
    for (const box of boxes) {
      const track = this.#tracks.find((candidate) => explains(candidate, box));
      if (!track) {
        this.#tracks.push({ covered: box, latest: box, since: now, seenAt: now, gapMs: longestGapMs, count: 1 });
        continue;
      }
      track.covered = union(track.covered, box);
      if (track.seenAt === now) {
        track.latest = union(track.latest, box);
        continue;
      }
      // A track that has been slow stays slow for a while: a fast look at a slow clock must not end it.
      const gapMs = track.count === 1 ? now - track.seenAt : Math.max(now - track.seenAt, track.gapMs * 0.9);
      Object.assign(track, { latest: box, gapMs, seenAt: now, count: track.count + 1 });
    }
    this.#tracks.length = Math.min(this.#tracks.length, maxTracks);
  }

  /** Input is about to be sent. What changes from here on may be its effect, unless it was restless already. */
  beforeInput(now: number): void {
    this.#expire(now);
    this.#tracks = this.#tracks.filter(isRestless);
    this.#background = [...this.#tracks];
  }

  /** What changed while a drag, a held key or long typing went on did not move by itself. */
  afterInput(): void {
    this.#tracks = [...this.#background];
  }

  /** Takes an area as restless at once, because a whole wait for it was in vain. */
  giveUpOn(covered: Rect, now: number): void {
    const since = now - restlessAfterMs;
    this.#tracks.unshift({ covered, latest: covered, since, seenAt: now, gapMs: 200, count: restlessCount });
  }

  isBackground(box: Rect): boolean {
    return this.#background.some((track) => explains(track, box));
  }

  restless(now: number): Rect[] {
    this.#expire(now);
    return this.#tracks.filter(isRestless).map((track) => track.covered);
  }

  /** Whether anything larger than a caret is moving by itself. */
  isAnimating(now: number): boolean {
    return this.restless(now).some((rect) => !isCaret(rect));
  }

  #expire(now: number): void {
    const alive = (track: Track): boolean => now - track.seenAt <= Math.min(track.gapMs * 2 + 300, longestGapMs);
    this.#tracks = this.#tracks.filter(alive);
    this.#background = this.#background.filter(alive);
  }
}
