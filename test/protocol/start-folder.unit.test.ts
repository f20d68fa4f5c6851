import { expect, test } from 'vitest';
import { startFolderOf } from '../../protocol/start-folder.ts';

test.each([
  ['mousepad', '~/files'],
  ['soffice.bin --calc --infilter=a/b ~/a.csv', '~/files'],
  ['firefox-esr https://shop.example/a.html', '~/files'],
  ['mousepad files/note.txt', '~'],
  ['java -jar app.jar', '~'],
  ['/usr/bin/python3 /opt/app.py', '~'],
  ['./app', '~'],
  ['xterm', '~'],
])('%s starts in %s', (command, folder) => {
  expect(startFolderOf(command.split(' '))).toBe(folder);
});
