// What each reference meant when a model read it. Apps reuse their objects, so one that still exists may be another thing now.
import { DeskhandError } from '../errors.ts';

/** A role, and a name if there is one. */
const head = String.raw`[a-z]+(?: "(?:[^"\\]|\\.)*")?`;
const line = new RegExp(String.raw`^ *- (${head})(?: \[[^\]]*\])*? \[ref=(e\d+)\]`, 'gm');
const keptRefs = 20_000;

export class Refs {
  readonly #heads = new Map<string, string>();

  /** Takes a tree as `renderSnapshot` writes it. */
  note(tree: string): void {
    if (this.#heads.size > keptRefs) this.#heads.clear();
    for (const [, what = '', ref = ''] of tree.matchAll(line)) this.#heads.set(ref, what);
  }

  describe(ref: string): string {
    return this.#heads.get(ref) ?? ref;
  }

  /** Takes a look for that reference. What is merely scrolled away has no match, but a way to scroll. */
  assertCurrent(ref: string, { matches: [match], scroll }: { matches: { summary: string }[]; scroll?: unknown }): void {
    const was = this.#heads.get(ref);
    const now = match && new RegExp(`^${head}`).exec(match.summary)?.[0];
    if (was !== undefined && (now === was || (!match && scroll))) return;
    const why =
      was === undefined
        ? 'is in no tree that you have read'
        : `was ${was}, which ${now ? `is now ${now}` : 'has gone'}`;
    throw new DeskhandError('stale_ref', `${ref} ${why}. Nothing was done: read the tree again.`);
  }
}
