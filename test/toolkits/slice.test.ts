// A slice of the suite that `scripts/bench toolkits` runs whole: every scenario once, each where it is hardest.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { apps, scenariosOf } from './apps.ts';
import { Bench } from './suite.ts';

const slices = {
  gtk3: /^(Text|Targets|Tabs|Scrolling|Reading)|suggestion|cell is edited|in a list|mistyped/,
  qt5: /^(Number|Slider|Tree|Date)|inline|context|box in a cell|row that is scrolled|sorted|variable|closed branch/,
  gtk4: /submenu|popover|50 of 60/,
  swing: /submenu|^Date|with a unit/,
  tk: /^(Text|Completion|Drop-down|Checkbox|Menu|Tree|Scrolling|Reading)|far row|an item that is scrolled|every item/,
  pixels: /keys after|suggestion|box in a cell|far item|an item that is scrolled/,
  firefox: /^(Date|Drop-down|List|Scrolling)|known value|far row|an item that/,
};

describe.each(Object.entries(slices))('%s', (toolkit, slice) => {
  let bench: Bench;
  beforeAll(async () => {
    bench = await Bench.start(apps[toolkit], 30_000);
  });
  afterAll(() => bench.close());

  test.each(scenariosOf(apps[toolkit]).filter(({ kind, name }) => slice.test(`${kind} ${name}`)))(
    '$kind: $name',
    async (scenario) => {
      expect(await bench.run(scenario)).toEqual({ verdict: 'right', detail: '' });
    },
  );
});
