// Vitest's global set-up: bundles the command afresh, so the tests run what users get, and start it for less.
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { packagePath } from '../../base/package.ts';
import { bundle } from '../../scripts/bundle.ts';

export async function setup(project: TestProject): Promise<(() => void) | undefined> {
  // The projects of one run share a build. Two runs never do, and the checkout's dist/ is left alone.
  if (process.env.DESKHAND_TEST_PACKAGE) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'built-deskhand-'));
  for (const name of ['package.json', 'node_modules', 'console', 'examples', 'image'])
    symlinkSync(packagePath(name), join(folder, name));
  const build = () => bundle(join(folder, 'dist'));
  await build();
  project.onTestsRerun(build);
  process.env.DESKHAND_TEST_PACKAGE = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
