// Puts variables into the words by which a step names its target, its window or its program.
import { mapLeaves, variablesIn } from '../../variables.ts';
import { withVariables } from '../with-variables.ts';
import type { Given } from './given.ts';
import {
  controlOf,
  isTelling,
  type Item,
  type Noted,
  onlyOpens,
  type Plan,
  shownBefore,
  variable,
  Written,
} from './plan.ts';
import { tickOf } from './ticks.ts';
import type { Values } from './values.ts';
import type { Wording } from './wording.ts';

/** Keys whose values are the app's or the format's own, and never data. */
const fixedKeys = new Set(['role', 'image', 'button', 'hold', 'keys', 'window', 'option', 'value', 'css', 'url']);
const captionKeys = new Set(['label', 'column', 'keyColumn', 'description']);

export function nameTarget(item: Item, { plan, given, values }: { plan: Plan; given: Given; values: Values }): void {
  const isProgram = /^(open|run|ask)$/.test(item.kind);
  const telling = Object.fromEntries(Object.entries(plan.given).filter(([, value]) => isProgram || isTelling(value)));
  const control = controlOf(item);
  const [first = item] = plan.items.filter(({ scene, kind }) => scene && !onlyOpens(kind));
  const isFixture = (text: string): boolean =>
    item.kind === 'menu' ||
    (/^(button|tab)$/.test(control?.role ?? '') && shownBefore(first).some((shown) => shown.text === text));
  const write = (text: string, key: string): Written | string => {
    // A caption or a button that is always there has the words of an entered value only by chance.
    const isChance = (name: string): boolean =>
      (values.isEntered(name) || plan.items.some(({ enters }) => enters.includes(name))) &&
      (captionKeys.has(key) || isFixture(text) || tickOf(text) !== undefined);
    const holders = isProgram ? [] : given.holdersOf(text, { exactly: !isTelling(text) });
    const meant = holders.filter((name) => !isChance(name));
    if (meant.length > 0) return variable(given.choose(meant, text, item));
    const free = Object.entries(telling).filter(([name]) => isProgram || !isChance(name));
    return holders.length > 0 || captionKeys.has(key)
      ? text
      : new Written(withVariables(text, Object.fromEntries(free)));
  };
  if (typeof item.args === 'string' && /^(key|type|activate|close)$/.test(item.kind)) return;
  if (item.kind === 'tab') return;
  item.args = mapLeaves(item.args, (leaf, path) => {
    const key = String(path.findLast((part) => typeof part === 'string') ?? '');
    if (typeof leaf !== 'string' || fixedKeys.has(key) || (item.secret && key === 'text')) return leaf;
    const written = write(leaf, key);
    if (written instanceof Written && path[0] !== 'in') item.aimsBy.push(...variablesIn(written.template));
    return written;
  });
}

/** A title loses the words that belong to one record, and keeps a variable. */
export function nameWindows(step: Noted, wording: Wording): Noted {
  const args = mapLeaves(step.args, (leaf, path) => {
    if (typeof leaf !== 'string' || leaf === '') return leaf;
    if (step.kind === 'tab' && path[0] === 'title') return wording.titleOf(leaf, { cutsNumbers: true });
    if (path.at(-1) === 'window' || (path.length === 0 && /^(activate|close)$/.test(step.kind)))
      return wording.titleOf(leaf);
    return step.kind === 'expect' && path.join() === 'name' ? wording.wholeTitleOf(leaf) : leaf;
  });
  return { ...step, args };
}
