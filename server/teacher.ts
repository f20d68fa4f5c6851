// Teach mode: notes what a person does through VNC, so that it can become a flow. An ordinary takeover never gets here.
import { DeskhandError } from '../base/errors.ts';
import { contains, grow, type Point } from '../base/geometry.ts';
import { Queue } from '../base/poll.ts';
import { readContext } from '../desktop/find/context.ts';
import type { KeyInput, PersonInput, PointerInput } from '../desktop/input/person.ts';
import type { LocalComputer } from '../desktop/local.ts';
import type { Machine } from '../desktop/machine.ts';
import { toPicture } from '../desktop/screen/frame.ts';
import { popupsOf } from '../desktop/x/stack.ts';
import { isControl, leastHoldMs, type Observed } from '../flow/record/moves.ts';
import type { RecordedStep } from '../flow/record/recorded-step.ts';
import { maxRecordedActions, Recorder } from '../flow/record/recorder.ts';
import { secretName, SecretNames } from '../flow/record/secret-name.ts';
import type { Action, Button } from '../protocol/actions.ts';
import { characterOf, isModifier, nameOf } from '../protocol/keys.ts';
import type { LessonRecord } from '../trace/lesson.ts';
import { Observer } from '../trace/observer.ts';

const buttons: [bit: number, button: Button][] = [
  [1, 'left'],
  [2, 'middle'],
  [4, 'right'],
];
const wheels = [
  [8, 0, -1],
  [16, 0, 1],
  [32, -1, 0],
  [64, 1, 0],
] as const;
const doubleClickMs = 400;
const settleLimitMs = 500;
const typingPauseMs = 300;
const spaceKey = 0x20;
const barReach = 10;

export class Teacher {
  readonly #machine: Machine;
  readonly #record: LessonRecord | undefined;
  readonly #queue = new Queue();
  readonly #observer: Observer;
  readonly #recorder = new Recorder({ maxActions: maxRecordedActions, isPerson: true });
  readonly #secretNames = new SecretNames();
  #inputs = 0;
  #lastPressAt = 0;
  #lastTypedAt = 0;
  #down: { keysym: number; since: number; input?: Observed } | undefined;
  #slidTo: Point | undefined;
  #failure: Error | undefined;

