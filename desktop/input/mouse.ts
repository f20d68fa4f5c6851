import { contains, grow, type Point } from '../../base/geometry.ts';
import { sleep } from '../../base/poll.ts';
import type { Button } from '../../protocol/actions.ts';
import type { XConnection } from '../x/connection.ts';
import { type InputCommand, moveTo, type Xdotool } from './xdotool.ts';

const buttonNumbers: Record<Button, number> = { left: 1, middle: 2, right: 3, back: 8, forward: 9 };

/** Toolkits join two presses into a double click up to 500 ms and a few pixels apart. */
const doubleClickMs = 520;
const doubleClickPixels = 10;

/** Toolkits start a drag only after some movement, and must hear back from the target before they can drop. */
const dragPace = { holdMs: 50, steps: 10, stepMs: 20, restMs: 100 };

const pressAndRelease = (button: number): InputCommand[] => [
  ['mousedown', button],
  ['mouseup', button],
];

/** Chromium takes two presses in the same millisecond for one press, told twice. */
const betweenClicks: InputCommand = ['sleep', 2];

/** Letting go where the pointer is now could drop a file or pick a menu's item. */
export async function backOutOfDrag(xdotool: Xdotool, pressedAt: Point): Promise<void> {
  await xdotool.send([moveTo(pressedAt)]);
  await sleep(dragPace.restMs);
}

export class Mouse {
  /** The wheel has turned since the last press. */
  hasScrolled = false;
  readonly #x: XConnection;
  readonly #xdotool: Xdotool;
  readonly #held = new Set<number>();
  #lastPress: { at: Point; button: Button; time: number } | undefined;

  constructor(x: XConnection, xdotool: Xdotool) {
    this.#x = x;
    this.#xdotool = xdotool;
  }

  get isHolding(): boolean {
    return this.#held.size > 0;
  }

  async position(): Promise<Point> {
    const { rootX, rootY } = await this.#x.request('QueryPointer', this.#x.root);
    return { x: rootX, y: rootY };
  }

  move(to: Point): Promise<void> {
    return this.#xdotool.send([moveTo(to)]);
  }

  async click(at: Point, button: Button, count: number, signal: AbortSignal): Promise<void> {
    const number = buttonNumbers[button];
    await this.#press(
      at,
      button,
      Array.from({ length: count }, () => [betweenClicks, ...pressAndRelease(number)])
        .flat()
        .slice(1),
      signal,
      count > 1,
    );
    this.#held.delete(number);
  }

  async down(at: Point, button: Button, signal: AbortSignal): Promise<void> {
    this.#held.add(buttonNumbers[button]);
    await this.#press(at, button, [['mousedown', buttonNumbers[button]]], signal);
  }

  /** Moving with a button down is a drag, however it was asked for, so it goes at a drag's pace. */
  async glide(to: Point, signal: AbortSignal): Promise<void> {
    if (this.#held.size === 0) return this.move(to);
    await this.#follow([await this.position(), to], signal);
  }

  async up(at: Point | undefined, button: Button, signal: AbortSignal): Promise<void> {
    if (at) await this.glide(at, signal);
    await this.#xdotool.send([['mouseup', buttonNumbers[button]]]);
    this.#held.delete(buttonNumbers[button]);
  }

  async drag(path: Point[], button: Button, signal: AbortSignal): Promise<void> {
    await this.down(path[0] ?? (await this.position()), button, signal);
    try {
      await this.#follow(path, signal);
    } catch (error) {
      await this.#goBack();
      throw error;
    } finally {
      await this.up(undefined, button, signal);
    }
  }

  async scroll(at: Point, dx: number, dy: number, signal: AbortSignal): Promise<void> {
    await this.move(at);
    this.hasScrolled = true;
    const notches = [
      ...Array<number>(Math.abs(dy)).fill(dy < 0 ? 4 : 5),
      ...Array<number>(Math.abs(dx)).fill(dx < 0 ? 6 : 7),
    ];
    for (const number of notches) {
      signal.throwIfAborted();
      await this.#xdotool.send(pressAndRelease(number));
    }
  }

  /** Covers buttons that a dead xdotool left down too. X reports the first three; the others only we can have pressed. */
  async releaseAll(): Promise<void> {
    const { keyMask } = await this.#x.request('QueryPointer', this.#x.root);
    const numbers = new Set([...this.#held, ...[1, 2, 3].filter((number) => keyMask & (0x80 << number))]);
    await this.#goBack();
    this.#held.clear();
    if (numbers.size > 0) await this.#xdotool.send([...numbers].map((number) => ['mouseup', number]));
  }

  async #goBack(): Promise<void> {
    if (this.#held.size > 0 && this.#lastPress) await backOutOfDrag(this.#xdotool, this.#lastPress.at);
  }

  /**
   * Only a press that would merge with the last one into a double click has to wait. GTK 3's lists miscount a double click
   * that follows a click on any other row, so that one waits wherever it is.
   */
  async #press(
    at: Point,
    button: Button,
    commands: InputCommand[],
    signal: AbortSignal,
    isMultiple = false,
  ): Promise<void> {
    const last = this.#lastPress;
    if (last?.button === button && (isMultiple || contains(grow(last.at, doubleClickPixels), at))) {
      const leftMs = last.time + doubleClickMs - performance.now();
      if (leftMs > 0) await sleep(leftMs, signal);
    }
    signal.throwIfAborted();
    try {
      await this.#xdotool.send([moveTo(at), ...commands]);
    } finally {
      // A press that was not confirmed may have happened. Backing out to the one before it would make a drag of it.
      this.#lastPress = { at, button, time: performance.now() };
    }
    this.hasScrolled = false;
  }

  async #follow(path: Point[], signal: AbortSignal): Promise<void> {
    const [start, ...stops] = path;
    if (!start || stops.every(({ x, y }) => x === start.x && y === start.y)) return;
    const steps = Math.ceil(dragPace.steps / stops.length);
    await sleep(dragPace.holdMs, signal);
    let from = start;
    for (const to of stops) {
      for (let step = 1; step <= steps; step++) {
        const along = (a: number, b: number): number => Math.round(a + ((b - a) * step) / steps);
        await this.move({ x: along(from.x, to.x), y: along(from.y, to.y) });
        await sleep(dragPace.stepMs, signal);
      }
      from = to;
    }
    await sleep(dragPace.restMs, signal);
  }
}
