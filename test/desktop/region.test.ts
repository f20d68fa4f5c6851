import { expect, test } from 'vitest';
import { launch, expect as see } from '../../index.ts';

test('apps take the locale and the time zone', async () => {
  await using desktop = await launch({ locale: 'de-DE', timezone: 'Asia/Tokyo', timeout: 30_000 });
  expect((await desktop.exec(['date', '--date=@0', '+%A %H:%M'])).stdout).toBe('Donnerstag 09:00\n');
  await desktop.open(['galculator']);
  await see(desktop.getByRole('menuitem', { name: 'Datei' })).toBeVisible();
});

test.each([
  [{ locale: 'xx_YY' }, 'give one like de_DE'],
  [{ timezone: '../../etc/passwd' }, 'give one like Europe/Berlin'],
  [{ timezone: 'Europe' }, 'give one like Europe/Berlin'],
])('%j is refused', async (options, message) => {
  await expect(launch(options)).rejects.toThrow(message);
});

test('with no locale, money has a decimal point', async () => {
  await using desktop = await launch();
  expect((await desktop.exec(['locale', 'mon_decimal_point', 'charmap'])).stdout).toBe('.\nUTF-8\n');
});
