// Reading pixels, on screens whose text is known, beside Tesseract's own command on the same screens.
import { execa } from 'execa';
import { centreOf, intersection, type Rect } from '../../base/geometry.ts';
import { withoutEnding } from '../../protocol/targets.ts';
import { type Frame, toPicture } from '../../desktop/screen/frame.ts';
import { isNear, readAs } from '../../desktop/vision/text/likeness.ts';
import type { Page } from '../../desktop/vision/text/phrases.ts';
import { Reader } from '../../desktop/vision/text/reader.ts';
import { launch } from '../../index.ts';
import { generatedScreens, realScreens, type Screen } from '../../test/vision/screens.ts';
import { comparison, figure, type Row, summarise, timeMs } from './figures.ts';

const seeds = { first: 5000, count: 120 };
/** OCR takes long to make sure of a value, so it gets fewer screens. */
const screensWithoutFonts = 24;

type Tally = Record<'captions' | 'found' | 'values' | 'exact' | 'wrong', number>;
type Word = { text: string; box: Rect };

const noTally = (): Tally => ({ captions: 0, found: 0, values: 0, exact: 0, wrong: 0 });
const inBox = <Each extends Word>(all: Each[], box: Rect): Each[] =>
  all.filter(
    (each) =>
      each.text !== '' && (intersection(box, { ...each.box, y: centreOf(each.box).y, height: 1 })?.width ?? 0) > 3,
  );

/** As a step does: a caption must be matched, and a value is returned only if it is sure. */
async function scoreOurs(reader: Reader, { phrases }: Page, { items }: Screen, tally: Tally): Promise<void> {
  for (const { kind, text, box } of items) {
    const own = inBox(phrases, box);
    if (kind === 'caption') {
      const wanted = { text, mode: 'whole' } as const;
      const verdicts = await Promise.all(
        own.filter((each) => isNear(each.text, wanted)).map((each) => reader.confirm(each)),
      );
      tally.captions++;
      tally.found += Number(verdicts.some((verdict) => readAs(verdict, wanted) !== undefined));
      continue;
    }
    const verdict = own.length === 1 && own[0] ? await reader.confirm(own[0]) : undefined;
    tally.values++;
    if (verdict?.isSure) tally[verdict.text === text ? 'exact' : 'wrong']++;
    if (verdict?.isSure && verdict.text !== text) console.error(`${text} was read as ${verdict.text}`);
  }
}

/** With one thread, which is its fastest, and in the mode for scattered text. */
async function tesseract(frame: Frame, window: Rect): Promise<{ words: Word[]; ms: number }> {
  const { png: input } = await toPicture(frame, window);
  const args = ['stdin', 'stdout', '--psm', '11', 'tsv'];
  const { stdout, durationMs } = await execa('tesseract', args, { input, lines: true, env: { OMP_THREAD_LIMIT: '1' } });
  const words = stdout.slice(1).map((line): Word => {
    const [x = 0, y = 0, width = 0, height = 0] = line.split('\t').slice(6).map(Number);
    return { text: line.split('\t')[11]?.trim() ?? '', box: { x: x + window.x, y: y + window.y, width, height } };
  });
  return { words, ms: durationMs };
}

function scoreTheirs(words: Word[], { items }: Screen, tally: Tally): void {
  for (const { kind, text, box } of items) {
    const read = inBox(words, box)
      .sort((a, b) => a.box.x - b.box.x)
      .map((word) => word.text)
      .join(' ');
    tally[kind === 'caption' ? 'captions' : 'values']++;
    if (kind === 'caption') tally.found += Number(withoutEnding(read) === withoutEnding(text));
    else if (read !== '') tally[read === text ? 'exact' : 'wrong']++;
  }
}

function* rowsOf(title: string, ours: Tally, theirs: Tally): Generator<Row> {
  const row = (
    work: string,
    unit: string,
    share: (tally: Tally) => number,
    goal: Parameters<typeof figure>[3],
  ): Row => ({
    ...figure(`${title}: ${work}`, share(ours), unit, goal),
    baseline: summarise([share(theirs)]),
  });
  yield row(`captions found, of ${ours.captions}`, '%', ({ found, captions }) => (100 * found) / captions, {
    least: 99,
  });
  yield row(`values exact, of ${ours.values}`, '%', ({ exact, values }) => (100 * exact) / values, { least: 98 });
  yield row('values wrong', 'in 1,000', ({ wrong, values }) => (1000 * wrong) / values, { most: 0.99 });
}

async function* measure(title: string, screens: AsyncIterable<Screen>): AsyncGenerator<Row> {
  const [ours, strange, theirs] = [noTally(), noTally(), noTally()];

  const times = { first: [] as number[], again: [] as number[], strange: [] as number[], theirs: [] as number[] };
  const readers = new Map<string, Reader>();
  for await (const screen of screens) {
    const { frame, window, dpi, changed } = screen;
    const readerWithout = async (family?: string): Promise<Reader> => {
      const reader =
        readers.get(family ?? '') ?? (await Reader.open('en-US', dpi, family ? new RegExp(family) : undefined));
      return readers.set(family ?? '', reader).get(family ?? '') ?? reader;
    };
    const [reader, stranger] = [
      await readerWithout(),
      await readerWithout(screen.font?.[0].split(' ')[0] ?? 'DejaVu|Liberation'),
    ];
    for (const [each, tally, spent] of [
      [reader, ours, times.first],
      [stranger, strange, times.strange],
    ] as const) {
      if (each === stranger && spent.length >= screensWithoutFonts) continue;
      each.forget();
      spent.push(await timeMs(() => each.read(frame, window)));
      await scoreOurs(each, await each.read(frame, window), screen, tally);
    }
    if (changed) times.again.push(await timeMs(() => reader.read(changed, window)));
    const { words, ms } = await tesseract(frame, window);
    times.theirs.push(ms);
    scoreTheirs(words, screen, theirs);
  }
  yield* rowsOf(title, ours, theirs);
  yield comparison(`${title}: a first look`, times.first, times.theirs, 2);
  yield comparison(`${title}: a look after a small change`, times.again, times.theirs, 10);
  yield* rowsOf(`${title}, fonts unknown`, strange, theirs);
  yield comparison(`${title}, fonts unknown: a first look`, times.strange, times.theirs, 2);
}

const noise = `import os, tkinter as tk
root = tk.Tk()
noise = tk.PhotoImage(data=b"P5 2400 1300 255 " + os.urandom(2400 * 1300))
tk.Label(root, image=noise).pack()
root.mainloop()`;

async function maskedNoise(): Promise<Row> {
  await using desktop = await launch({ size: '2560x1440' });
  await desktop.open(['/usr/bin/python3', '-c', noise]);
  await desktop.query('declare', { name: 'PIN', value: 'Marmalade-Ostrich' });
  return figure('A masked screenshot of a large window of noise', await timeMs(() => desktop.screenshot()), 'ms');
}

export async function* vision(): AsyncGenerator<Row> {
  yield* measure('Generated', generatedScreens(seeds.first, seeds.count));
  yield* measure('Real', realScreens());
  yield await maskedNoise();
}
