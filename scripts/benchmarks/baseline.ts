// Our rendition of the procedure in Anthropic's computer-use demo. None of its code is used.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { sleep } from '../../base/poll.ts';
import type { Action } from '../../protocol/actions.ts';
import type { Subject } from './subject.ts';

export class Baseline {
  readonly #env: Record<string, string | undefined>;
  readonly #file: string;
  readonly #size: string;

  constructor(subject: Subject, size = '1280x800') {
    const { DISPLAY, XAUTHORITY } = subject.environment();
    this.#env = { DISPLAY, XAUTHORITY };
    this.#file = join(subject.folder, 'baseline.png');
    this.#size = size;
  }

  async screenshot(): Promise<string> {
    await this.#run('scrot', '--overwrite', '--pointer', this.#file);
    await this.#run('convert', this.#file, '-resize', `${this.#size}!`, this.#file);
    return (await readFile(this.#file)).toString('base64');
  }

  async type(text: string): Promise<void> {
    for (const [chunk] of text.matchAll(/.{1,50}/gs)) await this.#run('xdotool', 'type', '--delay', '12', '--', chunk);
  }

  /** The action, a fixed two seconds, and a screenshot. */
  async step(action: Action): Promise<void> {
    const move = 'x' in action ? ['mousemove', '--sync', String(action.x), String(action.y)] : [];
    const click = (button: number, times: number): Promise<void> =>
      this.#run(
        'xdotool',
        ...move,
        'click',
        '--repeat',
        String(times),
        ...(button < 4 && times > 1 ? ['--delay', '10'] : []),
        String(button),
      );
    if (action.type === 'type') await this.type(action.text ?? '');
    else if (action.type === 'key') await this.#run('xdotool', 'key', '--', action.keys);
    else if (action.type === 'click') await click(action.button === 'right' ? 3 : 1, action.count ?? 1);
    else if (action.type === 'scroll') await click((action.dy ?? 0) < 0 ? 4 : 5, Math.abs(action.dy ?? 0));
    else throw new Error(`The baseline has no ${action.type}.`);
    await sleep(2000);
    await this.screenshot();
  }

  async #run(program: string, ...args: string[]): Promise<void> {
    await execa(program, args, { env: this.#env });
  }
}
