// The record of what a person has taught, which a judge can take as its reference. It is written only if they save.
import type { Action } from '../protocol/actions.ts';
import type { Picture } from '../protocol/computer.ts';
import { noUsage } from './events.ts';
import { Trace } from './trace.ts';

/** Of a longer lesson, the first and the last half of these are kept. */
const maxScreens = 200;

type Moment = { action?: Action; screen?: Promise<Picture | undefined> };

/** No text or key is kept, since only the finished flow knows which of them were a password. */
function withoutContent(action: Action): { action: Action; summary: string } {
  if (action.type === 'type') return { action: { type: 'type', text: '…' }, summary: 'type some text' };
  if (action.type === 'key') return { action: { type: 'key', keys: '…' }, summary: 'press a key' };
  return {
    action,
    summary: `${action.type.replace('_', ' ')}${'x' in action ? ` at (${action.x}, ${action.y})` : ''}`,
  };
}

export class LessonRecord {
  readonly #moments: Moment[] = [];

  /** The screen as it is now, with secrets painted over. No input waits while it is encoded. */
  see(picture: Promise<Picture>): void {
    this.#moments.push({ screen: picture.catch(() => undefined) });
    const seen = this.#moments.filter(({ screen }) => screen !== undefined);
    if (seen.length > maxScreens) delete seen[maxScreens / 2]?.screen;
  }

  add(action: Action): void {
    this.#moments.push({ action });
  }

  async write(folder: string, task: string): Promise<void> {
    const moments = [...this.#moments];
    const pictures = await Promise.all(moments.map(async ({ screen }) => screen));
    const { width = 0, height = 0 } = pictures.find(Boolean) ?? {};
    const trace = new Trace(folder);
    await trace.record({ type: 'run.started', version: 1, task, model: 'a person', size: { width, height } });
    let id = 0;
    for (const [index, { action }] of moments.entries()) {
      const picture = pictures[action ? index + 1 : index];
      const screenshot = picture && (await trace.saveScreen(picture));
      if (action) {
        await trace.record({ type: 'action.started', id: ++id, ...withoutContent(action) });
        await trace.record({ type: 'action.ended', id, status: 'ok', durationMs: 0, screenshot });
      } else if (screenshot && !moments[index - 1]?.action) await trace.record({ type: 'screen', screenshot });
    }
    const spent = { turns: 0, actions: id, usage: noUsage, costUsd: 0 };
    await trace.finish({ version: 1, status: 'done', verified: null, answer: null, ...spent });
  }
}
