import { codeOf, DeskhandError, messageOf } from '../../base/errors.ts';
import { sleep } from '../../base/poll.ts';
import { isModifier, keysyms } from '../../protocol/keys.ts';
import type { XConnection } from '../x/connection.ts';
import type { Pinger } from '../x/ping.ts';
import type { Windows } from '../x/windows.ts';
import { catchUpLimitMs, type Key, Keymap, notTakingKeys } from './keymap.ts';
import { down, type InputCommand, up, type Xdotool } from './xdotool.ts';

type KeyboardDevices = { x: XConnection; xdotool: Xdotool; windows: Windows; pinger: Pinger };

/** Typing can stop between chunks, and runs no further ahead of the app than `keysAhead`. */
const chunkKeys = 25;
const keysAhead = 200;
/** A dialog may check its fields on a timer, 150 ms in GTK's file chooser, and ignore Enter or a click until then. */
const dialogCheckMs = 200;
const coreKeyboard = 0x100;
const capsLock = 2;

/** These work a button that has the focus. */
const pressingKeys = new Set([keysyms.enter, 0x20]);
/** After these, the app is expected to move the focus. */
const leavingKeys = new Set<number>([keysyms.enter, keysyms.tab]);

const chord = (codes: number[]): InputCommand[] => [...codes.map(down), ...codes.toReversed().map(up)];

function noKeyLeft(): DeskhandError {
  return new DeskhandError('too_many', 'Too many keys are held down to press another. Lift some first.');
}

export class TypingError extends DeskhandError {
  readonly sent: number;

  constructor(cause: unknown, sent: number, total: number) {
    super(codeOf(cause) ?? 'input_failed', `${messageOf(cause)} ${sent} of ${total} characters were sent.`, { cause });
    this.sent = sent;
  }
}

export class Keyboard {
  readonly heldKeysyms = new Set<number>();
  readonly #devices: KeyboardDevices;
  readonly #keymap: Keymap;
  /** Keycodes that were put down on purpose, and stay down between batches. */
  readonly #held = new Set<number>();

  constructor(devices: KeyboardDevices) {
    this.#devices = devices;
    this.#keymap = new Keymap(devices.x, devices.pinger);
  }

  async assertFocus(meant: number | undefined): Promise<void> {
    const { windows } = this.#devices;
    const active = meant ? await windows.activeAfterArrivals() : meant;
    if (active === meant) return;
    const { title } = await windows.info(active ?? 0);
    const taker = title ? `The window ${JSON.stringify(title)}` : 'Another window';
    throw new DeskhandError('focus_lost', `${taker} took the focus, so no more keys were sent.`);
  }

