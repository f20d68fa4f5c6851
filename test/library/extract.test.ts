// A slice of the hard tables that `scripts/bench tables` tries whole, and Calc.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type Desktop, launch, expect as see } from '../../index.ts';
import { tableApps, tableOf, tryTable } from '../toolkits/tables.ts';

let desktop: Desktop;
beforeAll(async () => {
  desktop = await launch({ timeout: 30_000 });
});
afterAll(() => desktop.close());

const slices = [
  ['firefox', /^(cells|spans|even|groups|placed|adrift|staysCounted|last)$/],
  ['qt5', /^(lazy|arranged|blank|farWidgets|named|tree)$/],
  ['gtk3', /^covert$/],
] as const;

describe.each(slices)('%s', (app, slice) => {
  test.each(tableApps[app].cases.filter(({ scene }) => slice.test(scene)))(
    '$about',
    { tags: app === 'firefox' ? ['wide'] : [] },
    async (tried) => {
      expect(await tryTable(desktop, app, tried)).toEqual({ verdict: 'right', detail: '' });
    },
  );
});

test('what is no table is refused', async () => {
  await desktop.reset();
  await tableApps.qt5.show(desktop, 'pages');
  await expect(desktop.getByRole('button', { name: 'Next' }).extract()).rejects.toMatchObject({ code: 'wrong_kind' });
  await expect(desktop.getByLabel('Parts').extract({ next: 'Nxet', timeout: 0 })).rejects.toThrow('"Nxet"');
});

test("Calc gives its used area as the cells show it, and keeps the user's selection", { tags: ['wide'] }, async () => {
  const rows = Array.from({ length: 90 }, (_, at) => [`Part ${at >> 1}`, `${at >> 1}`]);
  const lines = [',,', ',Part,Qty', ...rows.map((cells) => `,${cells.join()}`), ',=1/0,=6*7'];
  await desktop.reset();
  await desktop.writeFile('parts.csv', lines.join('\n'));
  await desktop.open(['soffice', '--calc', '--infilter=CSV:44,34,76', '~/parts.csv'], { window: 'parts.csv' });
  await desktop.getByRole('cell', { name: 'C4', exact: true }).click();
  expect(await desktop.getByRole('table').extract()).toEqual(tableOf(['Part', 'Qty'], [...rows, ['#DIV/0!', '42']]));
  await see(desktop.getByRole('toolbar', { name: 'Formula' }).getByRole('textbox').first()).toHaveValue('C4');
});
