// A slice of what `scripts/bench vision` measures, and the scripts of other locales.
import { expect, test } from 'vitest';
import { centreOf, contains } from '../../base/geometry.ts';
import { Reader } from '../../desktop/vision/text/reader.ts';
import { launch, expect as see } from '../../index.ts';
import { generatedScreens } from './screens.ts';

test('text in six fonts is read exactly, and never wrongly where the font is not installed', {
  tags: ['wide'],
}, async () => {
  const [wrong, tally] = [[] as string[], { texts: 0, exact: 0, values: 0, strangeExact: 0 }];
  for await (const { frame, window, dpi, items, font: [family = ''] = [] } of generatedScreens(1, 6)) {
    const [reader, stranger] = [
      await Reader.open('en-US', dpi),
      await Reader.open('en-US', dpi, new RegExp(family.split(' ')[0] ?? '')),
    ];
    for (const each of [reader, stranger]) {
      const { phrases } = await each.read(frame, window);
      for (const { kind, text, box } of items.filter((item) => each === reader || item.kind === 'amount')) {
        const phrase = phrases.find((other) => other.text && contains(box, centreOf(other.box)));
        const verdict = phrase && (await each.confirm(phrase));
        if (verdict?.isSure && verdict.text !== text) wrong.push(`${kind} ${text} as ${verdict.text}`);
        tally[each === reader ? 'texts' : 'values']++;
        if (verdict?.isSure) tally[each === reader ? 'exact' : 'strangeExact']++;
      }
    }
  }
  expect(wrong).toEqual([]);
  expect(tally.exact / tally.texts).toBeGreaterThan(0.97);
  expect(tally.strangeExact / tally.values).toBeGreaterThan(0.25);
});

const showing = (...lines: string[]) => [
  '/usr/bin/python3',
  '-c',
  'import sys, tkinter as tk\nroot = tk.Tk()\nfor line in sys.argv[1:]: tk.Label(text=line, font=("DejaVu Sans", 12)).pack(padx=40, pady=12)\nroot.mainloop()',
  ...lines,
];

test('the letters follow the locale', async () => {
  await using desktop = await launch({ timeout: 30_000, locale: 'pl_PL' });
  await desktop.open(showing('Miasto: Łódź'));
  expect(await desktop.getByText('Miasto').textContent()).toBe('Miasto: Łódź');
});

test('text is not called absent in a script whose model is not installed', async () => {
  await using desktop = await launch({ timeout: 30_000, locale: 'ka_GE' });
  await desktop.open(showing('შეცდომა'));
  await expect(see(desktop.getByText('შეცდომა')).not.toBeVisible({ timeout: 0 })).rejects.toThrow(
    'tesseract-ocr-script-geor',
  );
});
