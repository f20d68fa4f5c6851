// A person's keys and pointer, from a viewer. They go the agent's way, through xdotool and in one order.
// x11vnc only shows the screen. So any character gets a key, and we know what a viewer has left held down.
//
// A viewer sends what each key means on the person's own keyboard, with its layout, locks and AltGr already applied.
// So the desktop's locks stay off, and Shift goes down or up as each character needs.
import type { Point } from '../../base/geometry.ts';
import { Queue } from '../../base/poll.ts';
import { isModifier, keysyms, nameOf } from '../../protocol/keys.ts';
import type { XConnection } from '../x/connection.ts';
import type { Keyboard } from './keyboard.ts';
import { backOutOfDrag } from './mouse.ts';
import { down, type InputCommand, moveTo, up, type Xdotool } from './xdotool.ts';

export type KeyInput = { keysym: number; down: boolean };
/** Bit 0 of `mask` is button 1, and so on. */
export type PointerInput = Point & { mask: number };
export type PersonInput = KeyInput | PointerInput;

type InputDevices = { x: XConnection; xdotool: Xdotool; keyboard: Keyboard };

/** Caps, Shift and Num Lock, and Mode_switch, which is a Mac's Option key. */
const locks = new Set([0xffe5, 0xffe6, 0xff7f, 0xff7e]);

/** False for a key that only chooses among the characters of the person's keyboard, and for what is no keysym. */
export function isForDesktop(input: PersonInput): boolean {
  if (!('keysym' in input)) return true;
  const { keysym } = input;
  const choosesLevel = keysym >= 0xfe01 && keysym <= 0xfe13; // AltGr and the like.
  return keysym > 0 && keysym < 0x20000000 && !choosesLevel && !locks.has(keysym);
}

/** The number pad's own arrows would turn into digits under Shift. */
function offTheNumberPad(keysym: number): number {
  if (keysym >= 0xff95 && keysym <= 0xff9d) return keysym - 0xff95 + 0xff50; // Home to Begin.
  return { 0xff9e: 0xff63, 0xff9f: 0xffff }[keysym] ?? keysym; // Insert and Delete.
}

function isLetter(keysym: number): boolean {
  return (keysym >= 0x41 && keysym <= 0x5a) || (keysym >= 0x61 && keysym <= 0x7a);
}

function buttonChanges(before: number, after: number): InputCommand[] {
  return [0, 1, 2, 3, 4, 5, 6, 7]
    .filter((bit) => ((before ^ after) >> bit) & 1)
    .map((bit) => [(after >> bit) & 1 ? 'mousedown' : 'mouseup', bit + 1]);
}

export class Person {
  readonly #devices: InputDevices;
  readonly #queue = new Queue();
  /** The keysym for which each keycode is down. */
  readonly #keys = new Map<number, number>();
  #mask = 0;
  #pressedAt: Point | undefined;
  #lastSender: object | undefined;

  constructor(devices: InputDevices) {
    this.#devices = devices;
  }

  /** The names of the modifiers that are down. */
  get modifiers(): string[] {
    return [...new Set(this.heldModifiers.map(nameOf))];
  }

  get heldModifiers(): number[] {
    return this.heldKeys.filter(isModifier);
  }

  get heldKeys(): number[] {
    return [...this.#keys.values()];
  }

  /** The buttons that are down. */
  get mask(): number {
    return this.#mask;
  }

  /** How many inputs wait for their turn. */
  get backlog(): number {
    return this.#queue.length;
  }

  /** The viewer repeats a held key itself. If X did too, a release that the network held up would type more letters. */
  async arrive(): Promise<void> {
    await this.#devices.keyboard.reset();
    await this.#devices.x.request('ChangeKeyboardControl', { autoRepeatMode: 0 });
  }

  async leave(): Promise<void> {
    await this.letGo();
    await this.#devices.x.request('ChangeKeyboardControl', { autoRepeatMode: 1 });
  }

  send(input: PersonInput, sender: object): Promise<void> {
    this.#lastSender = sender;
    return this.#queue.add(() => {
      if (!('keysym' in input)) return this.#point(input);
      return input.down ? this.#press(input.keysym) : this.#lift((keysym) => keysym === input.keysym);
    });
  }

  /** Resolves when the input that waits has gone to the desktop. */
  delivered(): Promise<void> {
    return this.#queue.add(async () => undefined);
  }

  /** Lifts all that is down, after the input that waits. Given a sender, it does so only if no other has sent since. */
  async letGo(sender?: object): Promise<void> {
    if (sender && sender !== this.#lastSender) return;
    await this.#queue.add(async () => {
      const { xdotool } = this.#devices;
      const releases = buttonChanges(this.#mask, 0);
      this.#mask = 0;
      if (releases.length > 0 && this.#pressedAt) {
        await backOutOfDrag(xdotool, this.#pressedAt);
        await xdotool.send(releases);
      }
      await this.#lift(() => true);
    });
  }

  async #point({ mask, ...at }: PointerInput): Promise<void> {
    const changes = buttonChanges(this.#mask, mask);
    if (this.#mask === 0) this.#pressedAt = at;
    this.#mask = mask;
    await this.#devices.xdotool.send([moveTo(at), ...changes]);
  }

  async #press(keysym: number): Promise<void> {
    // In a shortcut a letter names its key, whatever Caps Lock has made of it.
    const isShortcut = this.modifiers.some((name) => name !== 'shift') && isLetter(keysym);
    const meant = isShortcut ? keysym | 0x20 : offTheNumberPad(keysym);
    const [shift, key] = await this.#devices.keyboard.keysFor([keysyms.shift, meant], new Set(this.#keys.keys()));
    if (!shift || !key) return;
    const isRepeat = this.#keys.has(key.code);
    this.#keys.set(key.code, keysym);
    if (isModifier(keysym)) return isRepeat ? undefined : this.#devices.xdotool.send([down(key.code)]);

    const shifts = this.#codesOf((held) => isModifier(held) && nameOf(held) === 'shift');
    // Only ASCII has keys that Shift changes. With any other, such as Tab or space, it stays as the person holds it.
    const mustBePlain = !key.shifted && !isShortcut && keysym > 0x20 && keysym < 0x7f;
    const added = key.shifted && shifts.length === 0 ? [shift.code] : [];
    const lifted = mustBePlain ? shifts : [];
    await this.#devices.xdotool.send([
      ...(isRepeat ? [key.code, ...lifted] : lifted).map(up),
      ...[...added, key.code, ...lifted].map(down),
      ...added.map(up),
    ]);
  }

  async #lift(which: (keysym: number) => boolean): Promise<void> {
    const codes = this.#codesOf(which).toReversed();
    for (const code of codes) this.#keys.delete(code);
    if (codes.length > 0) await this.#devices.xdotool.send(codes.map(up));
  }

  #codesOf(which: (keysym: number) => boolean): number[] {
    return [...this.#keys].filter(([, keysym]) => which(keysym)).map(([code]) => code);
  }
}
