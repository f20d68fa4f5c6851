import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/files.ts';

test('no source file declares with `using`, which Node.js 22 cannot parse', () => {
  const sources = globSync('**/*.ts', { cwd: root, exclude: ['node_modules', 'dist', 'test', 'scripts'] });
  expect(sources).toContain('cli/main.ts');
  expect(sources.filter((file) => /^\s*(await )?using \w+ =/m.test(readFileSync(join(root, file), 'utf8')))).toEqual(
    [],
  );
});
