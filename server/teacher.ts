// Teach mode: notes what a person does through VNC, so that it can become a flow. An ordinary takeover never gets here.
import type { Action, Button } from '../desktop/actions.ts';
import { type Context, readContext } from '../desktop/find/context.ts';
import { contains, grow, type Point } from '../desktop/geometry.ts';
import { characterOf, isModifier, nameOf } from '../desktop/input/keys.ts';
import type { KeyInput, PersonInput, PointerInput } from '../desktop/input/person.ts';
import type { LocalComputer } from '../desktop/local.ts';
import type { Machine } from '../desktop/machine.ts';
import { Queue } from '../desktop/poll.ts';
import { distil, type Step } from '../flow/record/distil.ts';
import { SecretNames, secretName } from '../flow/record/secret-name.ts';
import { type Observed, toMoves, withHovers } from '../flow/record/moves.ts';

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
const maxActions = 5000;

export class Teacher {
  readonly #machine: Machine;
  readonly #masked: LocalComputer['mask'];
  readonly #queue = new Queue();
  readonly #observed: Observed[] = [];
  readonly #secretNames = new SecretNames();
  #inputs = 0;
  #lastPressAt = 0;
  #lastTypedAt = 0;
  #focus: string | undefined;
  #failure: Error | undefined;

  constructor({ machine, mask }: LocalComputer) {
    this.#masked = mask;
    this.#machine = machine;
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

  async finish(): Promise<Step[]> {
    const inputs = this.#inputs;
    const last = await this.#queue.add(() => this.#context());
    if (this.#failure) throw this.#failure;
    // Input that was held back behind the last look belongs to the lesson too.
    if (this.#inputs !== inputs) return this.finish();
    const observed = this.#observed.flatMap(({ action, before }): Observed[] =>
      action.type === 'type' && action.text
        ? this.#machine.secrets.split(action.text).map((piece) => ({ action: { type: 'type', ...piece }, before }))
        : [{ action, before }],
    );
    return distil(withHovers(toMoves(observed, last)));
  }

  async #key({ keysym, down }: KeyInput, receivedAt: number): Promise<void> {
    if (!down || isModifier(keysym)) return;
    const character = characterOf(keysym);
    const held = this.#machine.person.modifiers;
    const last = this.#observed.at(-1);
    // Shift is in the character already.
    const isText = character !== undefined && held.every((name) => name === 'shift');
    if (!isText)
      return this.#add({ type: 'key', keys: [...held, character?.toLowerCase() ?? nameOf(keysym)].join('+') });
    // During a pause the app may have moved the focus by itself, as when it asks for a password.
    const hasPaused = receivedAt - this.#lastTypedAt > typingPauseMs;
    if (last?.action.type !== 'type' || (hasPaused && (await this.#context()).focus?.ref !== this.#focus))
      await this.#add({ type: 'type', text: '' });
    this.#lastTypedAt = performance.now();
    const typing = this.#observed.at(-1);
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
    const { mask: before, modifiers } = this.#machine.person;
    const [pressed, released] = [mask & ~before, before & ~mask];
    const last = this.#observed.at(-1)?.action;
    const isNear = last !== undefined && 'x' in last && contains(grow({ x: last.x ?? 0, y: last.y ?? 0 }, 5), { x, y });
    for (const [bit, dx, dy] of wheels) {
      if (!(pressed & bit)) continue;
      if (last?.type === 'scroll') Object.assign(last, { dx: (last.dx ?? 0) + dx, dy: (last.dy ?? 0) + dy });
      else await this.#add({ type: 'scroll', x, y, dx, dy }, { x, y });
    }
    for (const [bit, button] of buttons) {
      if (pressed & bit) {
        const isRepeat =
          last?.type === 'click' && last.button === button && isNear && receivedAt - this.#lastPressAt < doubleClickMs;
        if (isRepeat) last.count = Math.min((last.count ?? 1) + 1, 3);
        else
          await this.#add(
            { type: 'click', x, y, button, hold: modifiers.length > 0 ? modifiers : undefined },
            { x, y },
          );
        // The app counts from when it gets the press, which is now.
        this.#lastPressAt = performance.now();
      } else if (released & bit && last?.type === 'click' && !isNear) {
        Object.assign(this.#observed.at(-1) ?? {}, { action: { type: 'mouse_down', x: last.x, y: last.y, button } });
        await this.#add({ type: 'mouse_up', x, y, button }, { x, y });
      }
    }
  }

  async #add(action: Action, point?: Point): Promise<void> {
    if (this.#observed.length >= maxActions)
      throw new Error(`A recording holds at most ${maxActions} actions. Teach it in parts.`);
    const before = await this.#context(point);
    this.#focus = before.focus?.ref;
    this.#observed.push({ action, before });
  }

  async #context(point?: Point): Promise<Context> {
    const { settler, mirror } = this.#machine;
    await settler.beforeInput();
    await settler.settle(AbortSignal.timeout(settleLimitMs)).catch(() => undefined);
    return readContext(this.#machine, await this.#masked(await mirror.frame()), {
      scrolled: this.#observed.at(-1)?.action.type === 'scroll',
      points: point ? [point] : [],
      watch: this.#focus,
    });
  }
}
