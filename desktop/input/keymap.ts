// Finds a key for each keysym, and lends spare keys to those that have none.
//
// An app reads the keymap when it handles a key, not when the key was pressed. So a lent key is never given back on
// a timer: it stays bound, and is lent again only after every app that was sent it has caught up.
import { DeskhandError } from '../../base/errors.ts';
import type { XConnection } from '../x/connection.ts';
import type { Pinger } from '../x/ping.ts';

export type Key = { code: number; shifted: boolean };
type KeysRequest = { start?: number; end?: number; window: number; held: Set<number>; signal: AbortSignal };

const firstKeycode = 8;
/** Media keys and unassigned codes, first and last of each run. The codes between the runs carry modifiers. */
const spareRuns = [
  [147, 202],
  [208, 255],
] as const;
const spareCodes = spareRuns.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, i) => first + i));
const spare = new Set(spareCodes);

export const catchUpLimitMs = 30_000;

export class Keymap {
  readonly #x: XConnection;
  readonly #pinger: Pinger;
  /** The spare keys, longest unused first. */
  readonly #byAge = new Set(spareCodes);
  /** Lent keys that were pressed since the apps last caught up, and the windows that were sent them. */
  readonly #inFlight = new Set<number>();
  readonly #receivers = new Set<number>();
  #hasLent = false;

  constructor(x: XConnection, pinger: Pinger) {
    this.#x = x;
    this.#pinger = pinger;
  }

  /**
   * Keys for the keysyms from `start` to `end`, as far as there are keys to go round, with one change to the keymap.
   * `window` is where they will be sent, and the keys in `held` keep their meaning.
   */
  async keysFor(
    keysyms: readonly number[],
    { start = 0, end: last = keysyms.length, window, held, signal }: KeysRequest,
  ): Promise<Key[]> {
    // Read afresh each time, since an app may have changed it.
    const rows = await this.#x.request('GetKeyboardMapping', firstKeycode, 256 - firstKeycode);
    const known = indexKeys(rows);
    const kept = new Set([...held].filter((code) => spare.has(code)));
    const missing = new Set<number>();
    let end = start;
    for (; end < last; end++) {
      const keysym = keysyms[end] ?? 0;
      const key = known.get(keysym);
      if (key ? !spare.has(key.code) || kept.has(key.code) : missing.has(keysym)) continue;
      if (kept.size + missing.size === spareCodes.length) break;
      if (key) kept.add(key.code);
      else missing.add(keysym);
    }
    if (missing.size > 0) {
      const codes = [...this.#byAge].filter((code) => !kept.has(code)).slice(0, missing.size);
      if (codes.some((code) => this.#inFlight.has(code))) await this.#letAppsCatchUp(signal);
      const lent = new Map([...missing].map((keysym, index) => [codes[index] ?? 0, keysym]));
      this.#hasLent = true;
      await this.#bind(lent, rows);
      for (const [code, keysym] of lent) known.set(keysym, { code, shifted: false });
      for (const code of codes) kept.add(code);
    }
    for (const code of kept) {
      this.#byAge.delete(code);
      this.#byAge.add(code);
      this.#inFlight.add(code);
      this.#receivers.add(window);
    }
    return keysyms.slice(start, end).flatMap((keysym) => known.get(keysym) ?? []);
  }

  /** Empties every spare key, so that the keymap tells nothing of what was typed. */
  async forget(held: Set<number>): Promise<void> {
    if (!this.#hasLent) return;
    await this.#letAppsCatchUp(new AbortController().signal).catch(() => undefined);
    const rows = await this.#x.request('GetKeyboardMapping', firstKeycode, 256 - firstKeycode);
    await this.#bind(new Map(spareCodes.filter((code) => !held.has(code)).map((code) => [code, 0])), rows);
    this.#hasLent = false;
  }

  async #letAppsCatchUp(signal: AbortSignal): Promise<void> {
    for (const window of this.#receivers) {
      const caughtUp = await this.#pinger.drain(window, catchUpLimitMs, signal);
      this.#receivers.delete(window);
      if (!caughtUp) throw notTakingKeys();
    }
    this.#inFlight.clear();
  }

  async #bind(lent: Map<number, number>, rows: number[][]): Promise<void> {
    await Promise.all(
      spareRuns.flatMap(([low, high]) => {
        const codes = [...lent.keys()].filter((code) => code >= low && code <= high);
        if (codes.length === 0) return [];
        const first = Math.min(...codes);
        const run = Array.from({ length: Math.max(...codes) - first + 1 }, (_, index) => {
          const keysym = lent.get(first + index) ?? rows[first + index - firstKeycode]?.[0] ?? 0;
          // The same keysym with and without Shift, or X would make a capital letter the shifted form of the small one.
          return [keysym, keysym];
        });
        return this.#x.request('ChangeKeyboardMapping', first, 2, run.flat());
      }),
    );
  }
}

export function notTakingKeys(): DeskhandError {
  return new DeskhandError(
    'not_responding',
    `The app has not read the keys that were sent to it for ${catchUpLimitMs / 1000} s.`,
  );
}

/** The lowest keycode wins, as the main block of the keyboard comes first. Spare keys count only unshifted. */
function indexKeys(rows: number[][]): Map<number, Key> {
  const keys = new Map<number, Key>();
  rows.forEach(([plain, shifted], index) => {
    const code = firstKeycode + index;
    if (plain && !keys.has(plain)) keys.set(plain, { code, shifted: false });
    if (shifted && !keys.has(shifted) && !spare.has(code) && !isKeypadNumber(shifted)) {
      keys.set(shifted, { code, shifted: true });
    }
  });
  return keys;
}

/** These depend on Num Lock, not on Shift, so they get keys of their own. */
function isKeypadNumber(keysym: number): boolean {
  return keysym >= 0xffac && keysym <= 0xffb9;
}
