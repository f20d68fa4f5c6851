// Picks the driver for a field, and starts again if another window takes the focus meanwhile.
import { codeOf } from '../../base/errors.ts';
import { type Keystrokes, showKeystrokes } from '../../protocol/secrets.ts';
import type { Target } from '../../protocol/targets.ts';
import { aimAt } from '../aim.ts';
import { returnFocus } from '../entries.ts';
import type { Match } from '../seen.ts';
import { lengthsOf } from '../typing.ts';
import type { TimeoutOption, Waiter } from '../waiter.ts';
import { cellDriver } from './cell.ts';
import { dateDriver } from './date.ts';
import { type FieldDriver, refusal } from './filling.ts';
import { paintedDriver } from './painted.ts';
import { paintedSliderDriver } from './painted-slider.ts';
import { sliderDriver } from './slider.ts';
import { textDriver } from './text.ts';

export type FillOptions = TimeoutOption & {
  /** What the app is expected to make of the value, where that means something else. */
  reads?: string;
};

/** The first that takes a field drives it. */
const drivers = [paintedSliderDriver, paintedDriver, dateDriver, sliderDriver, cellDriver];
const maxTries = 3;

export async function fill(
  waiter: Waiter,
  target: Target,
  parts: Keystrokes,
  { reads, ...options }: FillOptions,
): Promise<void> {
  const value = {
    parts,
    reads,
    text: showKeystrokes(parts).replaceAll('\r\n', '\n'),
    lengths: await lengthsOf(parts, waiter),
  };
  const driverOf = (field: Match): FieldDriver => drivers.find((driver) => driver.takes(field, value)) ?? textDriver;
  for (let tries = 1; ; tries++) {
    const work = await aimAt(waiter, { ...target, part: 'field' }, options, {
      verb: 'fill',
      purpose: 'enters',
      needsNoClick: (field) => field.focused === true && !driverOf(field).clicks(field, value, waiter),
      quick: (field) => driverOf(field) === textDriver,
      plan(field) {
        const why = driverOf(field).refuses?.(field, value);
        if (why) throw refusal(field, why);
        if (driverOf(field).clicks(field, value, waiter)) return [{ type: 'click', ...field.point }];
        // A recording learns from the pointer which control the value is for.
        const isSet = field.segments !== undefined || field.role === 'slider' || field.role === 'spinbutton';
        return waiter.isForModel && isSet ? [{ type: 'move', ...field.point }] : [];
      },
    });
    const { form } = waiter;
    form.typed = undefined;
    form.entries.delete(work.match.ref);
    try {
      await driverOf(work.match).fill(work, value);
      form.isAfterPress = false;
      return waiter.returnsFocus ? await returnFocus(waiter) : undefined;
    } catch (error) {
      if (codeOf(error) !== 'focus_lost' || tries === maxTries || driverOf(work.match) === cellDriver) throw error;
      await waiter.query('activate', { id: work.match.windowId });
      form.continueAt(await waiter.query('peek', { refs: [] }));
    }
  }
}
