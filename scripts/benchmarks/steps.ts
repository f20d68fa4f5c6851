// Single steps on an app that repaints at once, at three screen sizes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { poll } from '../../base/poll.ts';
import { parseSize } from '../../desktop/session.ts';
import { Baseline } from './baseline.ts';
import { comparison, type Row, timeMs } from './figures.ts';
import { Subject } from './subject.ts';

export async function* steps(): AsyncGenerator<Row> {
  for (const size of ['1280x800', '1920x1080', '3840x2160']) {
    await using subject = await Subject.start('--size', size);
    await subject.openProbe();
    const baseline = new Baseline(subject, size);
    const { width, height } = parseSize(size);
    const corners = [
      { x: width / 2 + 20, y: 150 },
      { x: width - 20, y: height - 20 },
    ];
    let count = 0;
    const click = () => ({ type: 'click' as const, ...corners[count++ % 2] });
    const [clicks, slowClicks, shots, slowShots] = [[], [], [], []] as [number[], number[], number[], number[]];
    for (let round = 0; round < 6; round++) {
      for (let repeat = 0; repeat < 5; repeat++) {
        clicks.push(await timeMs(() => subject.act(click(), true)));
        // The screen has changed since the last capture, so no finished picture can be reused.
        await subject.act(click());
        shots.push(await timeMs(() => subject.screenshot()));
      }
      slowClicks.push(await timeMs(() => baseline.step(click())));
      slowShots.push(await timeMs(() => baseline.screenshot()));
    }
    const judged = size === '1280x800';
    yield comparison(`Click, then settled PNG, ${size}`, clicks, slowClicks, judged ? 40 : undefined);
    yield comparison(`Screenshot of a changed screen, ${size}`, shots, slowShots, judged ? 6 : undefined);
    if (judged) yield await typing(subject, baseline);
  }
}

async function typing(subject: Subject, baseline: Baseline): Promise<Row> {
  const text = 'The Quick brown fox, aged 7, jumps over a lazy dog. '.repeat(20).slice(0, 1000);
  const received = (): string => readFileSync(join(subject.folder, 'text.txt'), 'utf8');
  const measure = async (type: () => Promise<unknown>): Promise<number> => {
    for (const keys of ['ctrl+a', 'Delete']) await subject.act({ type: 'key', keys });
    return timeMs(async () => {
      await type();
      if (!(await poll(() => received() === text, { timeoutMs: 30_000 }))) throw new Error('The text did not arrive.');
    });
  };
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let round = 0; round < 3; round++) {
    for (let repeat = 0; repeat < 3; repeat++) ours.push(await measure(() => subject.act({ type: 'type', text })));
    theirs.push(await measure(() => baseline.type(text)));
  }
  return comparison('1,000 ASCII characters, until the app has them', ours, theirs, 5);
}
