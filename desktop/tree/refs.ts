// What each reference meant when a model read it. Apps reuse their objects, so one that still exists may be another thing now.
import { DeskhandError } from '../errors.ts';

/** A role, and a name if there is one. */
const head = String.raw`[a-z]+(?: "(?:[^"\\]|\\.)*")?`;
const line = new RegExp(String.raw`^ *- (${head})(?: \[[^\]]*\])*? \[ref=(e\d+)\]`, 'gm');
const keptRefs = 20_000;

type Located = {
  look(options?: { offscreen: boolean }): Promise<{ matches: { summary: string }[]; scroll?: unknown }>;
  scrollIntoViewIfNeeded(): Promise<void>;
};

export class Refs {
  readonly #heads = new Map<string, string>();

  /** Takes a tree as `renderSnapshot` writes it. */
  note(tree: string): void {
    if (this.#heads.size > keptRefs) this.forget();
    for (const [, what = '', ref = ''] of tree.matchAll(line)) this.#heads.set(ref, what);
  }

  describe(ref: string): string {
    return this.#heads.get(ref) ?? ref;
  }

  forget(): void {
    this.#heads.clear();
  }

  /** One that is scrolled away is brought back first, as only then can its name be read. */
  async assertCurrent(ref: string, locator: Located): Promise<void> {
    const was = this.#heads.get(ref);
    const stale = (why: string): DeskhandError =>
      new DeskhandError('stale_ref', `${ref} ${why}. Nothing was done: read the tree again.`);
    if (was === undefined) throw stale('is in no tree that you have read');
    let [match] = (await locator.look()).matches;
    if (!match && (await locator.look({ offscreen: true })).scroll) {
      await locator.scrollIntoViewIfNeeded();
      [match] = (await locator.look()).matches;
    }
    const now = match && new RegExp(`^${head}`).exec(match.summary)?.[0];
    if (now !== was) throw stale(`was ${was}, which ${now ? `is now ${now}` : 'has gone'}`);
  }
}
