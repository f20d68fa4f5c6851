// What an error offers in place of a target that has found nothing, or too much.
import { asLiteral, asYaml, targetAsCode, targetAsYaml } from '../protocol/spelling.ts';
import { type Matcher, matches, type Target, type WrittenTarget } from '../protocol/targets.ts';
import type { Waiter } from './waiter.ts';

const wordsOf = ({ name, text, label }: WrittenTarget): string | undefined => name ?? text ?? label;

/** Whether it takes more than its words to find it. */
const isNarrowed = ({ nth, row, description, id, within }: WrittenTarget): boolean =>
  (nth ?? row ?? description ?? id) !== undefined || (within !== undefined && !within.ref);

/** For the steps of a menu's driver, which looks for the item at `index` of a path. */
export function forMenu(waiter: Waiter, path: string[], index: number, implied?: Matcher): Waiter {
  return waiter.with({
    spell(target) {
      const [words, { role = 'button' }] = [wordsOf(target), target];
      const window = implied && matches(implied, target.window) ? undefined : target.window;
      if (!words || isNarrowed(target) || !/^(menuitem|button)/.test(role)) return undefined;
      const better = path.with(index, words);
      if (waiter.spelling === 'yaml') return `menu: ${asYaml(window ? { path: better, window } : better)}`;
      return `${window ? targetAsCode({ window }) : 'desktop'}.menu([${better.map(asLiteral).join(', ')}])`;
    },
  });
}

/** For the steps of a list's driver. `optionWith` gives the option that has these words in place of the missing ones. */
export function forOption(waiter: Waiter, optionWith = (words: string): string => words): Waiter {
  return waiter.with({
    spell(target) {
      const words = wordsOf(target);
      if (!words || isNarrowed(target)) return undefined;
      const option = optionWith(words);
      return waiter.spelling === 'yaml' ? `option: ${asYaml(option)}` : `selectOption(${asLiteral(option)})`;
    },
  });
}

/** Lines for an error's message. It takes another look, so ask only once the step has failed. */
export async function adviceOn(waiter: Waiter, target: Target, isAmbiguous: boolean): Promise<string[]> {
  if (waiter.spelling === 'none') return [];
  const spell = waiter.spell ?? (waiter.spelling === 'code' ? targetAsCode : targetAsYaml);
  const all = (await waiter.query('suggest', { target })).map(({ title, target: better }) => ({
    title,
    text: better && spell(better),
  }));
  const texts = [...new Set(all.flatMap(({ text }) => text ?? []))];
  const lead = isAmbiguous ? 'To pick one of them, write:' : 'Did you mean:';
  if (texts.length > 0) return texts.map((text, at) => `${at === 0 ? lead : 'or:'.padStart(lead.length)} ${text}`);
  if (isAmbiguous) return ['Narrow the target with a window, a parent, an exact name, or nth.'];
  return all.length > 0 ? [`Nearest: ${[...new Set(all.map(({ title }) => title))].join(', ')}`] : [];
}
