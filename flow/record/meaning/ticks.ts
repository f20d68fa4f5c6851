// Says what decided about a checkbox: a variable such as `urgent: yes`, or the record on the screen.
import { faultOf } from '../../../base/errors.ts';
import { quote } from '../../../base/text.ts';
import { isTicked } from '../../fields.ts';
import { isNamedAlike } from './given.ts';
import { controlOf, doubt, fieldsOf, type Item, type Plan, shownBefore, variable, wordsIn } from './plan.ts';
import type { Sources } from './sources.ts';

/** Nothing if it is neither a yes nor a no. */
export const tickOf = (value: string): boolean | undefined =>
  value.trim() !== '' && faultOf(() => isTicked(value)).length === 0 ? isTicked(value) : undefined;

/** Those of the captions that share the most words with a variable's name. */
export function bestFor(name: string, captions: string[]): string[] {
  const shared = (caption: string): number => wordsIn(name).filter((word) => isNamedAlike(caption, word)).length;
  const most = Math.max(1, ...captions.map(shared));
  return [...new Set(captions)].filter((caption) => shared(caption) === most);
}

export function explainTick(item: Item, plan: Plan, sources: Sources): void {
  const caption = controlOf(item)?.name ?? '';
  const fits = (value: string): boolean => tickOf(value) === (item.kind === 'check');
  const boxes = plan.items.flatMap(shownBefore).flatMap(({ role, text }) => (role === 'checkbox' ? text : []));
  const rivalsFor = (name: string): string[] => bestFor(name, [caption, ...boxes]);
  const [given] =
    Object.entries(plan.given).find(([name, value]) => fits(value) && rivalsFor(name).includes(caption)) ?? [];
  const rival = given && rivalsFor(given).find((other) => other !== caption);
  if (rival) doubt(item, `${given} may be meant for ${quote(rival)}, and not for this box.`);
  const name = given ?? sources.variableUnder(caption, fits, item);
  if (name)
    Object.assign(item, { kind: 'check', args: { ...fieldsOf(item), checked: variable(name) }, enters: [name] });
}
