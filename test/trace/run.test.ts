// The report and the video of real runs, on one served desktop whose sides are odd.
import { existsSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { prepare } from '../../desktop/input/perform.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { toPicture } from '../../desktop/screen/frame.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { clickTarget, colours, done, find, type Move, runScript, scriptedModel, traceIn } from '../agent/scripted.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { readIfThere, tempFolder } from '../support/files.ts';
import { Probe } from '../support/probe.ts';
import { openReport } from './browser.ts';

let served: Served;
let computer: RemoteComputer;

beforeAll(async () => {
  served = await startServe(['--size', '1001x701']);
  computer = await RemoteComputer.connect(served.url, tokens.driver);
  await Probe.open(computer);
});
afterAll(() => served?.stop());

/** For each frame of the video, whether it shows the probe's blue square. */
async function framesWithProbe(folder: string) {
  const filter = ['-vf', 'crop=iw/50:40:iw*0.52:30,scale=1:1', '-pix_fmt', 'rgb24', '-f', 'rawvideo', '-'];
  const input = ['-v', 'error', '-i', join(folder, 'video.mp4')];
  const { stdout } = await execa('ffmpeg', [...input, ...filter], { encoding: 'buffer', stripFinalNewline: false });
  return Array.from({ length: stdout.length / 3 }, (_, frame) =>
    colours.source.every((value, channel) => Math.abs((stdout[3 * frame + channel] ?? 0) - value) < 30),
  );
}

const untilVideoPlays = (folder: string) =>
  vi.waitUntil(async () => (await framesWithProbe(folder).catch(() => [])).length > 0, {
    timeout: 60_000,
    interval: 250,
  });

describe("a run's report", () => {
  it('marks the clicked target, and shows markup as text', async () => {
    const markup = (name: string) => `</title><script>document.title="x"</script><b>${name} &amp; "co"</b>`;
    const click: Move = (target) => ({ ...clickTarget(target), reasoning: markup('reasoning') });
    const badKey: Move = { calls: [{ type: 'key', keys: 'NoSuchKey' }] };
    const moves = [click, badKey, { text: markup('answer') }];
    const { out } = await runScript(computer, 'anthropic', moves, { task: markup('task') });
    const { page } = await openReport(out);

    expect(await page.locator('h1').textContent()).toBe(markup('task'));
    expect(await page.locator('.reasoning').first().textContent()).toBe(markup('reasoning'));
    expect(await page.locator('header .note p').textContent()).toBe(markup('answer'));
    expect(await page.locator('b, video').count()).toBe(0);
    expect(await page.locator('header .badge').allTextContents()).toEqual(['Done', 'Not checked']);
    expect(await page.locator('.step.bad .problem').textContent()).toContain('NoSuchKey');

    const before = page.locator('.step .shot').first();
    await before.scrollIntoViewIfNeeded();
    await before.locator('img').evaluate((image: HTMLImageElement) => image.decode());
    const leftHalf = { x: 0, y: 0, width: 640, height: 800 };
    const png = await page.screenshot({ clip: leftHalf });
    const target = await find({ png, ...leftHalf }, colours.target);
    const ring = await before.locator('.mark circle').boundingBox();
    if (!ring) throw new Error('No ring is drawn.');
    expect(Math.hypot(ring.x + ring.width / 2 - target.x, ring.y + ring.height / 2 - target.y)).toBeLessThan(3);
  });

  it('shows an approval, and follows the colour scheme', async () => {
    const risky: Move = (target) => ({ calls: [{ type: 'click', ...target, confirm: 'It sends money.' }] });
    const alsoAsk = async () => ({ decision: 'denied' as const, note: 'Wrong account.' });
    const { out } = await runScript(computer, 'openai', [risky], { alsoAsk });
    const { page } = await openReport(out);
    expect(await page.locator('.entry.note').textContent()).toMatch(/It sends money.*Denied.*Wrong account/s);
    expect(await page.locator('.entry.note .mark circle').count()).toBe(1);

    const brightness = async () =>
      (
        await sharp(await page.screenshot())
          .raw()
          .toBuffer()
      )[0];
    expect(await brightness()).toBeGreaterThan(200);
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await brightness()).toBeLessThan(50);
  });
});

