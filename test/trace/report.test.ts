// Reports from traces that a real run seldom leaves: long, damaged, or from another version.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import type { RunResult, TraceEvent } from '../../trace/events.ts';
import { writeReport } from '../../trace/report/report.ts';
import { Trace } from '../../trace/trace.ts';
import { deskhand } from '../support/cli.ts';
import { jsonLines, tempFolder } from '../support/files.ts';
import { openReport } from './browser.ts';

const size = { width: 1280, height: 800 };
const png = await sharp({ create: { ...size, channels: 3, background: '#789' } })
  .png()
  .toBuffer();
const started = { type: 'run.started', version: 1, task: 'Do it.', model: 'a-model', size } as const;
const usage = { inputTokens: 1000, cacheReadTokens: 0, cacheWriteTokens: 0, outputTokens: 100 };
const result: RunResult = {
  version: 1,
  status: 'done',
  verified: null,
  answer: 'Done.',
  turns: 1,
  actions: 1,
  usage,
  costUsd: null,
};
const screen = (index: number) => `screens/${String(index).padStart(4, '0')}.png`;
const turn = { type: 'turn', turn: 1, text: '', reasoning: 'Press it.', usage, costUsd: 0.01, durationMs: 900 };
const step = (id: number, action: object, screenshot = screen(1)) => [
  { type: 'action.started', id, action, summary: `step ${id}` },
  { type: 'action.ended', id, status: 'ok', durationMs: 40, screenshot },
];

function folderWith(events: unknown[], { screens = 1, tail = '' } = {}) {
  const folder = tempFolder();
  mkdirSync(join(folder, 'screens'));
  for (let index = 1; index <= screens; index++) writeFileSync(join(folder, screen(index)), png);
  writeFileSync(join(folder, 'trace.jsonl'), events.map((event) => `${JSON.stringify(event)}\n`).join('') + tail);
  return folder;
}

async function reportOf(...args: Parameters<typeof folderWith>) {
  const folder = folderWith(...args);
  await writeReport(folder);
  return openReport(folder);
}

describe('the report', () => {
  it('holds 1,000 steps, loads only the screens in view, and is walked by keyboard', { tags: ['wide'] }, async () => {
    const steps = Array.from({ length: 1000 }, (_, index) => [
      turn,
      ...step(index + 1, { type: 'click', x: index, y: 400 }, screen(index + 1)),
    ]);
    const { page, requests } = await reportOf([started, ...steps.flat()], { screens: 1000 });
    expect(await page.locator('.step').count()).toBe(1000);
    expect(requests.length).toBeLessThan(100);
    expect(await page.locator('.facts').textContent()).toMatch(/1,000,000 in, 100,000 out.*\$10\.00/);

    const focusedAfter = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
      return page.locator(':focus').textContent();
    };
    expect(await focusedAfter('Tab', 'End', 'ArrowLeft')).toBe('1000. step 1000');
    expect(await focusedAfter('Enter')).toContain('Exact action');
    expect(await focusedAfter('k', 'k', 'j')).toContain('999. step 999');
  });

  it('draws a drag, a scroll, a zoom, and a click where the pointer was left', async () => {
    const path = [10, 300].map((x) => ({ x, y: 50 }));
    const { page } = await reportOf([
      started,
      { type: 'screen', screenshot: screen(1) },
      ...step(1, { type: 'drag', path }),
      ...step(2, { type: 'click' }),
      ...step(3, { type: 'scroll', x: 100, y: 200, dy: -3 }),
      ...step(4, { type: 'screenshot', region: { x: 5, y: 6, width: 70, height: 80 } }),
    ]);
    const marks = await Promise.all((await page.locator('.step .mark').all()).map((mark) => mark.innerHTML()));
    expect(marks).toEqual([
      expect.stringContaining('points="10,50 300,50"'),
      expect.stringContaining('cx="300" cy="50"'),
      expect.stringContaining('points="100,177 100,108"'),
      expect.stringContaining('x="5" y="6" width="70" height="80"'),
    ]);
  });

  it('passes over unknown events, fields of the wrong form, other paths and half a line', async () => {
    const paths = ['../0001.png', 'screens/../../0001.png', '/screens/0001.png', 'screens/0001.png" id="x'];
    const { page } = await reportOf(
      [
        { ...started, size: 'large', at: 'noon', novel: true },
        { type: 'weather' },
        null,
        { ...turn, usage: 'many', reasoning: { markup: '<b>' } },
        ...paths.flatMap((path, index) => step(index + 1, { type: 'click', x: '"><b>', y: 1 }, path)),
      ],
      { tail: '{"type":"run.ended","resu' },
    );
    expect(await page.locator('.step').count()).toBe(4);
    expect(await page.locator('img, b').count()).toBe(0);
    expect(await page.title()).toBe('Cut off: Do it.');
  });

  it.each([
    [true, 'Checks passed'],
    [false, 'A check failed'],
    [null, 'Not checked'],
    ['true', 'Not checked'],
  ])('shows verified: %j as "%s"', async (verified, words) => {
    const folder = folderWith([started, { type: 'run.ended', result: { ...result, verified } }]);
    const report = readFileSync(await writeReport(folder), 'utf8');
    expect(report).toContain(words);
    expect(report.includes('badge good')).toBe(verified === true);
  });

  it('costs neither the result nor the last line when it cannot be written', async () => {
    const folder = folderWith([started]);
    mkdirSync(join(folder, 'report.html'));
    const heard: TraceEvent[] = [];
    const earlier = { trace: readFileSync(join(folder, 'trace.jsonl')), screens: 0 };
    await new Trace(folder, (event) => heard.push(event), undefined, earlier).finish(result);
    expect(JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'))).toEqual(result);
    expect(jsonLines(join(folder, 'trace.jsonl')).at(-1).type).toBe('run.ended');
    expect(heard).toMatchObject([{ message: expect.stringContaining('There is no report') }, { type: 'run.ended' }]);
  });
});

describe('deskhand report', () => {
  it.each([
    ['a newer version', () => folderWith([{ ...started, version: 2 }]), 'newer deskhand'],
    ['an empty trace', () => folderWith([]), 'nothing to report'],
    ['a folder with no run', tempFolder, 'holds no trace.jsonl'],
  ])('refuses %s', async (_name, folder, words) => {
    expect(await deskhand(['report', folder()])).toMatchObject({
      exitCode: 2,
      stdout: '',
      stderr: expect.stringContaining(words),
    });
  });
});