  /** No query runs while a person holds control, so this reads the machine itself. */
  constructor({ machine, clipboard, mask }: LocalComputer, record?: LessonRecord) {
    const { settler, mirror } = machine;
    this.#machine = machine;
    this.#record = record;
    this.#observer = new Observer(async (args) => {
      await settler.beforeInput();
      await settler.settle(AbortSignal.timeout(settleLimitMs)).catch(() => undefined);
      const frame = await mask(await mirror.frame());
      const context = await readContext({ machine, clipboard }, frame, args);
      if (!machine.barePasswords.isShowing) record?.see(toPicture(frame));
      return context;
    });
  }

  /** The input is held back until this resolves, so that the desktop is seen as it was before. */
  notice(input: PersonInput): Promise<void> {
    const receivedAt = performance.now();
    this.#inputs++;
    return this.#queue
      .add(() => ('keysym' in input ? this.#key(input, receivedAt) : this.#pointer(input, receivedAt)))
      .catch((error: Error) => {
        this.#failure ??= error;
      });
  }

  async finish(): Promise<RecordedStep[]> {
    const inputs = this.#inputs;
    const last = await this.#queue.add(() => this.#observer.look());
    if (this.#failure) throw this.#failure;
    // Input that was held back behind the last look belongs to the lesson too.
    if (this.#inputs !== inputs) return this.finish();
    // Only that look shows whether the last text went into a masked field.
    if (!last) throw new DeskhandError('not_recordable', 'The desktop could not be read just now. Save again.');
    this.#recorder.see(last);
    return this.#recorder.steps((action) =>
      action.type === 'type' && action.text
        ? this.#machine.secrets.split(action.text).map((piece) => ({ type: 'type', ...piece }))
        : [action],
    );
  }

  async #key({ keysym, down }: KeyInput, receivedAt: number): Promise<void> {
    if (isModifier(keysym)) return;
    if (!down) return this.#noteHold(keysym, receivedAt);
    const isRepeat = this.#machine.person.heldKeys.includes(keysym);
    await this.#press(keysym, receivedAt);
    this.#down = isRepeat ? undefined : { keysym, since: performance.now(), input: this.#recorder.last };
  }

  /** Most viewers repeat a held key, and each repeat is a press. Without repeats, only a canvas can mind how long it was down. */
  #noteHold(keysym: number, receivedAt: number): void {
    const { input, since = receivedAt } = this.#down?.keysym === keysym ? this.#down : {};
    const holdMs = Math.round((receivedAt - since) / 100) * 100;
    if (!input || input !== this.#recorder.last || input.before.focus?.role !== 'canvas' || holdMs < leastHoldMs)
      return;
    const { action } = input;
    const keys =
      action.type === 'key' ? action.keys : action.type === 'type' && action.text?.length === 1 && nameOf(keysym);
    if (keys) input.action = { type: 'key', keys, holdMs };
  }

  async #press(keysym: number, receivedAt: number): Promise<void> {
    // A key that is held while a button is down goes with that button.
    if (this.#machine.person.mask !== 0 && keysym === spaceKey) return;
    const character = characterOf(keysym);
    const held = this.#machine.person.modifiers;
    const last = this.#recorder.last;
    // Shift is in the character already.
    const isText = character !== undefined && held.every((name) => name === 'shift');
    if (!isText)
      return this.#add({ type: 'key', keys: [...held, character?.toLowerCase() ?? nameOf(keysym)].join('+') });
    // During a pause the app may have moved the focus by itself, as when it asks for a password.
    const hasPaused = receivedAt - this.#lastTypedAt > typingPauseMs;
    if (
      last?.action.type !== 'type' ||
      (hasPaused && (await this.#observer.look())?.focus?.ref !== this.#observer.focus)
    )
      await this.#add({ type: 'type', text: '' });
    this.#lastTypedAt = performance.now();
    const typing = this.#recorder.last;
    if (typing?.action.type !== 'type') return;
    const { focus } = typing.before;
    const pressesControl =
      character === ' ' && !typing.action.text && /^(button|checkbox|radio|switch)$/.test(focus?.role ?? '');
    if (pressesControl) typing.action = { type: 'key', keys: 'space' };
    // A password is never kept, not even until the flow is written.
    else if (focus?.passwordLength === undefined) typing.action.text += character;
    else
      typing.action = { type: 'type', secret: this.#secretNames.for(secretName(focus.target.label), focus.ref ?? '') };
  }

  async #pointer({ x, y, mask }: PointerInput, receivedAt: number): Promise<void> {
    const before = this.#machine.person.mask;
    const [pressed, released] = [mask & ~before, before & ~mask];
    if (pressed) await this.#noteSlide();
    else this.#followPointer({ x, y });
    const held = pressed || released ? this.#takeHeld() : [];
    const hold = held.length > 0 ? held : undefined;
    const last = this.#recorder.last?.action;
    const isNear = last !== undefined && 'x' in last && contains(grow({ x: last.x ?? 0, y: last.y ?? 0 }, 5), { x, y });
    for (const [bit, dx, dy] of wheels) {
      if (!(pressed & bit)) continue;
      if (last?.type === 'scroll' && isNear && String(last.hold) === String(hold))
        Object.assign(last, { dx: (last.dx ?? 0) + dx, dy: (last.dy ?? 0) + dy });
      else await this.#add({ type: 'scroll', x, y, dx, dy, hold });
    }
    for (const [bit, button] of buttons) {
      if (pressed & bit) {
        const isRepeat =
          last?.type === 'click' && last.button === button && isNear && receivedAt - this.#lastPressAt < doubleClickMs;
        if (isRepeat) last.count = Math.min((last.count ?? 1) + 1, 3);
        else await this.#add({ type: 'click', x, y, button, hold });
        // The app counts from when it gets the press, which is now.
        this.#lastPressAt = performance.now();
      } else if (released & bit && last?.type === 'click' && !isNear) {
        Object.assign(this.#recorder.last ?? {}, {
          action: { type: 'mouse_down', x: last.x, y: last.y, button },
          held: last.hold,
        });
        await this.#noteSlide();
        await this.#add({ type: 'mouse_up', x, y, button }, held);
      }
    }
  }

  /** The keys that are down. One that is held for the pointer's sake, as Space is to pan, has typed nothing. */
  #takeHeld(): string[] {
    const { person } = this.#machine;
    const typing = this.#recorder.last?.action;
    if (!person.heldKeys.includes(spaceKey)) return person.modifiers;
    if (typing?.type === 'type' && typing.text?.trim() === '') this.#recorder.takeBack();
    return [...person.modifiers, 'space'];
  }

  /** While a menu is open, sliding along its bar opens another. */
  #followPointer(now: Point): void {
    const { action, before } = this.#recorder.last ?? {};
    const [pressed] = before?.points ?? [];
    const isOnBar = isControl(pressed) && !pressed.inPopup && (pressed.role === 'menuitem' || pressed.target.text);
    if (action?.type === 'click' && isOnBar && Math.abs(now.y - (action.y ?? 0)) <= barReach) this.#slidTo = now;
  }

  async #noteSlide(): Promise<void> {
    const { x, windows } = this.#machine;
    const [point, [from] = []] = [this.#slidTo, this.#recorder.last?.before.points];
    this.#slidTo = undefined;
    if (!point || !isControl(from) || (await popupsOf(x, windows)).every(({ isTooltip }) => isTooltip)) return;
    const move: Action = { type: 'move', ...point };
    const context = await this.#observer.look(move);
    const [to] = context?.points ?? [];
    if (isControl(to) && !to.inPopup && to.name !== from.name) this.#recorder.add(move, context);
  }

  async #add(action: Action, held?: string[]): Promise<void> {
    this.#recorder.add(action, await this.#observer.look(action), { held });
    this.#record?.add(action);
  }
}
