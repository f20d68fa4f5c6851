// A picture of each step, for the report of a flow that fails. Until then they are only frames beside the desktop.
import { join } from 'node:path';
import { writeOutput } from '../base/files.ts';
import { intersection, type Rect, wholeOf } from '../base/geometry.ts';
import type { Desktop } from '../library/desktop.ts';
import type { WaiterOptions } from '../library/waiter.ts';
import type { Computer } from '../protocol/computer.ts';
import { keptFrames, type QueryArgs, type QueryName, type QueryResult } from '../protocol/queries.ts';
import type { Sitting } from './context.ts';
import { mayShowCode } from './failures.ts';
import type { Step } from './parse.ts';
import { type StepResult, unpictured } from './results.ts';
import { kindOf } from './step-kinds.ts';

const maxPictures = 2000;
/** For the pictures of one failure. Masking them can be slow, and the latest matter most. */
const developLimitMs = 20_000;
const answerLimitMs = 10_000;

type Shot = { id: number; when: 'before' | 'after'; rings: Rect[] };

type Place = { folder: string; within(path: string): string };

export class Album {
  /** A one-time code may stand on the screen in pieces, which cannot be masked. */
  isWithheld = false;
  readonly #computer: Computer;
  readonly #place: Place;
  readonly #signal: AbortSignal;
  /** Oldest first. */
  readonly #shots = new Map<StepResult, Shot>();
  #written = 0;

  constructor({ computer, waiter }: Desktop, place: Place) {
    this.#computer = computer;
    this.#signal = waiter.signal;
    this.#place = place;
  }

  /** A step is pictured just before its last aimed input, and one that has none at its end. */
  sit(step: Step, desktop: Desktop): Sitting {
    let shot: Shot | undefined;
    let rings: Rect[] = [];
    let [hasAimed, hasEnded] = [false, unpictured.has(step.kind)];
    const keep = async (when: Shot['when']): Promise<void> => {
      const id = await this.#ask('keepFrame', { replaces: shot?.id, isAiming: when === 'before', hasty: true });
      shot = typeof id === 'number' ? { id, when, rings } : undefined;
    };
    const { effect, heals } = kindOf(step);
    const hooks: Pick<WaiterOptions, 'onAim' | 'onSeen'> = {
      onAim: async (boxes) => {
        [rings, hasAimed] = [this.#onScreen(boxes), true];
        if (!hasEnded && !this.isWithheld) await keep('before');
      },
      onSeen: (boxes) => {
        // What `key` and `type` look at is no target of theirs.
        if (!hasAimed && (effect === 'none' || heals)) rings = this.#onScreen(boxes);
      },
    };
    const end = async (result: StepResult | undefined): Promise<void> => {
      if (hasEnded || !result) return;
      hasEnded = true;
      this.isWithheld ||= mayShowCode(step, result.error);
      if (this.isWithheld) return shot && this.#ask('dropFrames', { ids: [shot.id] });
      if (!shot) await keep('after');
      if (shot) this.#shots.set(result, shot);
      const [oldest] = this.#shots.size > keptFrames.count ? this.#shots.keys() : [];
      if (oldest) this.#shots.delete(oldest);
    };
    return { desktop: desktop.with(hooks), end };
  }

  /** Writes the pictures that are still to be written, and names each in its step's result. It never rejects. */
  async develop(): Promise<void> {
    const deadline = performance.now() + developLimitMs;
    const first = this.#written;
    let later = { base64: '', path: '' };
    this.#written += this.#shots.size;
    for (const [index, [result, { id, when, rings }]] of [...[...this.#shots].entries()].reverse()) {
      if (performance.now() > deadline) break;
      const picture = first < maxPictures && (await this.#ask('developFrame', { id }));
      if (!picture) continue;
      const { base64, width, height } = picture;
      if (base64 !== later.base64) {
        const path = join(this.#place.folder, 'steps', `${String(first + index + 1).padStart(4, '0')}.png`);
        const isWritten = await writeOutput(path, Buffer.from(base64, 'base64')).then(
          () => true,
          () => false,
        );
        if (!isWritten) break;
        later = { base64, path: this.#place.within(path) };
      }
      result.picture = { path: later.path, width, height, when, rings };
    }
    await this.forget();
  }

  /** Lets go of the frames of these steps, or of all. */
  async forget(results: StepResult[] = [...this.#shots.keys()]): Promise<void> {
    const ids = results.flatMap((result) => this.#shots.get(result)?.id ?? []);
    for (const result of results) this.#shots.delete(result);
    if (ids.length > 0) await this.#ask('dropFrames', { ids });
  }

  #onScreen(boxes: Rect[]): Rect[] {
    const screen = wholeOf(this.#computer.size);
    return boxes
      .slice(0, 10)
      .flatMap(
        ({ x, y, width, height }) => intersection({ x, y, width: width || 1, height: height || 1 }, screen) ?? [],
      );
  }

  /** No step fails for want of its picture, as in a takeover, nor waits long for it. */
  async #ask<Name extends QueryName>(name: Name, args: QueryArgs<Name>): Promise<QueryResult<Name> | undefined> {
    const limit = new AbortController();
    const stop = (): void => limit.abort();
    const timer = setTimeout(stop, answerLimitMs);
    // Frames are let go of also after an interruption.
    if (name !== 'dropFrames') this.#signal.addEventListener('abort', stop);
    try {
      return name !== 'dropFrames' && this.#signal.aborted
        ? undefined
        : await this.#computer.query(name, args, limit.signal);
    } catch {
      return undefined;
    } finally {
      clearTimeout(timer);
      this.#signal.removeEventListener('abort', stop);
    }
  }
}
