// A slider that was found in pixels is dragged until it shows the number.
import { DeskhandError } from '../../base/errors.ts';
import { rightOf } from '../../base/geometry.ts';
import { enter } from '../entries.ts';
import { look } from '../seen.ts';
import { peek } from '../watch.ts';
import type { FieldDriver } from './filling.ts';

const maxDrags = 12;
const firstDrag = 24;

const numberIn = (text = ''): number => (text.trim() === '' ? Number.NaN : Number(text.replace(',', '.')));

export const paintedSliderDriver: FieldDriver = {
  takes: ({ source, role }) => source === 'ocr' && role === 'slider',
  refuses: (_field, { text }) => (Number.isFinite(numberIn(text)) ? undefined : 'it takes a number'),
  clicks: () => false,
  async fill(work, { text }) {
    const { waiter, match, epoch } = work;
    const wanted = numberIn(text);
    let first: { x: number; value: number } | undefined;
    let shown = match.value;
    for (let drags = 0; drags <= maxDrags; drags++) {
      const [now] = (await look(waiter, { ref: match.ref, part: 'field' })).matches;
      const value = numberIn((shown = now?.value));
      if (!now?.point || now.unsure || Number.isNaN(value)) break;
      if (value === wanted) return enter(waiter, match, await peek(work));
      const { point, box } = now;
      first ??= { x: point.x, value };
      const far =
        value === first.value
          ? Math.sign(wanted - value) * firstDrag
          : ((wanted - value) * (point.x - first.x)) / (value - first.value);
      const x = Math.min(Math.max(point.x + (Math.round(far) || Math.sign(far)), box.x), rightOf(box));
      // A toolkit may ignore a drag of a few pixels, so each takes a detour.
      const path = [
        point,
        { ...point, x: point.x + (point.x - box.x > firstDrag ? -firstDrag : firstDrag) },
        { ...point, x },
      ];
      await waiter.perform([{ type: 'drag', path }], epoch, { resumes: false });
    }
    throw new DeskhandError(
      'no_effect',
      `Could not set ${match.summary} to ${text} by dragging: it shows ${shown ?? 'no number'}.`,
    );
  },
};