describe('--video', () => {
  it('has no frame of what was on the screen only during a takeover', async () => {
    const local = await LocalComputer.launch();
    onTestFinished(() => local.close());
    const observe = vi.spyOn(local, 'observe');
    const untilLookedAgain = () => {
      const looks = observe.mock.settledResults.length;
      return vi.waitUntil(() => observe.mock.settledResults.length >= looks + 3, 30_000);
    };
    const probe = new Probe();
    const showsProbe = async () => {
      const { width } = local.size;
      const { png } = await toPicture(await local.machine.mirror.frame());
      return find({ png, width, height: 0 }, colours.source).then(Boolean, () => false);
    };
    const out = tempFolder();
    const running = runScript(local, 'anthropic', [{ calls: [{ type: 'wait', seconds: 100 }] }, done], {
      video: true,
      out,
    });
    await vi.waitUntil(() => readIfThere(join(out, 'trace.jsonl'))?.includes('action.started'), 30_000);

    await local.control.take();
    const open = prepare({ type: 'open', command: probe.command, window: 'Probe' }, local.machine);
    await open(new AbortController().signal);
    await vi.waitUntil(showsProbe, 30_000);
    await untilLookedAgain();
    await probe[Symbol.asyncDispose]();
    await vi.waitUntil(async () => !(await showsProbe()), 30_000);
    await local.control.handBack('Logged in.');

    expect((await running).result.status).toBe('done');
    const frames = await framesWithProbe(out);
    expect(frames.length).toBeGreaterThan(1);
    expect(frames).not.toContain(true);
    expect(traceIn(out).all('notice')).toEqual([]);
    expect(readIfThere(join(out, 'report.html'))).toMatch(/A person took over.*handed back.*Logged in\./s);
  });

  it('exits 2 with the fix when ffmpeg is missing', async () => {
    const cwd = tempFolder();
    const env = { PATH: tempFolder(), ANTHROPIC_API_KEY: 'unused' };
    const { exitCode, stderr } = await deskhand(['run', 'Do it.', '--video'], { cwd, env });
    expect({ exitCode, stderr }).toEqual({ exitCode: 2, stderr: expect.stringContaining('apt-get install ffmpeg') });
    expect(readdirSync(cwd)).toEqual([]);
  });

  it('lets the run finish when ffmpeg fails', async () => {
    const bin = tempFolder();
    writeFileSync(join(bin, 'ffmpeg'), '#!/bin/sh\necho Unknown encoder >&2\nexit 1\n', { mode: 0o755 });
    vi.stubEnv('PATH', bin);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { result, out, trace } = await runScript(computer, 'anthropic', [clickTarget, done], { video: true });
    expect(result.status).toBe('done');
    expect(trace.all('notice')).toMatchObject([{ message: expect.stringContaining('Unknown encoder') }]);
    expect(statSync(join(out, 'video.mp4')).size).toBe(0);
  });
});

it('after kill -9, the rebuilt report names the running action and plays the video', async () => {
  const model = await scriptedModel('anthropic', [clickTarget, { calls: [{ type: 'wait', seconds: 100 }] }]);
  const out = tempFolder();
  const env = { ...model.env, DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver };
  const child = deskhand(['run', 'Wait.', '--video', '--out', out], { env });
  onTestFinished(() => void child.kill('SIGKILL'));
  await vi.waitUntil(() => traceIn(out).all('action.started').length === 2, 60_000);
  await untilVideoPlays(out);
  child.kill('SIGKILL');
  await child;
  expect(existsSync(join(out, 'report.html'))).toBe(false);
  expect(await framesWithProbe(out)).toContain(true);

  expect(await deskhand(['report', out])).toMatchObject({ exitCode: 0, stdout: join(out, 'report.html') });
  const { page } = await openReport(out);
  expect(await page.locator('header .note').textContent()).toContain('during action 2: wait');
  expect(await page.locator('.step .badge').allTextContents()).toEqual(['Never ended']);
  const played = await page.locator('video').evaluate(async (video: HTMLVideoElement) => {
    video.muted = true;
    await video.play();
    return [video.videoWidth, video.videoHeight, video.duration > 0 && Number.isFinite(video.duration)];
  });
  expect(played).toEqual([1002, 702, true]);
});
