// The refs that a client has been shown. An app can give a control a new meaning, so its role and name must still fit.
import { DeskhandError } from '../../desktop/errors.ts';
import type { Desktop } from '../../desktop/library/desktop.ts';

const roleAndName = String.raw`[a-z]+(?: "(?:[^"\\]|\\.)*")?`;
const linePattern = new RegExp(String.raw`^ *- (${roleAndName})(?: \[[^\]]+\])*? \[ref=(\w+)\]`);
const keptRefs = 50_000;

export class Refs {
  readonly #shown = new Map<string, string>();

  note(snapshot: string): void {
    if (this.#shown.size > keptRefs) this.forget();
    for (const line of snapshot.split('\n')) {
      const [, what, ref] = linePattern.exec(line) ?? [];
      if (what && ref) this.#shown.set(ref, what);
    }
  }

  forget(): void {
    this.#shown.clear();
  }

  async assertFresh(ref: string, desktop: Desktop): Promise<void> {
    const stale = (why: string): DeskhandError =>
      new DeskhandError('stale_ref', `${why}, so nothing was done. Take a new snapshot.`);
    const was = this.#shown.get(ref);
    if (!was) throw stale(`${JSON.stringify(ref)} is not from a current snapshot`);
    const [match] = (await desktop.find({ ref }).look()).matches;
    if (!match) throw stale(`${ref}, ${was}, is no longer in view`);
    const now = new RegExp(roleAndName).exec(match.summary)?.[0];
    if (now !== was) throw stale(`${ref} was ${was} and is now ${now}`);
  }
}
