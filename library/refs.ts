// What each reference meant when a model read it. Apps reuse their objects, so one that still exists may be another thing now.
import { DeskhandError } from '../base/errors.ts';
import { quoteUpTo } from '../base/text.ts';
import { parseLine } from './aria-pattern.ts';
import type { Locator } from './locator.ts';

const keptRefs = 20_000;

const headOf = (role: string, name = ''): string => (name ? `${role} ${quoteUpTo(200, name)}` : role);

export class Refs {
  readonly #heads = new Map<string, string>();

  /** Takes a tree as `renderSnapshot` writes it. */
  note(tree: string): void {
    if (this.#heads.size > keptRefs) this.forget();
    for (const line of tree.split('\n').map((each) => parseLine(each)))
      if (line?.ref) this.#heads.set(line.ref, headOf(line.role, line.name?.toString()));
  }

  describe(ref: string): string {
    return this.#heads.get(ref) ?? ref;
  }

  forget(): void {
    this.#heads.clear();
  }

  /** One that is scrolled away is brought back first, as only then can its name be read. */
  async assertCurrent(ref: string, locator: Locator): Promise<void> {
    const was = this.#heads.get(ref);
    const stale = (why: string): DeskhandError =>
      new DeskhandError('stale_ref', `${ref} ${why}. Nothing was done: read the tree again.`);
    if (was === undefined) throw stale('is not in any tree that you have read');
    let [match] = (await locator.look()).matches;
    if (!match && (await locator.look({ offscreen: true })).way) {
      await locator.scrollIntoViewIfNeeded();
      [match] = (await locator.look()).matches;
    }
    const now = match && headOf(match.role, match.name || match.label);
    if (now !== was) throw stale(`was ${was}, which ${now ? `is now ${now}` : 'has gone'}`);
  }
}
