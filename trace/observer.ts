// Sees what each input is about to be done to, for a run, an MCP client and Teach alike. Flows are recorded from this.
import { type Action, type ActionOf, aimOf, isInput } from '../protocol/actions.ts';
import { focusMovers, type InputContext } from '../protocol/context.ts';
import { isPasteKey } from '../protocol/pasting.ts';
import type { QueryArgs } from '../protocol/queries.ts';
import type { SentAction } from '../protocol/relayed.ts';
import { showKeystrokes, withSecrets } from '../protocol/secrets.ts';

type Deliver = (piece: Action, context: InputContext | undefined, isLast: boolean) => Promise<SentAction>;

/** A secret goes by itself. So does each value of a one-line field, so that the record shows which field got which. */
export function firstPiece(text: string, secrets: string[], movers: string[]): [piece: Action, rest: string] {
  const parts = withSecrets(text, secrets);
  const secretAt = parts.findIndex((part) => typeof part !== 'string');
  if (typeof parts[0] === 'object') return [{ type: 'type', ...parts[0] }, showKeystrokes(parts.slice(1))];
  const mover = movers.find((each) => text.startsWith(each));
  if (mover) return [{ type: 'key', keys: mover === '\t' ? 'Tab' : 'Enter' }, text.slice(mover.length)];
  const plain = secretAt === -1 ? text : showKeystrokes(parts.slice(0, secretAt));
  const end = Math.min(plain.length, ...movers.map((each) => plain.indexOf(each)).filter((at) => at !== -1));
  return [{ type: 'type', text: text.slice(0, end) }, text.slice(end)];
}

/** A login that is typed in one go has a line or two. More is a script. */
const maxLinesOfLogin = 3;
const maxStopsInMenu = 10;

/** Where only the pixels tell a password, they must be seen before a tab or a line break changes them. */
function moversIn(text: string, context: InputContext | undefined): string[] {
  const isWatched = context?.echoMark !== undefined && text.split(/[\t\n]/).length <= maxLinesOfLogin + 1;
  return focusMovers(isWatched ? { mayBeMasked: true } : context);
}

function startsInMenu(
  { button = 'left', hold = [], path }: ActionOf<'drag'>,
  context: InputContext | undefined,
): boolean {
  const [start] = context?.points ?? [];
  const isPlain = button === 'left' && hold.length === 0 && path.length <= maxStopsInMenu;
  return isPlain && start !== undefined && 'role' in start && start.role === 'menuitem';
}

export class Observer {
  /** The names that `${NAME}` stands for in typed text. */
  secrets: string[] = [];
  readonly #read: (args: QueryArgs<'context'>) => Promise<InputContext>;
  /** The control that had the keyboard before the last input. */
  focus: string | undefined;
  #hasScrolled = false;
  #echoSince: number | undefined;

  constructor(read: (args: QueryArgs<'context'>) => Promise<InputContext>) {
    this.#read = read;
  }

  /** How things stand before this input, or with none, after the last. Not knowing must never fail an input. */
  async look(action?: Action): Promise<InputContext | undefined> {
    const scrolled = this.#hasScrolled && action?.type !== 'scroll';
    const mayPaste = action && (isPasteKey(action) || action.type === 'click' || action.type === 'mouse_up');
    const request = { ...aimOf(action), watch: this.focus, scrolled, echoSince: this.#echoSince, mayPaste };
    const context = await this.#read(request).catch(() => undefined);
    if (action) this.#echoSince = action.type === 'type' ? context?.echoMark : undefined;
    if (action && action.type !== 'move') this.#hasScrolled = action.type === 'scroll';
    if (action) this.focus = context?.focus?.ref;
    return context;
  }

  /** Hands an action to `deliver` piece by piece, up to the first that fails, and reports on it as one. */
  async send(action: Action, deliver: Deliver): Promise<SentAction> {
    const context = isInput(action) ? await this.look(action) : undefined;
    if (action.type === 'drag' && startsInMenu(action, context)) return this.#dragInMenu(action, context, deliver);
    if (action.type !== 'type' || !action.text) return deliver(action, context, true);
    const [piece, rest] = firstPiece(action.text, this.secrets, moversIn(action.text, context));
    const first = await deliver(piece, context, !rest);
    if (!rest || first.status !== 'ok') return first;
    const later = await this.send({ type: 'type', text: rest }, deliver);
    const sent = (piece.type === 'type' ? Array.from(piece.text ?? '').length : 1) + (later.sent ?? 0);
    return {
      ...later,
      ...(later.error && { sent }),
      screen: later.screen === 'unchanged' ? first.screen : later.screen,
    };
  }

  /** The item that it ends on shows only once the press has opened the menu. */
  async #dragInMenu(
    { path }: ActionOf<'drag'>,
    context: InputContext | undefined,
    deliver: Deliver,
  ): Promise<SentAction> {
    const [start, ...stops] = path;
    let sent = await deliver(
      { type: 'mouse_down', ...start },
      context && { ...context, points: context.points.slice(0, 1) },
      false,
    );
    if (sent.status !== 'ok') return sent;
    for (const stop of stops) if (sent.status === 'ok') sent = await this.send({ type: 'move', ...stop }, deliver);
    const release = await this.send({ type: 'mouse_up', ...(sent.status === 'ok' ? stops.at(-1) : start) }, deliver);
    return { ...(sent.status === 'ok' ? release : sent), screen: 'changed' };
  }
}
