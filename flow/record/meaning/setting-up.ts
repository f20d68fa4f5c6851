// Tells the steps that are done once, however many rows there are, from those that each row needs.
import { closedBy, openedBy, wordsOf } from './commits.ts';
import { controlOf, type Item, onlyOpens, type Plan, shownAfter, shownBefore } from './plan.ts';

const agrees = /^(accept|allow|reject|decline)( all)?( cookies)?$|^(i agree|got it|dismiss|skip|not now)$/i;

/** How many steps at the start open the apps, sign in, clear away what greeted the user, or open the window to work in. */
export function setUpLength({ items }: Plan, usesVariable: (item: Item) => boolean): number {
  const end = items.findIndex(usesVariable);
  const head = items.slice(0, end === -1 ? -1 : end);
  // A command before an app is opened prepares what that opens.
  const other = head.findIndex(({ kind }) => kind !== 'open' && kind !== 'run');
  const opening = head.slice(0, other === -1 ? undefined : other).findLastIndex(({ kind }) => kind === 'open') + 1;
  if (end === -1 || opening === head.length) return opening;
  const steps = items.filter(({ scene, kind }) => scene && !onlyOpens(kind));
  const [atFirst = [], atLast = []] = [steps[0]?.scene?.before.windows, steps.at(-1)?.scene?.after.windows];
  const endsSetUp = (item: Item, at: number): boolean => {
    const signsIn = head[at - 1]?.secret !== undefined && !item.secret && /^(click|key)$/.test(item.kind);
    const clearsGreeting = closedBy(item).some(
      ({ id, isDialog }) => isDialog && atFirst.some((window) => window.id === id),
    );
    // A window that goes straight on to the values may hold just one record, which the next row would overwrite.
    const leadsOn = head.slice(at + 1).some((next) => openedBy(next).length > 0);
    const opensDesk =
      leadsOn && openedBy(item).some(({ id, isDialog }) => !isDialog && atLast.some((window) => window.id === id));
    const wasDrawn = shownBefore(steps[0] ?? item).find(({ ref }) => ref === controlOf(item)?.ref);
    const clearsBanner =
      wasDrawn !== undefined &&
      (wasDrawn.inDialog ?? agrees.test(wordsOf(item))) &&
      !shownAfter(steps.at(-1) ?? item).some(({ text }) => text === wasDrawn.text);
    return signsIn || clearsGreeting || clearsBanner || opensDesk;
  };
  return Math.max(opening, head.findLastIndex(endsSetUp) + 1);
}

/** A list of steps may leave a dialog open only if a check at its end names it. */
export function nameOpenDialogs(last: Item | undefined): void {
  for (const { title, isDialog } of last?.scene?.after.windows ?? [])
    if (isDialog) last?.behind.push({ kind: 'expect', args: title ? { window: title } : { role: 'dialog' } });
  if (last && shownAfter(last).some(({ inDialog }) => inDialog))
    last.behind.push({ kind: 'expect', args: { role: 'dialog' } });
}
