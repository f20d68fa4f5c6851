// A slider, which is moved by its keys. How far each key goes is measured, as no two apps agree.
import { enter } from '../entries.ts';
import { awaitFocus, key, outcome, peek, send, type Work } from '../watch.ts';
import type { FieldDriver } from './filling.ts';

const maxRounds = 12;
const maxPresses = 1000;
/** Beyond this many small steps, the page keys are tried. */
const farSteps = 40;

const isNear = (a: number, b: number): boolean => Math.abs(a - b) <= 1e-6 * Math.max(Math.abs(b), 1);
const numberIn = (text: string): number => (/^\s*[-+]?(\d+\.?\d*|\.\d+)\s*$/.test(text) ? Number(text) : Number.NaN);

/** Two keys that go opposite ways, and how far the first of them goes. */
type Pair = { keys: [string, string]; step?: number };

async function slide(work: Work, wanted: number): Promise<void> {
  const { width, height } = work.match.box;
  const small: Pair = { keys: width >= height ? ['Right', 'Left'] : ['Up', 'Down'] };
  const large: Pair = { keys: ['PageUp', 'PageDown'] };
  const read = async (): Promise<number> => Number((await peek(work)).control?.value);
  let now = await read();
  const press = async (keys: string, times = 1): Promise<number> => {
    const before = now;
    await send(work, [key(keys, times > 1 ? Math.min(times, maxPresses) : undefined)]);
    now = await read();
    return now - before;
  };
  // At an end, only one of the two moves it, and near one a step is cut short.
  const measure = async (pair: Pair): Promise<number> => {
    const [forth, back] = [await press(pair.keys[0]), -(await press(pair.keys[1]))];
    return Math.abs(forth) > Math.abs(back) ? forth : back;
  };
  let isFromEnd = false;
  for (let round = 0; round < maxRounds && !isNear(now, wanted); round++) {
    small.step ??= await measure(small);
    const isFar = small.step !== 0 && Math.abs((wanted - now) / small.step) > farSteps;
    if (isFar) large.step ??= await measure(large);
    const { keys, step } = isFar && large.step && Math.abs(large.step) < Math.abs(wanted - now) ? large : small;
    const times = step ? Math.round((wanted - now) / step) : 0;
    if (times !== 0) await press(keys[times > 0 ? 0 : 1], Math.abs(times));
    else if (isFromEnd || isNear(now, wanted)) return;
    // The click may have left it between two steps.
    else isFromEnd = Number.isFinite(await press('Home'));
  }
}

export const sliderDriver: FieldDriver = {
  takes: ({ role }) => role === 'slider',
  refuses({ range: [least, most] = [-Infinity, Infinity] }, { text }) {
    if (Number.isNaN(numberIn(text))) return 'it takes a number, such as 80 or 0.5';
    return numberIn(text) < least || numberIn(text) > most ? `it goes from ${least} to ${most}` : undefined;
  },
  clicks: ({ focused, value }, { text }) => !focused && !isNear(Number(value), numberIn(text)),
  async fill(work, { text, reads }) {
    if (!isNear(Number(work.match.value), numberIn(text))) {
      await awaitFocus(work);
      await slide(work, numberIn(text));
    }
    const now = await outcome(work, 'fill', ({ value }) =>
      isNear(Number(value), numberIn(reads ?? text))
        ? undefined
        : `the keyboard moves it only to ${value}, and no nearer to ${text}`,
    );
    enter(work.waiter, work.match, now);
  },
};
