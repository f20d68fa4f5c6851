// Turns moves into the few steps that a person would write, with those that get each window ready.
import type { InputContext } from '../../protocol/context.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import type { Move } from './moves.ts';
import { stepsFor } from './patterns.ts';
import type { RecordedStep } from './recorded-step.ts';
import { withoutEmptyTitles } from './untitled.ts';

const activeIn = (context: InputContext): InputContext['windows'][number] | undefined =>
  context.windows.find(({ active }) => active);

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

/** Steps that get a move's window ready: it must be open and in front, and the dialogs before it must be gone. */
function approach(
  move: Move,
  steps: RecordedStep[],
  seen: { known: Set<number>; previous?: InputContext; current?: number },
): RecordedStep[] {
  const [pointed] = move.before.points;
  const window = move.before.windows.find(({ id, active }) => (pointed ? id === pointed.window : active));
  const [{ kind } = { kind: 'open' }] = steps;
  if (!window || kind === 'open') return [];
  const ready: RecordedStep[] = [];
  if (!seen.known.has(window.id) && window.command.length > 0) ready.push({ kind: 'open', args: window.command });
  seen.known.add(window.id);
  const isBlind = kind === 'key' || kind === 'type' || kind === 'menu';
  const wasInFront = seen.previous && activeIn(seen.previous)?.id === window.id;
  const isNew = !seen.previous?.windows.some(({ id }) => id === window.id);
  const closed =
    seen.previous?.windows.filter(
      ({ id, isDialog }) => isDialog && !move.before.windows.some((now) => now.id === id),
    ) ?? [];
  const count = move.before.windows.filter(({ isDialog }) => isDialog).length;
  for (const { title } of isBlind ? closed : [])
    ready.push({ kind: 'expect', args: { role: 'dialog', ...(title ? { name: title, visible: false } : { count }) } });
  const needsRaising = isBlind
    ? seen.current !== window.id && closed.length === 0
    : !wasInFront && !isNew && closed.length === 0;
  if (ready[0]?.kind !== 'open' && needsRaising && kind !== 'close')
    ready.push({ kind: 'activate', args: window.title });
  seen.current = window.id;
  return ready;
}

export function appWindows(context: InputContext | undefined): Set<number> {
  return new Set(context?.windows.filter(({ isDialog }) => !isDialog).map(({ id }) => id));
}

/** Each of the `unopened` windows is opened, and taken off the set, when a step first needs it. */
export function distil(all: Move[], unopened = appWindows(all[0]?.before)): RecordedStep[] {
  const steps: RecordedStep[] = [];
  const known = new Set(
    all
      .flatMap(({ before, after }) => [...before.windows, ...after.windows].map(({ id }) => id))
      .filter((id) => !unopened.has(id)),
  );
  const seen: Parameters<typeof approach>[2] = { known };
  for (let at = 0; at < all.length; ) {
    const moves = all.slice(at) as [Move, ...Move[]];
    const { steps: made = [], used = 1 } = stepsFor(moves) ?? {};
    at += used;
    if (made.length === 0) continue;
    const last = moves[used - 1] ?? moves[0];
    const scene = { before: moves[0].before, after: last.after };
    steps.push(...approach(moves[0], made, seen), ...made.map((step) => ({ scene, ...step })));
    seen.previous = made[0]?.kind === 'open' ? last.after : last.before;
    if (made[0]?.kind === 'open') seen.current = activeIn(last.after)?.id;
  }
  for (const id of known) unopened.delete(id);
  return withoutTravel(steps.flatMap(withoutEmptyTitles));
}
