// Whether the screenshot after a step is final: under 0.1% of its pixels differ two seconds later.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { sleep } from '../../base/poll.ts';
import { describeAction } from '../../protocol/actions.ts';
import { Baseline } from './baseline.ts';
import { comparison, figure, type Row, timeMs } from './figures.ts';
import { scenes, writeSceneFiles } from './scenes.ts';
import { Subject } from './subject.ts';

async function differingShare(a: Buffer, b: Buffer): Promise<number> {
  const [first, second] = await Promise.all([sharp(a).raw().toBuffer(), sharp(b).raw().toBuffer()]);
  let count = 0;
  for (let at = 0; at < first.length; at += 3) if (first.readUIntLE(at, 3) !== second.readUIntLE(at, 3)) count++;
  return count / (first.length / 3);
}

export async function* finality(): AsyncGenerator<Row> {
  const [ours, theirs]: [number[], number[]] = [[], []];
  let stale = 0;
  let changed = 0;
  for (const { name, command, window, actions } of scenes) {
    await using subject = await Subject.start();
    writeSceneFiles(join(subject.folder, 'files'));
    await subject.act({ type: 'open', command, window });
    const baseline = new Baseline(subject);
    // Two passes, taking turns, so that each side does every action once and meets half of them cold.
    for (const pass of [0, 1]) {
      for (const [index, action] of actions.entries()) {
        if (index % 2 !== pass) {
          theirs.push(await timeMs(() => baseline.step(action)));
          continue;
        }
        const start = performance.now();
        const { screenshot, screen } = await subject.act(action, true);
        ours.push(performance.now() - start);
        if (screen === 'changed') changed++;
        await sleep(2000);
        const [shown, later] = [screenshot?.png ?? Buffer.alloc(0), await subject.screenshot()];
        if ((await differingShare(shown, later)) < 0.001) continue;
        stale++;
        const folder = mkdtempSync(join(tmpdir(), 'deskhand-stale-'));
        writeFileSync(join(folder, 'shown.png'), shown);
        writeFileSync(join(folder, 'later.png'), later);
        console.error(`Stale frame: ${name}, action ${index + 1} (${describeAction(action)}). See ${folder}.`);
      }
    }
    yield comparison(`  ${name}`, ours.slice(-actions.length), theirs.slice(-actions.length));
  }
  yield comparison(`${ours.length} varied actions in four apps`, ours, theirs, 15);
  yield figure('  that changed the screen', (100 * changed) / ours.length, '%');
  yield figure('  final frames', 100 - (100 * stale) / ours.length, '%', { least: 99 });
}
