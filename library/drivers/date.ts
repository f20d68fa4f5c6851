// A date or a time that is entered piece by piece, as in a page.
import type { Action } from '../../protocol/actions.ts';
import { formOf, numbersOf, type Unit } from '../../protocol/segments.ts';
import { aimAt } from '../aim.ts';
import { enter } from '../entries.ts';
import type { Match } from '../seen.ts';
import { awaitFocus, key, outcome, peek, send } from '../watch.ts';
import type { FieldDriver } from './filling.ts';

const unitsOf = ({ segments = [] }: Match): Unit[] => segments.map(({ unit }) => unit);

function keysFor(unit: Unit, number: number | undefined): Action[] {
  if (number === undefined) return [key('Backspace')];
  // The words for the halves of a day depend on the language. From empty, each Up goes to the next.
  if (unit === 'half') return [key('Backspace'), key('Up', number)];
  return [{ type: 'type', text: String(number).padStart(unit === 'year' ? 4 : 2, '0') }];
}

export const dateDriver: FieldDriver = {
  takes: ({ segments }) => segments !== undefined,
  refuses(field, { text }) {
    const units = unitsOf(field);
    const what = units.includes('hour') ? 'time' : 'date';
    return text === '' || numbersOf(text.trim(), units)
      ? undefined
      : `it takes a ${what} that exists, as ${formOf(units)}`;
  },
  clicks: () => false,
  async fill(work, { text, reads }) {
    const { waiter, options, match } = work;
    const numbers = numbersOf(text.trim(), unitsOf(match));
    for (const { unit, ref } of match.segments ?? []) {
      const piece = await aimAt(waiter, { ref }, options, {
        verb: 'fill',
        purpose: 'enters',
        plan: ({ point }) => [{ type: 'click', ...point }],
      });
      await awaitFocus(piece);
      await send(piece, keysFor(unit, numbers?.[unit]));
    }
    const wanted = reads ?? text.trim();
    const fault = ({ value }: { value?: string }) =>
      value === wanted ? undefined : `it holds ${value || 'no date'} after typing ${text}`;
    await outcome(work, 'fill', fault);
    const leave = async (): Promise<void> => {
      waiter.form.typed = undefined;
      // Its last piece and its button come before the next control.
      for (let tabs = 0; tabs < 3 && (await peek(work)).control?.focused; tabs++)
        await send(work, [key('Tab')], { aside: true });
      enter(waiter, match, await outcome(work, 'fill', fault));
      waiter.form.typed = { field: match, isLeft: true, popups: 0, leave };
    };
    await leave();
  },
};
