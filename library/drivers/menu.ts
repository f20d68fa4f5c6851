// Menus and popovers.
import { poll } from '../../base/poll.ts';
import { type Matcher, type Target, whole } from '../../protocol/targets.ts';
import { forMenu } from '../advice.ts';
import { aimAt } from '../aim.ts';
import { beforeClick, letGo } from '../entries.ts';
import { look } from '../seen.ts';
import { NotYet, type TimeoutOption, type Waiter } from '../waiter.ts';

const submenuMs = 700;

/** The first of some targets that is there, or that can be scrolled to. */
export async function firstThere(waiter: Waiter, targets: Target[]): Promise<Target | undefined> {
  for (const target of targets) {
    const { count, doubt } = await waiter.whenFree(() => look(waiter, target, { follows: true }));
    if (count > 0 || doubt?.code === 'not_responding') return target;
  }
  return undefined;
}

/** `isImplied`: the step names no window, and this one is the active one. */
export async function followMenu(
  waiter: Waiter,
  window: Matcher | undefined,
  path: string[],
  { isImplied, ...options }: TimeoutOption & { isImplied?: boolean } = {},
): Promise<void> {
  await waiter.handle();
  // An item such as Copy works on the field that has the focus.
  await waiter.whenFree(() => beforeClick(waiter).then(() => letGo(waiter)));
  /** The buttons of the next name that were there before their popover could open. */
  let standing: Set<string> | undefined;
  const buttons = async (name: string): Promise<string[]> =>
    (await waiter.whenFree(() => look(waiter, { role: 'button', name: whole(name), window }))).matches.map(
      ({ ref }) => ref,
    );
  for (const [index, text] of path.entries()) {
    const [name, inPopup] = [whole(text), index > 0];
    const item = { role: 'menuitem', name, inPopup, window };
    // A popover's items, and what opens it, are buttons. Without a tree there are only words.
    const fresh = standing ? (await buttons(text)).filter((ref) => !standing?.has(ref)) : [];
    const found = await firstThere(waiter, [
      item,
      { role: 'button', name, inPopup, window },
      ...(fresh.length === 1 ? [{ ref: fresh[0], window }] : []),
    ]);
    const hasItems = !found && (await firstThere(waiter, [{ role: 'menuitem', window }]));
    const target = found ?? (hasItems ? item : { text: name, inPopup, window });
    const next = path[index + 1];
    standing = next && target.role !== 'menuitem' ? new Set(await buttons(next)) : undefined;
    const hasOpened = async (): Promise<boolean> => {
      const { matches } = await look(waiter, { name: whole(next ?? ''), inPopup: true, window });
      return matches.some(({ ref }) => !shown.has(ref));
    };
    const before = next && inPopup && (await look(waiter, { name: whole(next), inPopup, window }, { follows: true }));
    const shown = new Set(before ? before.matches.map(({ ref }) => ref) : []);
    const { match, screen, epoch } = await aimAt(
      forMenu(waiter, path, index, isImplied ? window : undefined),
      target,
      options,
      {
        verb: 'click',
        purpose: 'presses',
        plan: ({ point }) => [{ type: 'click', ...point }],
      },
    );
    // If pointing at an item has opened its submenu, the click may have closed that again.
    if (
      next &&
      match.inPopup &&
      match.source === 'tree' &&
      !(await poll(hasOpened, { timeoutMs: submenuMs, signal: waiter.signal }))
    ) {
      const [now] = (await look(waiter, { ref: match.ref })).matches;
      // Where it is open and only lacks the next item, that key would go on to another menu.
      if (
        now?.lit?.ref === match.ref &&
        (await look(waiter, { role: 'menuitem', within: { ref: match.ref } })).count === 0
      )
        await waiter.perform([{ type: 'key', keys: 'Right' }], epoch, { resumes: false, aside: true });
    }
    if (next || screen !== 'unchanged' || !match.inPopup || match.source !== 'tree') continue;
    await waiter.until(`choose ${match.summary}`, options, async () => {
      const [now] = (await look(waiter, { ref: match.ref })).matches;
      const isOpen = now?.expanded || (await look(waiter, { role: 'menuitem', within: { ref: match.ref } })).count > 0;
      return !now || isOpen || new NotYet('its menu is still open, and nothing has changed', 'no_effect');
    });
  }
}
