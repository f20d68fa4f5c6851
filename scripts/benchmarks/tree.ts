// Reading the accessibility tree, and clicking by it.
import { join } from 'node:path';
import { execa } from 'execa';
import { connect } from '../../index.ts';
import { comparison, type Row, timeMs } from './figures.ts';
import { scenes, writeSceneFiles } from './scenes.ts';
import { Subject, token } from './subject.ts';

export async function* tree(): AsyncGenerator<Row> {
  for (const { name, command, window } of scenes.slice(-2)) {
    await using subject = await Subject.start();
    writeSceneFiles(join(subject.folder, 'files'));
    await subject.act({ type: 'open', command, window });
    await subject.act({ type: 'wait', ms: 2000 });
    const env = subject.environment();
    const [ours, theirs]: [number[], number[]] = [[], []];
    for (let round = 0; round < 7; round++) {
      theirs.push(
        Number((await execa('/usr/bin/python3', [join(import.meta.dirname, 'pyatspi-walk.py')], { env })).stdout),
      );
      for (let repeat = 0; repeat < 3; repeat++)
        ours.push(await timeMs(async () => (await subject.request('/v1/snapshot')).text()));
    }
    yield comparison(`Snapshot of ${name}, against a pyatspi walk`, ours, theirs, 10);
  }

  await using subject = await Subject.start();
  const desktop = await connect(subject.url, { token });
  await desktop.open(['galculator']);
  const buttons = ['7', 'AC'].map((name) => desktop.getByRole('button', { name, exact: true }));
  const boxes = await Promise.all(buttons.map((button) => button.boundingBox()));
  const [byLocator, byPoint]: [number[], number[]] = [[], []];
  for (let round = 0; round < 20; round++) {
    for (const button of buttons) byLocator.push(await timeMs(() => button.click()));
    for (const { x, y, width, height } of boxes) {
      const click = { type: 'click', x: x + width / 2, y: y + height / 2 };
      byPoint.push(await timeMs(() => subject.act(click)));
    }
  }
  yield comparison('Click by locator, against a click by coordinates', byLocator, byPoint, 0.5);
}
