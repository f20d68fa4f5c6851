import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packagePath } from '../../base/package.ts';

const report = `
  const spaces = process.getBuiltinModule('node:v8').getHeapSpaceStatistics;
  process.on('exit', () => console.error(spaces().find((each) => each.space_name === 'new_space').space_size));`;

test('the young heap does not grow while the program loads, as a long run would keep that memory', async () => {
  const probe = `data:text/javascript,${encodeURIComponent(report)}`;
  const { stderr } = await execa(process.execPath, ['--import', probe, packagePath('cli/main.ts'), '--help']);
  expect(stderr).toMatch(/^\d+$/);
  expect(Number(stderr) / 2 ** 20).toBeLessThan(8);
});
