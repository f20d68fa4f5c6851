import { statSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const unit = ['test/**/*.unit.test.ts'];
const image = ['test/{image,deploy}/*.test.ts'];
const examples = ['test/{examples,docs}/*.test.ts'];

/** Their size does not show how long they take. */
const longFiles = /\/(image|slice|extract|install|conformance)\.test\.ts$/;

/** The image's first build and the longest files start at once, and the quick ones fill the gaps at the end. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId, project }: TestSpecification): number =>
      project.name === 'unit' ? 2 : project.name === 'examples' || longFiles.test(moduleId) ? 0 : 1;
    return files.toSorted((a, b) => rank(a) - rank(b) || statSync(b.moduleId).size - statSync(a.moduleId).size);
  }
}

export default defineConfig({
  test: {
    // Limits are for finding hangs, not for measuring speed: a loaded machine must still pass.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    // Tests spend much of their time waiting for apps or for the image, so two cores can carry four workers.
    maxWorkers: 4,
    tags: [{ name: 'wide', description: 'Too slow for every run', skip: !process.env.DESKHAND_TEST_WIDE }],
    // Node runs the sources itself, as it does for the command, and so shares its cache of compiled code.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    setupFiles: ['test/support/setup.ts'],
    globalSetup: 'test/support/build.ts',
    sequence: { sequencer: LongestFirst },
    projects: [
      { name: 'unit', include: unit, isolate: false },
      { name: 'desktop', include: ['test/**/*.test.ts'], exclude: [...unit, ...image, ...examples] },
      { name: 'image', include: image, exclude: unit },
      { name: 'examples', include: examples, exclude: unit },
    ].map((test) => ({ extends: true, test })),
  },
});
