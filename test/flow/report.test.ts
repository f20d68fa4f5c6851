// The report of a flow that fails: its pictures, the steps that did not run, and the video.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { contains, type Rect } from '../../base/geometry.ts';
import type { FlowResult, StepResult } from '../../flow/results.ts';
import { deskhand, startServe, type Served, tokens } from '../support/cli.ts';
import { root } from '../support/files.ts';
import { openReport } from '../trace/browser.ts';
import { project, resultsIn } from './project.ts';

const open = `{ open: [/usr/bin/python3, ${join(root, 'test/fixtures/entry-gtk.py')}, log.jsonl] }`;
const hostile = '<img src=x onerror=alert(1)>';

let served: Served;
beforeAll(async () => void (served = await startServe()));
afterAll(() => served.stop());

const runTest = (cwd: string, ...args: string[]) =>
  deskhand(['test', '--url', served.url, '--out', 'out', ...args], {
    cwd,
    env: { DESKHAND_TOKEN: tokens.driver, CODE: 'kq7-Zebra-4471' },
  });

/** Whether anything is written in an area: the paint over a secret and the ground of a field are both lighter. */
async function hasWriting(cwd: string, { picture }: StepResult, { x, y, width, height }: Rect) {
  const area = { left: x + 4, top: y + 4, width: width - 8, height: height - 8 };
  const pixels = await sharp(join(cwd, 'out', picture?.path ?? ''))
    .extract(area)
    .greyscale()
    .raw()
    .toBuffer();
  return pixels.filter((value) => value < 0x50).length > 40;
}

test('a failed row shows its own steps, and rows that pass leave nothing', async () => {
  const cwd = project({
    'rows.csv': 'code,amount\nA1,1\nB2,bad\nC3,3\n',
    'add.yaml': `before: [${open}]
steps:
  - fill: { label: Code, value: "\${code}" }
  - fill: { label: Amount, value: "\${amount}" }
  - click: { role: button, name: Save }
  - expect: { label: Receipt, value: "R-\${code}", timeoutMs: 300 }
  - read: { label: Receipt, as: receipt }`,
  });

  expect(await runTest(cwd, 'add.yaml', '--data', 'rows.csv')).toMatchObject({ exitCode: 1 });

  const [flow] = resultsIn(cwd).flows;
  expect(flow?.steps.map(({ kind, picture }) => `${kind} ${picture?.when} ${picture?.rings.length}`)).toEqual([
    'open after 0',
    'fill before 1',
    'fill before 1',
    'click before 1',
    'expect after 1',
  ]);
  expect(flow?.failures).toMatchObject([{ afterSteps: 5, notRun: [{ kind: 'read', line: 7 }] }]);
  expect(readdirSync(join(cwd, 'out/001-add/steps')).length).toBeLessThanOrEqual(5);
});

test('the report steps through masked pictures, lists what did not run, and has the video', {
  tags: ['wide'],
}, async () => {
  const cwd = project({
    '_save.yaml': `steps:
  - click: { role: button, name: Save }
  - if: { label: Receipt, value: Refused }
    then: [{ click: { role: button, name: "${hostile}", timeoutMs: 200 } }, { key: Escape }]
  - key: Tab`,
    'a.yaml': `secrets: [CODE]
whenever: [{ if: { role: dialog }, then: [{ key: Escape }] }]
steps:
  - activate: Entry
  - fill: { label: Code, value: Plain words }
  - hover: { role: button, name: Save }
  - fill: { label: Code, value: "\${CODE}" }
  - fill: { label: Amount, value: bad }
  - use: _save.yaml
  - if: Done
    then: [{ wait: 1 }]
    else: [{ wait: 2 }]
after: [{ fill: { label: Code, value: "" } }]`,
    'b.yaml': 'steps: [{ expect: { role: button, name: Save } }]',
  });

  expect(await runTest(cwd, 'a.yaml', '--shard', '1/1', '--out', 'out/one')).toMatchObject({ exitCode: 1 });
  expect(await deskhand(['report', 'out'], { cwd })).toMatchObject({ exitCode: 1 });

  const { steps, failures } = resultsIn(cwd).flows[0] as FlowResult;
  const field = steps[1]?.picture?.rings[0] as Rect;
  const pictured = steps.filter(({ picture }) => picture);
  expect(steps.filter(({ picture }) => !picture).map(({ kind }) => kind)).toEqual(['use']);
  const writing = await Promise.all(pictured.slice(2).map((step) => hasWriting(cwd, step, field)));
  expect(writing.slice(0, 2)).toContain(true);
  expect(writing.slice(2)).toEqual([false, false, false, false, false]);
  expect(failures[0]?.notRun?.map(({ depth, title }) => `${depth} ${title}`)).toEqual([
    '2 key: Escape',
    '1 key: Tab',
    '0 if: { text: Done }',
    '1 wait: 1',
    '1 (else) wait: 2',
  ]);
  const junit = readFileSync(join(cwd, 'out/junit.xml'), 'utf8');
  expect(junit).toMatch(/tests="1" failures="1".*skipped="0".*not run key: Tab/s);

  const { page } = await openReport(join(cwd, 'out'));
  const chosen = page.locator('tr[aria-current]');
  const shown = page.locator('.stage img:visible').first();
  expect(await chosen.innerText()).toContain(hostile);
  expect(await page.locator('.stage').innerText()).toMatch(/not_found.*The tree at the failure.*button "Save"/s);
  await page.keyboard.press('ArrowRight');
  expect(await page.locator('.stage').innerText()).toContain('This step did not run.');
  await page.getByRole('row', { name: 'hover' }).click();
  await page.keyboard.press('ArrowUp');
  expect(await shown.getAttribute('src')).toBe(`./${steps[1]?.picture?.path}`);
  await expect.poll(() => shown.evaluate((image: HTMLImageElement) => image.naturalWidth)).toBe(1280);
  const ring = await page.locator('.chosen .ring rect').evaluate((rect: SVGRectElement) => {
    const { x, y, width, height } = rect.getBBox();
    return { x, y, width, height };
  });
  expect(contains(ring, field)).toBe(true);

  const filmed = project({
    'a.yaml': 'steps: [{ wait: 600 }, { expect: { role: button, name: Gone, timeoutMs: 0 } }]',
    'b.yaml': 'steps: [{ expect: { role: button, name: Save } }]',
  });
  expect(await runTest(filmed, 'a.yaml', 'b.yaml', '--video')).toMatchObject({ exitCode: 1 });
  expect(readdirSync(join(filmed, 'out/002-b'))).toEqual(['video.mp4']);
  const second = await openReport(join(filmed, 'out'));
  await second.page.getByRole('button', { name: 'Show in the video' }).click();
  const video = second.page.locator('video').first();
  await expect
    .poll(() => video.evaluate((own: HTMLVideoElement) => !own.seeking && own.videoWidth > 0 && own.currentTime > 0))
    .toBe(true);
  expect(await second.page.getByRole('link', { name: 'video.mp4', includeHidden: true }).count()).toBe(2);

  const refused = await deskhand(['test', 'b.yaml', '--video'], { cwd: filmed, env: { PATH: '' } });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--video needs ffmpeg') });
});
