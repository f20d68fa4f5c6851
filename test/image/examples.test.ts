// The examples in the image, run as a test team runs them.
import { chmodSync, chownSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { examples } from '../../scripts/benchmarks/examples.ts';
import { resultsIn } from '../flow/project.ts';
import { tempFolder } from '../support/files.ts';
import { buildImage, buildTimeoutMs, engine, engineCommand, runInContainer } from './engine.ts';

/** Only root can give a folder away. */
const owner = process.getuid?.() || 1234;

const pathsIn = (folder: string) =>
  ['.', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })].map((name) => join(folder, name));

/** A copy that only its owner, who is not root, can enter. */
function privateCopy(source: string) {
  const project = tempFolder();
  cpSync(source, project, { recursive: true });
  for (const path of pathsIn(project)) chownSync(path, owner, -1);
  chmodSync(project, 0o700);
  return project;
}

function expectReports(project: string, count: number) {
  const read = (name: string) => readFileSync(join(project, 'out', name), 'utf8');
  const { flows } = resultsIn(project);
  expect(flows).toHaveLength(count);
  expect(read('junit.xml').match(/<testcase /g)).toHaveLength(count);
  expect(read('junit.xml').match(/<(failure|error|skipped)\b/g)).toBeNull();
  for (const { name } of flows) {
    expect(read('junit.xml')).toContain(name);
    expect(read('report.html')).toContain(name);
  }
  expect(pathsIn(project).filter((path) => statSync(path).uid !== owner)).toEqual([]);
  return flows;
}

describe.skipIf(!engine)('the examples in the image', () => {
  beforeAll(async () => {
    await buildImage('slim');
    await buildImage('full');
  }, buildTimeoutMs);

  test(
    'the default image runs those at the top, and their files are kept',
    { tags: ['wide'] },
    async () => {
      const project = privateCopy(examples);
      const names = readdirSync(examples).filter((name) => /^[^_].*\.yaml$/.test(name));
      const run = await runInContainer(['test', ...names, '--out=out'], { target: 'full', project });
      expect(run.exitCode, run.stdout).toBe(0);
      const kept = expectReports(project, names.length).flatMap((flow) => flow.kept);
      expect(kept.map((path) => readFileSync(join(project, 'out', path), 'utf8'))).toEqual([
        'Order 12 boxes of paper',
        // This flow has no `keep`, so what its page has saved is kept.
        '{"item":"Paper & pens","delivery":"Express","receipt":"on"}',
        '1200\n345\n1545\n',
      ]);
    },
    300_000,
  );

  test('the slim image runs its own copy of the German one, with nothing mounted', async () => {
    const region = ['--locale=de_DE', '--timezone=Europe/Berlin'];
    const run = await runInContainer(['test', '/opt/deskhand/examples/german', ...region]);
    expect(run.exitCode, `${run.stdout}\n${run.stderr}`).toBe(0);
    expect(run.stdout).toContain('1 passed');
  });

  test("a flow fills the combo boxes of the image's LibreOffice", { tags: ['wide'] }, async () => {
    const source = tempFolder();
    const steps = ['open: [soffice, --writer]', 'key: ctrl+h', 'fill: { label: Replace, value: Acme }'];
    writeFileSync(join(source, 'find.yaml'), `steps:\n${steps.map((step) => `  - ${step}\n`).join('')}`);
    const run = await runInContainer(['test', '.', '--out=out'], { target: 'full', project: privateCopy(source) });
    expect(run.exitCode, run.stdout).toBe(0);
  });

  // The guide to CI does the same with another app, in every run.
  test('examples/own-app builds, and runs its flow', { tags: ['wide'], timeout: buildTimeoutMs }, async () => {
    const project = privateCopy(join(examples, 'own-app'));
    const [image, name] = ['deskhand-test:own-app', `deskhand-test-own-app-${process.pid}`];
    const flags = process.env.DESKHAND_BUILD_FLAGS?.split(/\s+/).filter(Boolean) ?? [];
    await engineCommand('build', ...flags, `--build-arg=BASE=${await buildImage('slim')}`, `--tag=${image}`, project);
    onTestFinished(() => void engineCommand('rm', '--force', name).catch(() => undefined));
    await engineCommand(
      'run',
      '--rm',
      `--name=${name}`,
      `--volume=${project}:/host/project`,
      image,
      'test',
      'flows',
      '--out=out',
    );
    expect(expectReports(project, 1)).toMatchObject([{ name: 'Split a bill', status: 'done' }]);
  });
});
