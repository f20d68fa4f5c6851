// A slice of the suite that `scripts/bench toolkits` runs whole: every scenario once, each where it is hardest.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { apps, scenariosOf } from './apps.ts';
import { Bench } from './suite.ts';

const slices = {
  gtk3: /^(Text|Targets|Tabs|Scrolling|Reading)|suggestion|cell is edited|in a list|mistyped/,
  qt5: /^(Number|Slider|Tree|Date)|inline|context|box in a cell|row that is scrolled|sorted|variable|closed branch/,
  gtk4: /submenu|popover/,
  swing: /submenu|^Date/,
  tk: /^(Checkbox|Menu|Tree)|changed amount|reformatted|known value|50 of 60|far row|an item that is scrolled/,
  pixels: /keys after|is picked|box in a cell/,
  firefox: /^(Date|Drop-down|Scrolling)|an item that is scrolled/,
};

describe.each(Object.entries(slices))('%s', (toolkit, slice) => {
  const tags = /swing|firefox/.test(toolkit) ? ['wide'] : [];
  let bench: Bench;
  beforeAll(async () => {
    bench = await Bench.start(apps[toolkit], 30_000);
  });
  afterAll(() => bench.close());

  test.each(scenariosOf(apps[toolkit]).filter(({ kind, name }) => slice.test(`${kind} ${name}`)))(
    '$kind: $name',
    { tags },
    async (scenario) => {
      expect(await bench.run(scenario)).toEqual({ verdict: 'right', detail: '' });
    },
  );
});
