// Turns moves into the few steps that a person would write, with those that get each window ready.
import { isHistoryMove } from '../../protocol/browser.ts';
import type { ContextWindow, InputContext } from '../../protocol/context.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import { frontOf, goingTo, isOnWeb } from './browsing.ts';
import type { Move } from './moves.ts';
import { stepsFor } from './patterns.ts';
import type { RecordedStep } from './recorded-step.ts';
import { withoutEmptyTitles } from './untitled.ts';

const findsItsOwn = ({ kind, args, fragile }: RecordedStep): boolean =>
  ['fill', 'click', 'check', 'uncheck', 'select'].includes(kind) &&
  !fragile &&
  ((args as WrittenTarget).label ?? (args as WrittenTarget).name) !== undefined;

/** Tabbing and scrolling only lead to a target, and a step that names its target gets there by itself. */
function withoutTravel(steps: RecordedStep[]): RecordedStep[] {
  return steps.reduceRight<RecordedStep[]>((later, step) => {
    const [next] = later;
    if (next && step.travels && findsItsOwn(next) && (next.args as WrittenTarget).role !== 'cell') return later;
    if (next?.kind === 'type' && step.kind === 'type' && !next.secret && !step.secret) {
      const scene = step.scene && next.scene && { before: step.scene.before, after: next.scene.after };
      return [{ kind: 'type', args: `${String(step.args)}${String(next.args)}`, scene }, ...later.slice(1)];
    }
    return [step, ...later];
  }, []);
}

function opening({ command, document }: ContextWindow): RecordedStep {
  if (document === undefined) return { kind: 'open', args: command };
  const isFound = command.at(-1)?.endsWith(`/${document}`);
  const review = isFound
    ? `${document} was open already. The flow opens it.`
    : `${document} was open already, and was not found. Add its path to the command.`;
  return { kind: 'open', args: { command, window: document }, reviews: [review] };
}

/** Follows which window a replay has in front, whatever was done to raise one while recording. */
class Stage {
  readonly #unopened: Set<number>;
  readonly #seen = new Set<number>();
  /** The windows that steps have opened or worked in. The last is in front. */
  #order: number[] = [];

  constructor(unopened: Set<number>, first: InputContext | undefined) {
    this.#unopened = unopened;
    for (const { id } of first?.windows ?? []) this.#seen.add(id);
  }

  /** Gives the windows that have come since the last look. */
  see({ windows }: InputContext): number[] {
    const ids = windows.map(({ id }) => id).toReversed();
    const fresh = ids.filter((id) => !this.#seen.has(id));
    this.#seen.clear();
    for (const id of ids) this.#seen.add(id);
    this.#order = [...this.#order.filter((id) => ids.includes(id)), ...fresh];
    return fresh;
  }

  /** Steps that get a move's window ready: it must be open and in front. */
  approach({ before }: Move, { kind, args }: RecordedStep): RecordedStep[] {
    const fresh = this.see(before);
    if (/^(goto|tab|upload)$/.test(kind)) {
      const { url, do: verb } = args as { url?: string; do?: string };
      return this.#inBrowser(before, (url !== undefined && !isHistoryMove(url)) || verb === 'new');
    }
    const [pointed] = before.points;
    const window = before.windows.find(({ id, active }) => (pointed ? id === pointed.window : active));
    if (!window || kind === 'open') return [];
    const front = this.#order.at(-1);
    this.#order = [...this.#order.filter((id) => id !== window.id), window.id];
    if (window.id === before.browser?.window && this.#unopened.has(window.id)) return this.#inBrowser(before);
    if (this.#unopened.delete(window.id) && window.command.length > 0) return [opening(window)];
    // Keys and menus name no target to wait for, so they also wait here for a window that has just come.
    const isBlind = kind === 'key' || kind === 'type' || kind === 'menu' || kind === 'ask';
    const needsRaising = isBlind
      ? front !== window.id || fresh.includes(window.id)
      : front !== undefined && front !== window.id;
    return needsRaising && kind !== 'close' ? [{ kind: 'activate', args: window.title }] : [];
  }

  /** The browser's own steps bring it to the front. If it was open already, the flow goes to the page that it had. */
  #inBrowser(before: InputContext, leavesPage = false): RecordedStep[] {
    const { window: id } = before.browser ?? {};
    if (id === undefined) return [];
    this.#order = [...this.#order.filter((other) => other !== id), id];
    const { url = '' } = frontOf(before) ?? {};
    if (!this.#unopened.delete(id) || leavesPage) return [];
    if (!isOnWeb(url)) return [{ kind: 'tab', args: { do: 'new' } }];
    const reviews = ['This page was open already. The flow goes to its address, and is not signed in there.'];
    return [{ ...goingTo(url, before), reviews }];
  }
}

export function appWindows(context: InputContext | undefined): Set<number> {
  return new Set(context?.windows.filter(({ isDialog }) => !isDialog).map(({ id }) => id));
}

/** Each of the `unopened` windows is opened, and taken off the set, when a step first needs it. */
export function distil(all: Move[], unopened = appWindows(all[0]?.before)): RecordedStep[] {
  const steps: RecordedStep[] = [];
  const stage = new Stage(unopened, all[0]?.before);
  for (let at = 0; at < all.length; ) {
    const moves = all.slice(at) as [Move, ...Move[]];
    const { steps: made = [], used = 1 } = stepsFor(moves) ?? {};
    at += used;
    const [first] = made;
    if (!first) continue;
    const last = moves[used - 1] ?? moves[0];
    const scene = { before: moves[0].before, after: last.after };
    if (moves.slice(0, used).some(({ pastesCopy }) => pastesCopy)) for (const step of made) step.pastesCopy = true;
    steps.push(...stage.approach(moves[0], first), ...made.map((step) => ({ ...step, scene: step.scene ?? scene })));
    if (first.kind === 'open' || first.kind === 'goto') stage.see(last.after);
  }
  return withoutTravel(steps.flatMap(withoutEmptyTitles));
}
