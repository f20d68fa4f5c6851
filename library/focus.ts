// Keys that are meant for one control are sent only while it has the focus.
import { describeTarget, type Target } from '../protocol/targets.ts';
import { beforeKeys, handleBeforeKeys } from './entries.ts';
import { look, notOne } from './seen.ts';
import { NotYet, type TimeoutOption, type Waiter } from './waiter.ts';

/** One of its matches, or something within one, must have the focus. Of a window, that is whether it is the active one. */
export async function untilFocusIsIn(waiter: Waiter, target: Target, options: TimeoutOption): Promise<void> {
  await handleBeforeKeys(waiter);
  await waiter.whenFree(() => beforeKeys(waiter));
  await waiter.until(`send keys to ${describeTarget(target)}`, { ...options, yields: true }, async () => {
    const seen = await look(waiter, target);
    const active = (await waiter.query('windows', {})).find((window) => window.active);
    const holders = seen.matches.filter(({ windowId }) => windowId === active?.id);
    if (holders.some(({ focused, inWindow }) => focused || inWindow === undefined)) return true;
    const { ref, role = 'nothing' } = (await waiter.query('focus', {})) ?? {};
    const isUnlisted = ref !== undefined && seen.count > seen.matches.length;
    if (isUnlisted && (await look(waiter, { ...target, ref })).count > 0) return true;
    const [holder] = ref ? (await look(waiter, { ref })).matches : [];
    const where = holder?.summary ?? (active ? `${role} in ${JSON.stringify(active.title)}` : 'no window');
    const details = seen.count === 0 ? notOne(seen).details : [];
    return new NotYet(`the focus is on ${where}, so no key was sent`, 'focus_elsewhere', details);
  });
}
