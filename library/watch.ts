// Watches the very control that a step has acted on, as the action may have changed what its target goes by.
// Reading one control takes a millisecond or two, so polling is as quick as events, which toolkits send unevenly.
import type { Action } from '../protocol/actions.ts';
import type { ControlState, Moment, Peek } from '../protocol/matches.ts';
import { itemRoles } from '../protocol/roles.ts';
import type { Target } from '../protocol/targets.ts';
import { look, type Match } from './seen.ts';
import { NotYet, type TimeoutOption, type Waiter } from './waiter.ts';

/** A control that has been found, and what a driver needs to work it. */
export type Work = { waiter: Waiter; target: Target; options: TimeoutOption; match: Match; epoch: number };
export type Now = Omit<Peek, 'controls'> & Moment & { control?: ControlState };

/** Most effects show within this time. After it, the screen gets to settle before each look. */
const promptMs = 100;

export const key = (keys: string, repeat?: number): Action => ({ type: 'key', keys, repeat });

/** A whole look, which also finds a spreadsheet's cell, and a control that its app has built anew. */
export async function findAgain({ waiter, target, match }: Work): Promise<Match | undefined> {
  const { matches } = await look(waiter, { ref: match.ref }).then((seen) =>
    seen.count > 0 ? seen : look(waiter, target),
  );
  return matches.length === 1 ? matches[0] : undefined;
}

export async function peek(work: Work, hasty = false): Promise<Now> {
  const { waiter, match } = work;
  const {
    controls: [control],
    ...around
  } = await waiter.query('peek', { refs: [match.ref], hasty });
  // A row's object may be one that its app has since replaced.
  return { ...around, control: !control || itemRoles.has(match.role) ? await findAgain(work) : control };
}

/** The first state that is as wanted, or else the one on which the screen settles. */
export async function glance(work: Work, isWanted: (now: Now) => boolean): Promise<Now> {
  for (const until = performance.now() + promptMs; performance.now() < until; ) {
    const now = await peek(work, true);
    if (isWanted(now)) return now;
  }
  return peek(work);
}

type Fault = (control: ControlState, now: Now) => string | undefined | Promise<string | undefined>;

/** Waits until nothing is wrong with the control. `verb` completes "Could not …". */
export function outcome(work: Work, verb: string, fault: Fault): Promise<Now & { control: ControlState }> {
  const hastyUntil = performance.now() + promptMs;
  return work.waiter.until(`${verb} ${work.match.summary}`, work.options, async () => {
    for (;;) {
      const hasty = performance.now() < hastyUntil;
      const { control, ...now } = await peek(work, hasty);
      const found = control ? await fault(control, now) : 'it has gone';
      if (control && found === undefined) return { ...now, control };
      if (!hasty) return new NotYet(found ?? '', 'no_effect');
    }
  });
}

/** Sends keys to the control's window, and to no other. A takeover throws. */
export function send(
  { waiter, match, epoch }: Work,
  actions: Action[],
  { aside = false, quick = true } = {},
): Promise<string> {
  if (!aside) waiter.form.add(actions.length);
  return waiter.perform(actions, epoch, { resumes: false, quick, aside, window: match.windowId });
}

/** A control that never tells has the focus once no other has it. */
export function awaitFocus(
  work: Work,
  fault = 'a click did not give it the focus',
): Promise<Now & { control: ControlState }> {
  return outcome(work, 'focus', async ({ focused, hidesFocus }, { activeWindow }) => {
    const hasFocus = focused || (hidesFocus && !(await work.waiter.query('focus', {})));
    return hasFocus && activeWindow === work.match.windowId ? undefined : fault;
  });
}
