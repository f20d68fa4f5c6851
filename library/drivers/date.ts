// A date that is entered piece by piece, as in a page.
import { aimAt } from '../aim.ts';
import { parseIso } from '../dates.ts';
import { enter } from '../entries.ts';
import { awaitFocus, key, outcome, peek, send } from '../watch.ts';
import type { FieldDriver } from './filling.ts';

export const dateDriver: FieldDriver = {
  takes: ({ segments }) => segments !== undefined,
  refuses: (_field, { text }) =>
    text === '' || parseIso(text) ? undefined : 'it takes a date that exists, as YYYY-MM-DD',
  clicks: () => false,
  async fill(work, { text, reads }) {
    const { waiter, options, match } = work;
    const day = parseIso(text);
    for (const { unit, ref } of match.segments ?? []) {
      const piece = await aimAt(waiter, { ref }, options, {
        verb: 'fill',
        purpose: 'enters',
        plan: ({ point }) => [{ type: 'click', ...point }],
      });
      await awaitFocus(piece);
      await send(piece, [
        day ? { type: 'type', text: String(day[unit]).padStart(unit === 'year' ? 4 : 2, '0') } : key('Backspace'),
      ]);
    }
    const wanted = reads ?? text.trim();
    const fault = ({ value }: { value?: string }) =>
      value === wanted ? undefined : `it holds ${value || 'no date'} after typing ${text}`;
    await outcome(work, 'fill', fault);
    // Its last piece and its button come before the next control.
    for (let tabs = 0; tabs < 3 && (await peek(work)).control?.focused; tabs++)
      await send(work, [key('Tab')], { aside: true });
    enter(waiter, match, await outcome(work, 'fill', fault));
    waiter.form.typed = { field: match, isLeft: true, popups: 0, leave: () => Promise.resolve() };
  },
};