  /**
   * Types exactly these characters, whatever is held or locked. It stops if another window takes the focus, unless an
   * Enter or a Tab in the text has led there. A failure says how many characters were sent.
   */
  async type(text: number[], signal: AbortSignal): Promise<void> {
    const { xdotool, windows, pinger } = this.#devices;
    let sent = 0;
    try {
      const [shift = 0] = await this.#codesOf([keysyms.shift], signal);
      const stroke = ({ code, shifted }: Key): InputCommand[] => chord(shifted ? [shift, code] : [code]);
      await this.#withPlainKeyboard(async () => {
        let confirmed = 0;
        let meant = text.some((keysym) => keysym !== keysyms.enter) ? await windows.activeAfterArrivals() : 0;
        const sendUpTo = async (end: number): Promise<void> => {
          while (sent < end) {
            const window = await windows.active();
            const keys = await this.#keymap.keysFor(text, { start: sent, end, window, held: this.#held, signal });
            if (keys.length === 0) throw noKeyLeft();
            while (keys.length > 0) {
              // A dialog would also get the keys that its app has not yet taken when it opens.
              const mayPress = meant !== 0 && sent > confirmed && pressingKeys.has(text[sent] ?? 0);
              if (mayPress || sent - confirmed >= keysAhead) {
                if (!(await pinger.drain(await windows.active(), catchUpLimitMs, signal))) throw notTakingKeys();
                confirmed = sent;
              }
              signal.throwIfAborted();
              await this.assertFocus(meant || undefined);
              const ahead = text.slice(sent, sent + Math.min(chunkKeys, keys.length));
              const pause = meant ? ahead.findIndex((keysym, index) => index > 0 && pressingKeys.has(keysym)) : -1;
              const chunk = keys.splice(0, pause === -1 ? ahead.length : pause);
              await xdotool.send(chunk.flatMap(stroke));
              if (ahead.slice(0, chunk.length).some((keysym) => leavingKeys.has(keysym))) meant = 0;
              sent += chunk.length;
            }
          }
        };
        await sendUpTo(text.findLastIndex((keysym) => keysym !== keysyms.enter) + 1);
        if (sent > 0) await this.#letDialogCheck(signal);
        await sendUpTo(text.length);
      });
    } catch (error) {
      throw new TypingError(error, sent, text.length);
    }
  }

  async press(keys: number[], { repeat = 1, holdMs = 0 }, signal: AbortSignal): Promise<void> {
    const codes = await this.#freeCodesOf(keys, signal);
    for (let count = 0; count < repeat; count++) {
      signal.throwIfAborted();
      if (holdMs > 0) await this.#holding(codes, () => sleep(holdMs, signal));
      else await this.#devices.xdotool.send(chord(codes));
    }
  }

  async whileHolding<Result>(keys: number[], work: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
    if (keys.length === 0) return work();
    return this.#holding(await this.#freeCodesOf(keys, signal), work);
  }

  async down(keys: number[], signal: AbortSignal): Promise<void> {
    const codes = await this.#freeCodesOf(keys, signal);
    for (const code of codes) this.#held.add(code);
    for (const key of keys) this.heldKeysyms.add(key);
    await this.#devices.xdotool.send(codes.map(down));
  }

  async up(keys: number[], signal: AbortSignal): Promise<void> {
    const codes = await this.#codesOf(keys, signal);
    for (const code of codes) this.#held.delete(code);
    for (const key of keys) this.heldKeysyms.delete(key);
    await this.#devices.xdotool.send(codes.toReversed().map(up));
  }

  /** Asks X what is down, so it also covers keys that a dead xdotool left. */
  async releaseAll(): Promise<void> {
    this.#held.clear();
    this.heldKeysyms.clear();
    const bits = await this.#devices.x.request('QueryKeymap');
    const codes = Array.from({ length: 256 }, (_, code) => code).filter(
      (code) => (bits[code >> 3] ?? 0) & (1 << (code & 7)),
    );
    if (codes.length > 0) await this.#devices.xdotool.send(codes.map(up));
  }

  /** A key for each keysym, to be pressed in the active window. The keys in `held` keep their meaning. */
  async keysFor(
    wanted: number[],
    held: Set<number>,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<Key[]> {
    const keys = await this.#keymap.keysFor(wanted, { window: await this.#devices.windows.active(), held, signal });
    if (keys.length < wanted.length) throw noKeyLeft();
    return keys;
  }

  forgetLentKeys(): Promise<void> {
    return this.#keymap.forget(this.#held);
  }

  /** Lifts every key, and turns every lock off. */
  async reset(): Promise<void> {
    await this.releaseAll();
    (await this.#devices.x.extension('xkb')).LatchLockState(coreKeyboard, 0xff, 0, false, 0, 0, 0, false, 0);
  }

  async #letDialogCheck(signal: AbortSignal): Promise<void> {
    const { windows, pinger } = this.#devices;
    const window = await windows.active();
    if (!(await windows.isDialog(window)) || !(await pinger.drain(window, catchUpLimitMs, signal))) return;
    await sleep(dialogCheckMs, signal);
    await pinger.drain(window, catchUpLimitMs, signal);
  }

  async #holding<Result>(codes: number[], work: () => Promise<Result>): Promise<Result> {
    await this.#devices.xdotool.send(codes.map(down));
    try {
      return await work();
    } finally {
      await this.#devices.xdotool.send(codes.toReversed().map(up));
    }
  }

  /** Keycodes in the order in which they go down: modifiers first, and Shift before a key that needs it. */
  async #codesOf(keys: number[], signal: AbortSignal): Promise<number[]> {
    const ordered = [...keys.filter(isModifier), ...keys.filter((key) => !isModifier(key))];
    const [shift, ...found] = await this.keysFor([keysyms.shift, ...ordered], this.#held, signal);
    return [...new Set(found.flatMap(({ code, shifted }) => (shifted && shift ? [shift.code, code] : [code])))];
  }

  /** Leaves out keys that are held already, so that they are still down afterwards. */
  async #freeCodesOf(keys: number[], signal: AbortSignal): Promise<number[]> {
    return (await this.#codesOf(keys, signal)).filter((code) => !this.#held.has(code));
  }

  /** Lifts held keys and Caps Lock for the time of `work`. */
  async #withPlainKeyboard(work: () => Promise<void>): Promise<void> {
    const { x, xdotool } = this.#devices;
    const xkb = await x.extension('xkb');
    const { lockedMods } = await x.reply<{ lockedMods: number }>((done) => xkb.GetState(coreKeyboard, done));
    const setCapsLock = async (value: number): Promise<void> => {
      if (!(lockedMods & capsLock)) return;
      xkb.LatchLockState(coreKeyboard, capsLock, value, false, 0, 0, 0, false, 0);
      await x.sync();
    };
    const held = [...this.#held];
    if (held.length > 0) await xdotool.send(held.map(up));
    await setCapsLock(0);
    try {
      await work();
    } finally {
      await setCapsLock(capsLock);
    }
    if (held.length > 0) await xdotool.send(held.map(down));
  }
}
