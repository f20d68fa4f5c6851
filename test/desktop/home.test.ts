import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { tempFolder } from '../support/files.ts';
import { Probe } from '../support/probe.ts';

test('a kept home serves one desktop at a time, closes its apps gently, and loses its stale locks', async () => {
  const home = join(tempFolder(), 'home');
  const first = await LocalComputer.launch({ home });
  const probe = await Probe.open(first);
  await expect(LocalComputer.launch({ home })).rejects.toMatchObject({
    code: 'usage',
    message: expect.stringContaining('Another desktop'),
  });
  await first.machine.session.writeFile('.bashrc', Buffer.from('changed'));
  await expect(first.reset()).rejects.toMatchObject({ code: 'lasting_home' });
  await first.close();
  expect(probe.events('closed')).toHaveLength(1);

  const locks = ['.mozilla/firefox/default/lock', '.config/libreoffice/4/.lock', '.config/chromium/SingletonLock'].map(
    (path) => join(home, path),
  );
  mkdirSync(join(home, '.config/chromium'));
  for (const lock of locks) writeFileSync(lock, 'another host');
  const second = await LocalComputer.launch({ home });
  try {
    expect(locks.filter(existsSync)).toEqual([]);
    expect(await second.machine.session.readFile('.bashrc')).toEqual({ data: Buffer.from('changed') });
  } finally {
    await second.close();
  }
});

test("somebody's real folder is refused as a home, and left as it was", async () => {
  const home = tempFolder();
  writeFileSync(join(home, 'thesis.odt'), '');
  await expect(LocalComputer.launch({ home })).rejects.toThrow('holds other files');
  expect(readdirSync(home)).toEqual(['thesis.odt']);
});
